package io.pinotsorted.it.suite;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.client.OrderedReader;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.cluster.Probes;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Listeners;
import org.testng.annotations.Test;

/** A server that gets SIGTERM ends, whatever its readers do. Each test uses up one server. */
@Listeners(Progress.class)
public class ServerStopIT {
  private static final int STOP_SECONDS = 40;
  private static final String TEXT = "x".repeat(400);

  private LocalCluster cluster;
  private OrderedReader reader;

  @BeforeClass
  public void start() throws IOException {
    // Pinot's wait for brokers to notice would only add 15 s before the gRPC port closes.
    NodeSetup setup = NodeSetup.PLUGIN.with("pinot.server.shutdown.enableQueryCheck", "false");
    cluster = LocalCluster.start(Jvm.quickStart(), setup);
    Table threeRows =
        new Table("three_rows")
            .column("k", DataType.INT)
            .column("b", DataType.BYTES)
            .sortedOn("k")
            .raw("b")
            .segment(1, 3, row -> new Object[] {row, new byte[row == 2 ? 8 << 20 : 1]});
    new TableLoader(cluster).load(table("many_blocks", 0, 100_000), threeRows);
    reader = OrderedReader.builder().controller(cluster.controller().url()).build();
  }

  @AfterClass(alwaysRun = true)
  public void stop() {
    if (reader != null) {
      reader.close();
    }
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  public void aQueryThatWaitsForItsReaderIsCutOff() throws Exception {
    try (OrderedRows rows = reader.query("SELECT k, s FROM many_blocks ORDER BY k")) {
      assertEquals(rows.next()[0], 0);
      assertStopsAndIsNamed(0, rows);
    }
  }

  /** The reader takes one block and asks for one more. The third overfills its window. */
  @Test
  public void aFinishedQueryWhoseLastBlockIsUnsentIsCutOff() throws Exception {
    String sql = "SET sortedSelectionMergeBlockSize = 1; SELECT k, b FROM three_rows ORDER BY k";
    try (OrderedRows rows = reader.query(sql)) {
      new Probes(List.of(cluster.servers().get(1))).awaitIdle(Duration.ofSeconds(20));
      assertStopsAndIsNamed(1, rows);
    }
  }

  private void assertStopsAndIsNamed(int server, OrderedRows rows) throws Exception {
    cluster.terminate(cluster.servers().get(server)).get(STOP_SECONDS, TimeUnit.SECONDS);
    QueryException failure =
        expectThrows(QueryException.class, () -> rows.forEachRemaining(row -> {}));
    ClusterTest.assertContains(failure.getMessage(), "SORTED_SERVER_FAILED: server localhost:");
    ClusterTest.assertContains(failure.getMessage(), "is stopping");
    assertEquals(failure.getErrorCode(), QueryErrorCode.SERVER_SHUTTING_DOWN);
  }

  private static Table table(String name, int server, int rows) {
    return new Table(name)
        .column("k", DataType.INT)
        .column("s", DataType.STRING)
        .sortedOn("k")
        .raw("s")
        .segment(server, rows, row -> new Object[] {row, row + TEXT});
  }
}

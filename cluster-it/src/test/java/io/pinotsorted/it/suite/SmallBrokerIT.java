package io.pinotsorted.it.suite;

import static io.pinotsorted.it.suite.ClusterTest.AUTO;
import static io.pinotsorted.testkit.oracle.Answers.parse;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.oracle.Answers;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Listeners;
import org.testng.annotations.Test;

/** More groups and rows than a broker's heap of 512 MB holds. The servers have no more. */
@Listeners(Progress.class)
public class SmallBrokerIT {
  private static final int KEYS = 5_000_000;
  private static final int SEGMENT_ROWS = 1_000_000;
  private static final String PATIENT = AUTO + "SET timeoutMs = 120000; ";

  private LocalCluster cluster;

  /**
   * Each key has a row on each server, and their {@code v} add up to {@code KEYS}. Three keys have
   * a third row, and are near the top on neither server. Column {@code u} has the keys out of
   * order.
   */
  @BeforeClass
  public void start() throws IOException {
    cluster =
        LocalCluster.start(
            Jvm.withFlags("-Xmx512m", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError"),
            NodeSetup.PLUGIN);
    Table table = new Table("spread").sortedOn("k");
    Stream.of("k", "u", "v").forEach(name -> table.column(name, DataType.INT).raw(name));
    for (int from = 0; from < KEYS; from += SEGMENT_ROWS) {
      int first = from;
      table.segment(0, SEGMENT_ROWS, n -> row(first + n, first + n));
      table.segment(1, SEGMENT_ROWS, n -> row(first + n, KEYS - first - n));
    }
    new TableLoader(cluster).load(table.segment(0, 3, n -> row(2_000_000 + 500_000 * n, 3 - n)));
  }

  @AfterClass(alwaysRun = true)
  public void stop() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @DataProvider
  public Object[][] overAllGroups() {
    return new Object[][] {
      {
        "SELECT k, SUM(v) FROM spread GROUP BY k ORDER BY SUM(v) DESC LIMIT 3",
        "2000000,5000003 2500000,5000002 3000000,5000001"
      },
      {
        "SELECT k, COUNT(*) FROM spread GROUP BY k HAVING COUNT(*) > 2 ORDER BY k LIMIT 5",
        "2000000,3 2500000,3 3000000,3"
      },
      {
        "SELECT MAX(k) FROM spread GROUP BY u HAVING COUNT(*) > 2 ORDER BY SUM(v) LIMIT 2",
        "3000000 2500000"
      },
    };
  }

  @Test(dataProvider = "overAllGroups")
  public void fiveMillionSingleStageGroupsAreExact(String sql, String expected) throws IOException {
    long start = System.nanoTime();
    Answer answer = cluster.broker().allowing(Rerun.EXACT).querySingleStage(PATIENT + sql);
    System.out.printf("Took %,d ms: %s%n", (System.nanoTime() - start) / 1_000_000, sql);

    assertEquals(Answers.byValue(answer.rows()), Answers.byValue(parse(expected)));
    assertEquals(answer.cuts(), List.of());
    ClusterTest.assertContains(answer.report(), "on the exact path");
  }

  /** Pinot's cap on joins would have ended this one. */
  @Test
  public void aResultThatWouldFillTheHeapFailsByName() throws IOException {
    Broker broker = cluster.broker().allowing(Rerun.EXACT);
    String join = "SELECT a.k, a.u, b.u, b.v FROM spread a JOIN spread b ON a.k = b.k";

    PromiseTest.assertRefused(broker.query(PATIENT + join), "SORTED_MEMORY_LIMIT");
    assertEquals(broker.query(PATIENT + join + " LIMIT 1000").rows().size(), 1000);
  }

  private static Object[] row(int k, int v) {
    return new Object[] {k, (int) (k * 7919L % KEYS), v};
  }
}

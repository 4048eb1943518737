package io.pinotsorted.it.suite;

import static io.pinotsorted.it.suite.ClusterTest.AUTO;
import static io.pinotsorted.it.suite.ClusterTest.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import com.google.common.collect.Iterators;
import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.StatusRuntimeException;
import io.pinotsorted.client.OrderedReader;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.Jvm;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.Node;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.cluster.Probes;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.oracle.Answers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Listeners;
import org.testng.annotations.Test;

/**
 * A stream through a broker ends in all of its rows or in an error, and leaves nothing behind. The
 * nodes have 512 MB, and one result has 80 MB, far more than the buffers on its way.
 */
@Listeners(Progress.class)
public class StreamFaultsIT {
  private static final int ROWS = 200_000;
  private static final String TEXT = "x".repeat(400);
  private static final String SCAN = "SELECT k, s FROM wide";

  /** The reader would take a plain scan straight from the servers. */
  private static final String NESTED = "SELECT * FROM (" + SCAN + ") t ORDER BY k";

  private static final String[] PLAIN = {"compression", "PASS_THROUGH", "blockRowSize", "1000"};
  private static final Duration SOON = Duration.ofSeconds(20);

  private LocalCluster cluster;
  private Probes servers;
  private OrderedReader reader;

  @BeforeClass
  public void start() throws IOException {
    cluster =
        LocalCluster.start(
            Jvm.withFlags("-Xmx512m", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1"), NodeSetup.PLUGIN);
    Table wide =
        new Table("wide")
            .column("k", DataType.INT)
            .column("s", DataType.STRING)
            .sortedOn("k")
            .raw("s");
    for (int i = 0; i < 2; i++) {
      int server = i;
      wide.segment(server, ROWS / 2, n -> new Object[] {2 * n + server, n + TEXT});
    }
    new TableLoader(cluster).load(wide);
    servers = new Probes(cluster.servers());
    reader = readerAt(cluster.nodes().get(0));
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

  @DataProvider
  public Object[] pipelines() {
    return new Object[] {
      SCAN,
      SCAN + " LIMIT 1000000",
      SCAN + " ORDER BY k DESC",
      SCAN + " WHERE MOD(k, 4) < 2 UNION ALL " + SCAN + " WHERE MOD(k, 4) > 1",
      "SELECT a.s, b.k FROM wide a JOIN wide b ON a.k = b.k",
      "SELECT k, s, COUNT(*) FROM wide GROUP BY k, s",
      "SELECT s, SUM(k) OVER (ORDER BY k ROWS 2 PRECEDING) FROM wide",
    };
  }

  @Test(dataProvider = "pipelines")
  public void aStalledClientHoldsTheScansBack(String sql) throws Exception {
    try (GrpcBroker grpc = grpc()) {
      GrpcBroker.Reply reply = grpc.query(AUTO + sql, PLAIN);
      awaitStall();
      assertTrue(servers.held("segmentReferences") > 0, "the scans ran to their ends: " + sql);
      assertEquals(reply.countRest(), ROWS);
    }
    assertNothingLeft();
  }

  @Test
  public void aVanishedClientEndsItsQueryWhetherOrNotRowsAreComing() throws Exception {
    try (GrpcBroker grpc = grpc()) {
      grpc.query(AUTO + SCAN, PLAIN);
      awaitStall();
    }
    assertNothingLeft();

    FutureTask<OrderedRows> endless =
        new FutureTask<>(
            () ->
                reader.query(
                    "SELECT MAX(a.k - b.k) FROM wide a JOIN wide b ON a.k * 0 = MOD(b.k, 1)"));
    Thread waiting = new Thread(endless);
    waiting.start();
    Await.until("the query runs", () -> servers.held("queryThreads") > 0);
    waiting.interrupt();
    assertContains(
        expectThrows(ExecutionException.class, endless::get).getMessage(), "SORTED_CANCELLED");
    assertNothingLeft();
  }

  @Test
  public void aTimeOutFreesTheNodesBeforeTheClientReadsOn() throws Exception {
    try (GrpcBroker grpc = grpc()) {
      GrpcBroker.Reply reply = grpc.query(AUTO + "SET timeoutMs = 3000; " + SCAN, PLAIN);
      assertNothingLeft();
      String error = expectThrows(StatusRuntimeException.class, reply::countRest).getMessage();
      assertTrue(FailureIT.TIMED_OUT.matcher(error).find(), error);
    }
  }

  @Test
  public void aCancellationIsAnErrorAtTheClient() throws Exception {
    try (OrderedRows rows = reader.query("SET clientQueryId = 'doomed'; " + NESTED)) {
      cluster.broker().cancel("doomed");
      servers.awaitIdle(SOON);
      assertContains(failureOf(rows), "ancel");
    }
    assertNothingLeft();
  }

  @Test
  public void thirtyTwoSlowClientsLeaveRoomForOrdinaryQueries() throws Exception {
    List<OrderedRows> slow = new ArrayList<>();
    try {
      while (slow.size() < 32) {
        slow.add(reader.query(NESTED));
      }
      awaitStall();
      String ordinary = AUTO + "SELECT MOD(k, 2), COUNT(*) FROM wide GROUP BY 1 ORDER BY 1";
      List<List<Object>> halves = Answers.parse("0,100000 1,100000");
      assertEquals(
          Answers.byValue(cluster.broker().query(ordinary).rows()), Answers.byValue(halves));
      assertEquals(
          Answers.byValue(cluster.broker().querySingleStage(ordinary).rows()),
          Answers.byValue(halves));
      for (OrderedRows rows : slow.subList(0, 8)) {
        for (int k = 0; k < ROWS; k++) {
          assertEquals(rows.next()[0], k);
        }
        assertFalse(rows.hasNext());
      }
    } finally {
      slow.forEach(OrderedRows::close);
    }
    assertNothingLeft();
  }

  @Test
  public void aSwitchThatIsDisabledRefusesTheReaderAndLeavesOthersToPinot() throws Exception {
    String count = "SELECT COUNT(*) FROM wide";
    LiveSwitch live = new LiveSwitch(cluster);
    live.onTable("wide", "DISABLED");
    try (GrpcBroker grpc = grpc()) {
      Await.until(
          "the broker knows", () -> cluster.broker().query(count).report().contains("DISABLED"));
      assertContains(refusalOf(reader, count), "SORTED_EXECUTION_DISABLED");
      assertFalse(grpc.query(AUTO + SCAN + " WHERE k < 3000", PLAIN).isStreamed());
    } finally {
      live.onTable("wide", null);
      Await.until("the broker knows", () -> cluster.broker().query(count).report().isEmpty());
    }
  }

  @Test
  public void aBrokerThatCannotStreamSaysWhatToSet() throws Exception {
    Node broker = startBroker(NodeSetup.STOCK);
    try (OrderedReader own = readerAt(broker)) {
      assertContains(refusalOf(own, NESTED), "set pinot.broker.startable.class=");
      assertEquals(Iterators.size(reader.query(NESTED + " LIMIT 5")), 5);
      try (OrderedReader any =
          OrderedReader.builder().controller(cluster.controller().url()).build()) {
        for (int attempt = 0; attempt < 6; attempt++) {
          assertEquals(Iterators.size(any.query(NESTED + " LIMIT 5")), 5);
        }
      }
      broker.restart(NodeSetup.PLUGIN.without("pinot.broker.grpc.port"));
      awaitRouting(broker);
      assertContains(refusalOf(own, NESTED), "Set pinot.broker.grpc.port");
    } finally {
      broker.kill();
    }
  }

  @Test
  public void aStalledClientNeverKeepsABrokerFromStopping() throws Exception {
    Node broker =
        startBroker(
            NodeSetup.PLUGIN
                .with("pinot.broker.delayShutdownTimeMs", "0")
                .with("pinot.broker.sorted.max.waiting.streams", "1"));
    try (OrderedReader own = readerAt(broker);
        OrderedRows first = own.query(NESTED)) {
      awaitStall();
      try (OrderedRows second = own.query(NESTED)) {
        Probes threads = new Probes(List.of(broker));
        Await.until("one is refused", () -> threads.held("queryThreads") == 1);
        assertContains(failureOf(second), "SORTED_TOO_MANY_WAITING_STREAMS");
      }
      cluster.terminate(broker).get(40, TimeUnit.SECONDS);
      assertContains(failureOf(first), "SORTED_SERVER_FAILED");
    } finally {
      broker.kill();
    }
    assertNothingLeft();
  }

  @Test
  public void aBrokerThatIsKilledLeavesNothingOnTheServers() throws Exception {
    Node broker = startBroker(NodeSetup.PLUGIN);
    try (OrderedReader own = readerAt(broker);
        OrderedRows rows = own.query(NESTED)) {
      awaitStall();
      broker.kill();
      assertContains(failureOf(rows), "SORTED_SERVER_FAILED: broker");
    }
    assertNothingLeft();
  }

  /** Last, as it uses up a server. */
  @Test(priority = 1)
  public void aServerThatIsKilledFailsItsStreamsAndLaterOnesBeforeTheirFirstRow() throws Exception {
    try (GrpcBroker grpc = grpc();
        OrderedRows rows = reader.query(NESTED)) {
      GrpcBroker.Reply reply = grpc.query(AUTO + SCAN, PLAIN);
      awaitStall();
      cluster.servers().get(1).kill();
      assertContains(failureOf(rows), "SORTED_");
      expectThrows(StatusRuntimeException.class, reply::countRest);
    }
    new Probes(cluster.nodes().subList(0, 2)).awaitIdle(SOON);
    Await.until(
        "the broker has no route to its segment",
        () -> refusalOf(reader, NESTED).contains("SORTED_INCOMPLETE_RESULT"));
    for (File log : cluster.logs().toFile().listFiles()) {
      assertFalse(Files.readString(log.toPath()).contains("OutOfMemoryError"), log.toString());
    }
  }

  /** Waits until the servers have used next to no CPU for a while. */
  private void awaitStall() throws IOException {
    Await.until(
        "the servers wait",
        SOON,
        () -> {
          long before = servers.cpuMillis();
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(400));
          return servers.cpuMillis() - before <= 60;
        });
  }

  private void assertNothingLeft() throws IOException {
    new Probes(cluster.nodes().subList(0, 3)).awaitIdle(SOON);
    Await.until("no mailbox holds a block", SOON, () -> servers.mailboxesWithBlocks().isEmpty());
  }

  private Node startBroker(NodeSetup setup) throws IOException {
    Node broker = cluster.startBroker(setup);
    awaitRouting(broker);
    return broker;
  }

  private void awaitRouting(Node broker) throws IOException {
    Await.until(
        "the broker routes the table",
        () ->
            cluster
                    .controller()
                    .get("/tables/wide/livebrokers")
                    .toString()
                    .contains(broker.instanceId())
                && !new Broker(broker.http()).query(SCAN + " LIMIT 1").failed());
  }

  private GrpcBroker grpc() throws IOException {
    return new GrpcBroker(cluster, cluster.nodes().get(0));
  }

  private OrderedReader readerAt(Node broker) {
    return OrderedReader.builder()
        .controller(cluster.controller().url())
        .broker(broker.http().url())
        .build();
  }

  private static String refusalOf(OrderedReader reader, String sql) {
    return expectThrows(QueryException.class, () -> reader.query(sql)).getMessage();
  }

  private static String failureOf(OrderedRows rows) {
    return expectThrows(QueryException.class, () -> rows.forEachRemaining(row -> {})).getMessage();
  }
}

package io.pinotsorted.it.suite;

import static io.pinotsorted.it.suite.Rows.parse;
import static io.pinotsorted.it.suite.Rows.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.Node;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.cluster.Probes;
import io.pinotsorted.it.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** A third server joins without the plugin, gets it, and is killed in the middle of a query. */
public class RollingUpgradeIT extends ClusterTest {
  private static final int ROWS_A_SERVER = 50_000;
  private static final String JOIN = " COUNT(*) FROM spread a JOIN spread b ON a.v = b.v";
  private static final String HINTED = "SELECT " + SORTED + JOIN;
  private static final List<List<Object>> COUNT = List.of(row(2 * ROWS_A_SERVER));
  private static final String PAGE = "SELECT v FROM spread ORDER BY v LIMIT 3 OFFSET 20000";

  private Node server;

  @BeforeClass
  public void addStockServer() throws IOException {
    server = cluster.startServer(NodeSetup.STOCK);
    Table spread = LargeTables.keyAndValue("spread");
    spread.segment(0, ROWS_A_SERVER, i -> new Object[] {1, 2 * i});
    spread.segment(
        cluster.servers().indexOf(server), ROWS_A_SERVER, i -> new Object[] {1, 2 * i + 1});
    load(spread);
  }

  /** Brokers would otherwise hand the dead server stages of other tests' queries. */
  @AfterClass(alwaysRun = true)
  public void retireServer() throws IOException {
    if (server != null) {
      server.kill();
      cluster.controller().put("/instances/" + server.instanceId() + "/state?state=DISABLE", "");
    }
  }

  @Test
  public void withAStockServerPlainQueriesRunAndMergedOnesFailByName() throws IOException {
    assertEquals(rows("SELECT" + JOIN), COUNT);
    assertEquals(rows("SET sortedSelectionMergeMode = 'ON'; " + PAGE), parse("20000 20001 20002"));
    assertFails(broker.query(HINTED), "SORTED_SERVER_PLUGIN_MISSING");
  }

  @Test
  public void withAStockServerAMergedReceiveIsRightOrFailsByName() throws IOException {
    // The receive runs on one server, which Pinot picks at random.
    for (int attempt = 0; attempt < 8; attempt++) {
      Answer answer = broker.query(STREAMING + PAGE);
      if (answer.failed()) {
        assertFails(answer, "SORTED_SERVER_PLUGIN_MISSING");
      } else {
        assertEquals(answer.rows(), parse("20000 20001 20002"));
      }
    }
  }

  @Test(priority = 1)
  public void onceEveryServerHasThePluginTheJoinMerges() throws IOException {
    server.restart(NodeSetup.PLUGIN);
    awaitServing(broker);
    assertEquals(mergedJoin(HINTED), COUNT);
  }

  @Test(priority = 4)
  public void aRestartRemovesTheSpillFilesOfACrash() throws IOException {
    probes();
    Path folder = SpillIT.spillFolder(cluster, server);
    Path leftover = Files.createFile(folder.resolve("pinot-sorted-1.spill"));
    Path stranger = Files.createFile(folder.resolve("notes.txt"));
    server.restart(NodeSetup.PLUGIN);
    assertFalse(Files.exists(leftover));
    assertTrue(Files.exists(stranger));
    awaitServing(broker);
    assertEquals(mergedJoin(HINTED), COUNT);
  }

  @Test(priority = 2)
  public void aStockBrokerLeadsToANamedErrorOrTheFallback() throws IOException {
    Node node = cluster.startBroker(NodeSetup.STOCK);
    try {
      Broker stock = new Broker(node.http());
      awaitServing(stock);
      assertFails(stock.query(HINTED), "SORTED_JOIN_BROKER_PLUGIN_MISSING", "sortedJoinFallback");
      assertEquals(stock.query(HintErrorIT.FALLBACK + HINTED).rows(), COUNT);
      assertEquals(stock.query(STREAMING + PAGE).rows(), parse("20000 20001 20002"));
    } finally {
      node.kill();
    }
  }

  @Test(priority = 3)
  public void aServerKilledMidQueryFailsTheQuery() throws Exception {
    probes().awaitIdle(Duration.ofSeconds(20));
    long joinsBefore = joinsOnNewServer();
    Future<Answer> answer =
        broker.inBackground("SET timeoutMs = 10000; " + LargeTables.endlessJoin("spread"));
    Await.until("the join runs", () -> joinsOnNewServer() > joinsBefore || answer.isDone());

    server.kill();

    assertFails(answer.get(60, TimeUnit.SECONDS));
    assertEquals(answer.get().json().at("/resultTable/rows").size(), 0);
    assertNothingLeft();

    // Whether or not the cluster has noticed yet, half a table is no export.
    CommandRun export =
        CommandRun.query(
            null,
            "SELECT v FROM spread ORDER BY v",
            List.of("--controller", cluster.controller().url().toString()));
    export.assertFailsWithNoRows("SORTED_");
  }

  private long joinsOnNewServer() throws IOException {
    return new Probes(List.of(server)).meter(JOINS_MERGED);
  }

  private static void awaitServing(Broker through) throws IOException {
    Await.until(
        "both servers answer",
        () -> {
          Answer answer = through.query("SET timeoutMs = 5000; SELECT" + JOIN);
          return !answer.failed() && answer.rows().equals(COUNT);
        });
  }
}

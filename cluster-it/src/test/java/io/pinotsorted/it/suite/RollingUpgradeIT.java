package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.oracle.Answers.parse;
import static io.pinotsorted.testkit.oracle.Answers.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.Node;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.cluster.Probes;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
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

  private static final List<List<Object>> PAGE_ROWS = parse("20000 20001 20002");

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

  @AfterClass(alwaysRun = true)
  public void retireServer() throws IOException {
    if (server != null) {
      server.kill();
      // For a logical table, Pinot runs stages on any enabled server, even a dead one.
      String path = "/instances/" + server.instanceId();
      String withoutQueries =
          "{\"host\": %s, \"port\": %s, \"type\": \"SERVER\", \"queriesDisabled\": true}";
      JsonNode instance = cluster.controller().get(path);
      cluster
          .controller()
          .put(path, withoutQueries.formatted(instance.get("hostName"), instance.get("port")));
    }
  }

  /** One test, because TestNG would run other classes between steps that depend on each other. */
  @Test
  public void noStepGivesAWrongAnswer() throws Exception {
    withAStockServerPlainQueriesRunAndMergedOnesFailByName();
    onceEveryServerHasThePluginTheJoinMerges();
    aStockBrokerLeadsToANamedErrorOrTheFallback();
    aServerKilledMidQueryFailsTheQuery();
  }

  private void withAStockServerPlainQueriesRunAndMergedOnesFailByName() throws IOException {
    assertEquals(rows("SELECT" + JOIN), COUNT);
    assertEquals(rows("SET sortedSelectionMergeMode = 'ON'; " + PAGE), PAGE_ROWS);
    List<Answer> refused = new ArrayList<>(List.of(broker.query(HINTED)));
    assertFails(refused.get(0), "SORTED_SERVER_PLUGIN_MISSING");
    // The receive runs on one server, which Pinot picks at random.
    for (int attempt = 0; attempt < 4; attempt++) {
      Answer answer = broker.query(STREAMING + PAGE);
      if (answer.failed()) {
        assertFails(answer, "SORTED_SERVER_PLUGIN_MISSING");
        refused.add(answer);
      } else {
        assertEquals(answer.rows(), PAGE_ROWS);
      }
    }
    // Under AUTO the refusal is not seen, and the next queries do not meet it again.
    String onKey =
        "SELECT COUNT(*) FROM (SELECT k, RANK() OVER (PARTITION BY k ORDER BY v) n FROM spread) WHERE n > 0";
    Answer rerun = broker.allowing(Rerun.AS_PINOTS).query(AUTO + onKey);
    assertEquals(rerun.rows(), COUNT);
    assertContains(rerun.report(), "run again as Pinot's");
    assertEquals(rows(AUTO + onKey), COUNT);
    assertEquals(
        broker.querySingleStage(AUTO + "SELECT k, COUNT(*) FROM spread GROUP BY k").rows(),
        List.of(row(1, 2 * ROWS_A_SERVER)));
    String firstTry = StringUtils.substringAfterLast(rerun.report(), "request ") + "|";
    // A query that one server refuses may be cancelled before the others have started their stages.
    assertNothingLeft(mailboxesOf(refused).or(mailbox -> mailbox.startsWith(firstTry)));
  }

  private void onceEveryServerHasThePluginTheJoinMerges() throws IOException {
    Path spill = Files.createDirectories(SpillIT.spillFolder(cluster, server));
    Path leftByACrash = Files.createFile(spill.resolve("pinot-sorted-1.spill"));
    Path stranger = Files.createFile(spill.resolve("notes.txt"));
    server.restart(NodeSetup.PLUGIN);
    awaitServing(broker);
    assertEquals(mergedJoin(HINTED), COUNT);
    assertEquals(Files.exists(leftByACrash), !(cluster instanceof LocalCluster));
    assertTrue(Files.exists(stranger));
  }

  private void aStockBrokerLeadsToANamedErrorOrTheFallback() throws IOException {
    Node node = cluster.startBroker(NodeSetup.STOCK);
    try {
      Broker stock = new Broker(node.http());
      awaitServing(stock);
      Answer refused = stock.query(HINTED);
      assertFails(refused, "SORTED_JOIN_BROKER_PLUGIN_MISSING", "sortedJoinFallback");
      assertEquals(stock.query(HintErrorIT.FALLBACK + HINTED).rows(), COUNT);
      assertEquals(stock.query(STREAMING + PAGE).rows(), PAGE_ROWS);
      // The refused join had Pinot's own receives, which keep what a finished sender has sent.
      assertNothingLeft(mailboxesOf(List.of(refused)));
    } finally {
      node.kill();
    }
  }

  private void aServerKilledMidQueryFailsTheQuery() throws Exception {
    Probes both = new Probes(List.of(probes().servers().get(0), server));
    long joinsBefore = both.meter(JOINS_MERGED);
    Future<Answer> answer =
        broker.inBackground("SET timeoutMs = 8000; " + LargeTables.endlessJoin("spread"));
    Await.until("the join runs", () -> both.meter(JOINS_MERGED) > joinsBefore || answer.isDone());
    server.kill();

    assertFails(answer.get(60, TimeUnit.SECONDS));
    assertEquals(answer.get().json().at("/resultTable/rows").size(), 0);
    assertNothingLeft();
    // Whether or not the cluster has noticed yet, half a table is no export.
    List<String> flags = List.of("--controller", cluster.controller().url().toString());
    CommandRun.query(null, "SELECT v FROM spread ORDER BY v", flags)
        .assertFailsWithNoRows("SORTED_");
  }

  private static Predicate<String> mailboxesOf(List<Answer> requests) {
    return mailbox -> requests.stream().anyMatch(answer -> answer.owns(mailbox));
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

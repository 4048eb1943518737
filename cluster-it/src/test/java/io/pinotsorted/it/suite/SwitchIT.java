package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.oracle.Answers.parse;
import static io.pinotsorted.testkit.oracle.Answers.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.Probes;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.table.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IterableUtils;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/**
 * The live switch, the report and {@code inspect --controller}, with SQL that names nothing of the
 * plugin's.
 */
public class SwitchIT extends ClusterTest {
  private static final int ROWS = 30_000;
  private static final int CLIENTS = 6;
  private static final Duration SECONDS = Duration.ofSeconds(20);
  private static final String JOIN =
      "SELECT COUNT(*), MAX(b.v) FROM live a JOIN live b ON a.k = b.k";
  private static final String HINTED = JOIN.replace("SELECT", "SELECT " + SORTED);
  private static final String GROUPS =
      "SELECT k, COUNT(*) FROM live GROUP BY k ORDER BY k DESC LIMIT 2";
  private static final List<List<Object>> JOINED = List.of(row(ROWS, 6));
  private static final List<List<Object>> GROUPED = List.of(row(ROWS - 1, 1), row(ROWS - 2, 1));

  private LiveSwitch live;

  @BeforeClass
  public void loadTables() throws IOException {
    live = new LiveSwitch(cluster);
    Table undeclared = new Table("undeclared").column("k", DataType.INT).column("v", DataType.INT);
    Table table = LargeTables.keyAndValue("live");
    for (int i = 0; i < 2; i++) {
      int server = i;
      table.segment(server, ROWS / 2, n -> new Object[] {2 * n + server, n % 7});
      undeclared.segment(server, ROWS / 2, n -> new Object[] {ROWS / 2 * server + n, n % 7});
    }
    Table names =
        new Table("names")
            .column("v", DataType.INT)
            .column("name", DataType.STRING)
            .asDimension("v");
    load(table, undeclared, names.segment(0, 7, n -> new Object[] {n, "n" + n}));
  }

  @AfterMethod(alwaysRun = true)
  public void unset() throws IOException {
    live.onCluster(null);
    live.onTable("live", null);
    awaitReport("");
  }

  @Test
  public void everyAnswerIsRightWhileEachSettingIsFlipped() throws Exception {
    AtomicBoolean stop = new AtomicBoolean();
    ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
    List<Future<Integer>> rounds =
        IntStream.range(0, CLIENTS).mapToObj(i -> clients.submit(() -> askUntil(stop))).toList();
    try {
      live.onTable("live", "auto");
      assertMerges("AUTO by table live_OFFLINE", true, true);
      live.onCluster("DISABLED");
      assertMerges("DISABLED by the cluster config", false, false);
      live.onCluster("AUTO");
      live.onTable("live", "OFF");
      assertMerges("OFF by table live_OFFLINE", false, true);
      live.onTable("live", "DISABLED");
      assertMerges("DISABLED by table live_OFFLINE", false, false);
      live.onTable("live", "sometimes");
      assertMerges("AUTO by the cluster config", true, true);
      assertContains(broker.query(JOIN).report(), "sorted.execution is 'sometimes'");
      live.onTable("live", null);
      live.onCluster("OFF");
      assertMerges("OFF by the cluster config", false, true);
    } finally {
      stop.set(true);
      clients.shutdown();
    }
    for (Future<Integer> client : rounds) {
      assertTrue(client.get() > 0);
    }
    assertNothingLeft();
  }

  @Test
  public void disabledRunsNoneOfThePluginAndRefusesTheReaderByName() throws IOException {
    live.onTable("live", "DISABLED");
    awaitReport("DISABLED");
    long before = meter("sortedQueriesMerged") + meter(JOINS_MERGED);
    assertEquals(rows(ON + STREAMING + HINTED), JOINED);
    assertEquals(rows("SET usePhysicalOptimizer = true; " + HINTED), JOINED);
    assertEquals(broker.querySingleStage(ON + GROUPS).rows(), GROUPED);
    assertEquals(meter("sortedQueriesMerged") + meter(JOINS_MERGED), before);
    CommandRun.query(null, "SELECT k FROM live ORDER BY k", controllerFlags())
        .assertFailsWithNoRows("SORTED_EXECUTION_DISABLED: live cannot be read");
  }

  @Test
  public void disabledStopsNothingThatIsRunning() throws Exception {
    long before = meter(JOINS_MERGED);
    Future<Answer> running =
        broker.inBackground(
            "SET clientQueryId = 'outlives'; "
                + HINTED.replace("a.k = b.k", "a.v = b.v JOIN live c ON a.v = c.v"));
    Await.until("the join runs", () -> meter(JOINS_MERGED) > before);
    live.onTable("live", "DISABLED");
    awaitReport("DISABLED");
    assertFalse(running.isDone());
    broker.cancel("outlives");
    assertContains(running.get().report(), "merged join");
    assertNothingLeft();
  }

  @Test
  public void whatFailsUnderAutoRunsAgainAsPinots() throws IOException {
    String starved = "SET sortedSpill = false; SET sortedMemoryBytes = 0; ";
    String window = "SELECT MAX(n) FROM (SELECT NTILE(3) OVER (ORDER BY k) n FROM live)";
    assertFails(broker.query(ON + starved + window), "SORTED_MEMORY_LIMIT");
    // Any test that does not allow this very kind of rerun fails on it.
    for (Broker strict : List.of(broker, broker.allowing(Rerun.EXACT))) {
      assertThrows(IllegalStateException.class, () -> strict.query(AUTO + starved + window));
    }
    Answer answer = broker.allowing(Rerun.AS_PINOTS).query(AUTO + starved + window);
    assertEquals(answer.rows(), parse("3"));
    assertContains(answer.report(), "run again as Pinot's, after SORTED_MEMORY_LIMIT");
  }

  @Test
  public void aLookupHintIsHonouredAndThePhysicalOptimizerIsNotUsed() throws IOException {
    Answer lookup =
        broker.query(
            AUTO
                + "SELECT /*+ joinOptions(join_strategy='lookup') */ a.k, MAX(b.v) FROM live a JOIN names b ON a.v = b.v"
                + " GROUP BY a.k ORDER BY a.k LIMIT 3");
    assertEquals(lookup.rows(), parse("0,0 1,0 2,1"));
    assertContains(lookup.report(), "(by lookup)");
    Answer physical = broker.query(AUTO + "SET usePhysicalOptimizer = true; " + JOIN);
    assertEquals(physical.rows(), JOINED);
    assertContains(physical.report(), "the physical optimizer is not used");
    assertContains(physical.report(), "merged join");
  }

  @Test
  public void aSpoolThatFeedsBothSidesOfAJoinDoesNotHang() throws IOException {
    for (String shared :
        List.of(
            "COUNT(*) n FROM live GROUP BY k",
            "RANK() OVER (PARTITION BY k ORDER BY v) n FROM live")) {
      String sql =
          "SET useSpools = true; WITH t AS (SELECT k, "
              + shared
              + ") SELECT %s COUNT(*), SUM(a.n + b.n)"
              + " FROM t a JOIN live r ON a.k = r.k JOIN t b ON r.k = b.k";
      for (String mode : List.of(AUTO, AUTO.replace("AUTO", "ON"))) {
        Answer answer = broker.query(mode + sql.formatted(""));
        assertEquals(answer.rows(), List.of(row(ROWS, 2 * ROWS)));
        assertContains(answer.report(), "left to Pinot: the query (it has a spool)");
      }
      assertEquals(mergedJoin(sql.formatted(SORTED)), List.of(row(ROWS, 2 * ROWS)));
    }
  }

  @Test
  public void namesMatchInAnyCaseAndANearMissShowsInExplainAndTheLog() throws IOException {
    assertEquals(
        mergedJoin(JOIN.replace("SELECT", "SELECT /*+ JOINOPTIONS(JOIN_STRATEGY='SORTED') */")),
        JOINED);
    String slip = HINTED.replace("'sorted'", "'sort_merge'");
    assertContains(broker.query("EXPLAIN PLAN FOR " + slip).plan(), "did you mean 'sorted'?");
    assertContains(
        implementationPlan(AUTO + HINTED.replace("'sorted'", "'hash'")),
        "SORTED_NOTE(left to Pinot: join");
    assertContains(
        broker
            .querySingleStage(
                "SET streamingSortedMailboxRecieve = true; EXPLAIN PLAN FOR " + GROUPS)
            .rows()
            .toString(),
        "did you mean streamingSortedMailboxReceive?");
    Answer answer = broker.query(slip);
    assertEquals(answer.rows(), JOINED);
    if (cluster instanceof LocalCluster local) {
      String line =
          "requestId=" + answer.json().path("requestId").asText() + " tables=[live_OFFLINE";
      Await.until(
          "the broker logs " + line,
          SECONDS,
          () -> Files.readString(local.logs().resolve("broker-0.log")).contains(line));
    }
  }

  @Test
  public void inspectComparesRealQueriesAndSwitchesOnWhatGains() throws Exception {
    String sql = "SELECT COUNT(*) FROM undeclared a JOIN undeclared b ON a.k = b.k";
    assertEquals(broker.query(sql).report(), "");
    String advice = inspect("--table", "UNDECLARED");
    assertTrue(advice.matches("(?s).*\\nk +2 of 2 +1 *\\n.*"), advice);

    assertContains(advice, "May gain: ORDER BY, joins, groups, windows and set operations on k.");
    assertContains(inspect("--table", "names"), "With about 7 rows it is too small to gain");

    // Pinot drops groups at this cap, so the advice does not rest on a time.
    Path file = Files.createTempFile("queries", ".sql");
    Files.writeString(
        file,
        "\uFEFF-- totals\r\nSET numGroupsLimit = 100;\r\n"
            + "SELECT COUNT(*) FROM (SELECT k, MAX(v) FROM undeclared GROUP BY k)"
            + ";\r\nSELECT nope FROM names;\r\n"
            + "SELECT k, v FROM undeclared ORDER BY k DESC");
    ObjectNode config = (ObjectNode) cluster.controller().get("/tables/undeclared").get("OFFLINE");
    String comparison = inspect("--queries", file.toString(), "--apply");
    Files.delete(file);
    assertContains(
        comparison, "The answers DIFFER. Pinot's was cut short (numGroupsLimitReached).");
    assertContains(comparison, "Merged groups by undeclared.k");
    assertContains(
        comparison,
        "The answers agree. Pinot's was not cut short.\n  Merged ORDER BY k DESC of undeclared");
    assertContains(comparison, "names: line 4 is not compared.");
    assertContains(comparison, "Tables to switch on: undeclared.\nundeclared_OFFLINE: metadata");
    config
        .withObjectProperty("metadata")
        .withObjectProperty("customConfigs")
        .put("sorted.execution", "AUTO");
    assertEquals(
        cluster.controller().get("/tables/undeclared").get("OFFLINE").toString(),
        config.toString());
    Await.until(
        "the join merges", SECONDS, () -> broker.query(sql).report().contains("merged join"));
    assertEquals(rows(sql), List.of(row(ROWS)));
    assertContains(inspect("--table", "undeclared"), "the config needs nothing more.");
    KeyTables.load();
    assertContains(inspect(), "_REALTIME: ");
  }

  @Test
  public void aResponseHasEachOperatorsStatistics() throws IOException {
    long before = meter("sortedRowsRead");
    Answer join = broker.query(HINTED);
    assertTrue(join.report().startsWith("merged join on live.k = live.k"), join.report());
    JsonNode merge =
        IterableUtils.find(
            join.json().path("sortedOperators"),
            it -> it.path("operator").asText().startsWith("SORTED_MERGE_JOIN"));
    assertEquals(merge.path("emittedRows").asLong(), ROWS);
    assertEquals(merge.path("estimatedRows").asLong(), ROWS);
    assertTrue(merge.path("peakMemoryBytes").asLong() > 0, merge.toString());
    assertTrue(merge.has("executionTimeMs") && merge.has("spilledBytes"), merge.toString());
    assertEquals(meter("sortedRowsRead") - before, 2 * ROWS);
    assertContains(implementationPlan(HINTED), "estimatedRows=" + ROWS);

    JsonNode order =
        broker
            .querySingleStage(ON + "SELECT k FROM live ORDER BY v, k LIMIT 7")
            .json()
            .at("/sortedOperators/0");
    assertEquals(order.path("operator").asText(), "ORDER BY v ASC, k ASC of live");
    assertEquals(order.path("emittedRows").asLong(), 2 * 7);
    assertFalse(broker.query(JOIN).json().has("sortedOperators"));
  }

  @Test
  public void aBrokersMetersExistBeforeTheyCount() throws IOException {
    probes();
    Map<String, Long> meters = new Probes(((LocalCluster) cluster).nodes().subList(0, 1)).meters();
    assertEquals(
        meters.keySet().toString(),
        "[sortedMemoryBytesInUse, sortedQueriesDeclined, sortedQueriesDisabled, sortedQueriesMadeExact,"
            + " sortedQueriesMerged, sortedQueriesRerun]");
    Await.until(
        "no memory is in use", SECONDS, () -> probes().meters().get("sortedMemoryBytesInUse") == 0);
    assertEquals(probes().meters().get("sortedDiskBytesInUse"), 0);
  }

  private String inspect(String... flags) throws IOException {
    return CommandRun.inspect(ListUtils.union(controllerFlags(), List.of(flags))).output();
  }

  private List<String> controllerFlags() {
    return List.of("--controller", cluster.controller().url().toString());
  }

  private int askUntil(AtomicBoolean stop) throws IOException {
    int rounds = 0;
    for (; !stop.get(); rounds++) {
      for (String sql : List.of(JOIN, HINTED, GROUPS)) {
        Answer answer = broker.query(sql);
        assertEquals(answer.rows(), sql.equals(GROUPS) ? GROUPED : JOINED, answer.report());
      }
      assertEquals(broker.querySingleStage(GROUPS).rows(), GROUPED);
    }
    return rounds;
  }

  private void assertMerges(String setting, boolean plain, boolean hinted) throws IOException {
    awaitReport(setting);
    assertEquals(broker.query(JOIN).report().contains("merged join"), plain, setting);
    assertEquals(broker.query(HINTED).report().contains("merged join"), hinted, setting);
    assertEquals(
        broker
            .querySingleStage(GROUPS)
            .report()
            .contains("merged groups of live by k (enough segments are sorted) on 2 of 2 servers"),
        plain,
        setting);
  }

  /** An empty text stands for no report at all. */
  private void awaitReport(String words) throws IOException {
    Await.until(
        "the report has '" + words + "'",
        SECONDS,
        () -> {
          String report = broker.querySingleStage(GROUPS).report();
          return words.isEmpty() ? report.isEmpty() : report.contains(words);
        });
  }
}

package io.pinotsorted.it.suite;

import static io.pinotsorted.it.suite.ClusterTest.SORTED;
import static io.pinotsorted.it.suite.ClusterTest.STREAMING;
import static io.pinotsorted.it.suite.ClusterTest.assertFails;
import static io.pinotsorted.it.suite.SecuredCluster.ADMIN;
import static io.pinotsorted.it.suite.SecuredCluster.ANALYST;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Broker;
import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Http;
import io.pinotsorted.it.cluster.Probes;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.oracle.Answers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Pinot's access control, row filters and accountant hold on the paths that the plugin adds. */
public class SecuredClusterIT {
  private static final int ROWS = 100;

  private SecuredCluster secured;
  private Broker admin;
  private Broker analyst;
  private Probes probes;

  @BeforeClass
  public void start() throws IOException {
    secured = new SecuredCluster();
    Cluster cluster = secured.cluster();
    admin = cluster.broker();
    analyst = new Broker(admin.http().authorizedBy(ANALYST));
    probes = new Probes(cluster.servers());
    Table flat = LargeTables.keyAndValue("flat").segment(0, 100_000, i -> new Object[] {1, i});
    new TableLoader(cluster)
        .load(
            table("lobby"),
            table("fenced"),
            LargeTables.keyAndValue("walled")
                .partitionedByModulo("v", 2)
                .segment(0, ROWS, i -> new Object[] {i, 0}),
            table("secret"),
            table(SecuredCluster.REFUSED_BY_SERVERS),
            flat);
    pruneByPartition("walled");
  }

  private void pruneByPartition(String table) throws IOException {
    Http controller = secured.cluster().controller();
    ObjectNode config = (ObjectNode) controller.get("/tables/" + table).get("OFFLINE");
    config.putObject("routing").putArray("segmentPrunerTypes").add("partition");
    controller.put("/tables/" + table, config.toString());
    Await.until(
        "the broker prunes " + table,
        () ->
            admin
                    .querySingleStage("SELECT k FROM " + table + " WHERE v = 1")
                    .json()
                    .get("numServersQueried")
                    .asInt()
                == 0);
  }

  @AfterClass(alwaysRun = true)
  public void stop() {
    if (secured != null) {
      secured.close();
    }
  }

  /** {@code k} counts from 0, and {@code v} is its last digit. */
  private static Table table(String name) {
    return LargeTables.keyAndValue(name)
        .segment(0, ROWS / 2, i -> new Object[] {2 * i, 2 * i % 10})
        .segment(1, ROWS / 2, i -> new Object[] {2 * i + 1, (2 * i + 1) % 10});
  }

  /** Each returns the {@code k} of every row of the table {@code %s} that it may see. */
  @DataProvider
  public Object[][] paths() {
    String select = "SELECT " + SORTED + " t.k FROM ";
    return Stream.of(
            STREAMING + "SELECT k FROM %s ORDER BY k LIMIT 20000",
            select + "%s t JOIN lobby o ON t.k = o.k",
            select + "lobby o LEFT JOIN %s t ON t.k = o.k WHERE t.v IS NOT NULL",
            select + "lobby t WHERE k IN (SELECT k FROM %s)",
            select + "lobby o JOIN %s t ON t.k > o.k - 1 AND t.k < o.k + 1",
            select + "%s t ASOF JOIN lobby o MATCH_CONDITION(t.k >= o.k) ON true")
        .map(sql -> new Object[] {ClusterTest.NULLS + sql})
        .toArray(Object[][]::new);
  }

  @Test(dataProvider = "paths")
  public void aRowFilterHolds(String path) throws IOException {
    String sql = path.formatted("fenced");
    long merges = merges();
    Answers.assertSameInAnyOrder(analyst.query(sql).rows(), keys(k -> k % 10 < 3), sql);
    assertTrue(merges() > merges, "nothing was merged for: " + sql);
    Answers.assertSameInAnyOrder(admin.query(sql).rows(), keys(k -> true), sql);
  }

  @Test(dataProvider = "paths")
  public void aTableThatIsNotGrantedIsRefusedBeforeAnyMerge(String path) throws IOException {
    String sql = path.formatted("secret");
    long merges = merges();
    assertEquals(expectThrows(Http.Refusal.class, () -> analyst.query(sql)).status(), 403);
    assertEquals(merges(), merges);
  }

  @Test
  public void aRowFilterHoldsOnTheSingleStagePath() throws IOException {
    long merged = probes.meter("sortedQueriesMerged");
    String sql =
        "SET sortedSelectionMergeMode = 'ON'; SET sortedSelectionMergeSingleStage = true;"
            + " SELECT k FROM fenced ORDER BY k LIMIT 1000";
    assertEquals(analyst.querySingleStage(sql).rows(), keys(k -> k % 10 < 3));
    assertTrue(probes.meter("sortedQueriesMerged") > merged);
  }

  @Test
  public void theAccountantKillsAJoinInsideAHotKey() throws IOException {
    assertFails(
        admin.query("SET timeoutMs = 200000; " + LargeTables.endlessJoin("flat")),
        "CPU time based killed");
    probes.awaitIdle(Duration.ofSeconds(20));
    aRowFilterHolds((String) paths()[1][0]);
  }

  @Test
  public void theCommandReadsOverTlsWithAToken() throws IOException {
    List<String> flags = secured.commandFlags(true);
    assertEquals(export(ADMIN, "fenced", flags).rows(), keys(k -> true));
    assertEquals(export(ANALYST, "lobby", flags).rows(), keys(k -> true));
  }

  @DataProvider
  public Object[][] filteredReads() {
    String join = "SELECT " + SORTED + " a.k FROM %s a JOIN %s b ON a.k = b.k";
    return new Object[][] {
      {"SELECT k FROM fenced ORDER BY k", 3},
      {"SELECT k FROM fenced", 3},
      {"SELECT k FROM \"default\".fenced ORDER BY k", 3},
      {"SELECT k FROM walled ORDER BY k", 0},
      {"SELECT k FROM fenced GROUP BY k", 3},
      {join.formatted("fenced", "lobby"), 3},
      {join.formatted("lobby", "fenced"), 3},
    };
  }

  @Test(dataProvider = "filteredReads")
  public void theCommandReadsATableWithRowFiltersThroughTheBroker(String sql, int visibleOfTen)
      throws IOException {
    List<String> flags = secured.commandFlags(true);
    Answers.assertSameInAnyOrder(
        CommandRun.query(ANALYST, sql, flags).rows(), keys(k -> k % 10 < visibleOfTen), sql);
    Answers.assertSameInAnyOrder(CommandRun.query(ADMIN, sql, flags).rows(), keys(k -> true), sql);
  }

  @Test
  public void aStreamOfATableThatIsNotGrantedIsRefused() {
    CommandRun.query(
            ANALYST,
            "SELECT COUNT(*) FROM lobby a JOIN secret b ON a.k = b.k",
            secured.commandFlags(true))
        .assertFailsWithNoRows("SORTED_ACCESS_DENIED");
    CommandRun.query(
            ANALYST,
            "SELECT COUNT(*) FROM secret a JOIN lobby b ON a.k = b.k",
            secured.commandFlags(true))
        .assertFailsWithNoRows("SORTED_ACCESS_DENIED");
  }

  /** Why the reader cannot go by the flag alone. */
  @Test
  public void aBrokerDoesNotReportAFilterThatSparesItFromAskingAServer() throws IOException {
    JsonNode reply = analyst.querySingleStage("SELECT k FROM walled").json();
    assertEquals(reply.at("/resultTable/rows").toString(), "[]", reply.toString());
    assertEquals(reply.get("rlsFiltersApplied").toString(), "false");
    assertEquals(reply.get("numServersQueried").asInt(), 0);
  }

  @Test
  public void aFilteredTableIsNotReadUnderAnotherName() throws IOException {
    new TableLoader(secured.cluster()).createLogical(table("logical"), List.of("fenced_OFFLINE"));
    List<String> flags = secured.commandFlags(true);
    assertEquals(export(ADMIN, "logical", flags).rows(), keys(k -> true));
    for (String name : List.of("logical", "fenced_OFFLINE", "FENCED")) {
      export(ANALYST, name, flags).assertFailsWithNoRows("SORTED_ACCESS_DENIED");
    }
  }

  @Test
  public void theCommandIsRefusedWithoutTheRightToken() {
    List<String> flags = secured.commandFlags(true);
    export(null, "lobby", flags).assertFailsWithNoRows("SORTED_ACCESS_DENIED");
    export(SecuredCluster.token("stranger"), "lobby", flags)
        .assertFailsWithNoRows("SORTED_ACCESS_DENIED");
    export(ANALYST, "secret", flags).assertFailsWithNoRows("SORTED_ACCESS_DENIED");
  }

  @Test
  public void serversRefuseATableThatOnlyTheControllerAndBrokerGrant() {
    export(ANALYST, SecuredCluster.REFUSED_BY_SERVERS, secured.commandFlags(true))
        .assertFailsWithNoRows("SORTED_ACCESS_DENIED");
  }

  @Test
  public void theCommandTrustsNoUnknownCertificate() {
    export(ADMIN, "lobby", secured.commandFlags(false))
        .assertFailsWithNoRows("SORTED_CLUSTER_UNAVAILABLE");
    String plain = secured.cluster().controller().url().toString();
    for (String serverTls : List.of("true", "false")) {
      export(ADMIN, "lobby", List.of("--controller", plain, "--server-tls", serverTls))
          .assertFailsWithNoRows("SORTED_SERVER_FAILED");
    }
  }

  @AfterMethod
  public void noLogHoldsTheAnalystsToken() throws IOException {
    File[] logs = secured.cluster().logs().toFile().listFiles();
    assertEquals(logs.length, 3);
    for (File log : logs) {
      assertFalse(
          Files.readString(log.toPath(), ISO_8859_1).contains(secretOf(ANALYST)), log.toString());
    }
  }

  private static CommandRun export(String token, String table, List<String> flags) {
    CommandRun run = CommandRun.query(token, "SELECT k FROM " + table + " ORDER BY k", flags);
    assertFalse(token != null && run.err().contains(secretOf(token)), run.err());
    return run;
  }

  private static String secretOf(String token) {
    return StringUtils.stripEnd(StringUtils.substringAfter(token, " "), "=");
  }

  private long merges() throws IOException {
    return probes.meter(ClusterTest.JOINS_MERGED) + probes.meter(ClusterTest.RECEIVES_MERGED);
  }

  private static List<List<Object>> keys(IntPredicate visible) {
    return IntStream.range(0, ROWS).filter(visible).mapToObj(Answers::row).toList();
  }
}

package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.oracle.Answers.parse;
import static org.testng.Assert.assertEquals;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Http;
import io.pinotsorted.it.cluster.LocalCluster;
import io.pinotsorted.it.cluster.Node;
import io.pinotsorted.it.cluster.NodeSetup;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.it.table.TableLoader;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.pinot.spi.utils.JsonUtils;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** {@code query --controller} keeps a broker's rules on names, scripts, quotas and segments. */
public class ReaderRulesIT extends ClusterTest {
  private static final String DOUBLED =
      "groovy('{\"returnType\":\"INT\",\"isSingleValue\":true}', 'arg0 * ''22''.length()', k)";

  @BeforeClass
  public void needsLocalServers() {
    if (!(cluster instanceof LocalCluster)) {
      throw Skips.because("servers in containers cannot be reached by the names they publish");
    }
  }

  @Test
  public void aDatabaseIsPickedByOptionOrByPrefix() throws IOException {
    load(table("visits", "1,0 2,0"), table("prod.visits", "2,7 3,7"));
    String prod = "SET database = 'prod'; ";
    assertEquals(run(prod + keysOf("visits")).rows(), parse("2 3"));
    assertEquals(run(keysOf("prod.visits")).rows(), parse("2 3"));
    assertEquals(run(prod + keysOf("PROD.Visits_OFFLINE")).rows(), parse("2 3"));
    assertEquals(run(keysOf("default.visits")).rows(), parse("1 2"));
    String join = "SELECT " + SORTED + " a.v, b.v FROM visits a JOIN prod.visits b ON a.k = b.k";
    assertEquals(run(join).rows(), parse("0,7"));
    assertEquals(run(prod + join).rows(), parse("7,7 7,7"));
    assertEquals(run(prod + "SELECT MAX(k) FROM visits").rows(), parse("3"));
    assertEquals(run("SELECT MAX(k) FROM VISITS").rows(), parse("2"));
    run(prod + keysOf("default.visits")).assertFailsWithNoRows("SORTED_BAD_OPTION");
    run(prod + keysOf("absent")).assertFailsWithNoRows("'prod.absent'. The tables are prod.visits");
    run("SET database = 'absent'; " + keysOf("visits"))
        .assertFailsWithNoRows("SORTED_UNKNOWN_TABLE: there is no table 'absent.visits'");
  }

  @Test
  public void aNameMayHoldAHyphenOrBeAKeyword() throws IOException {
    load(table("my-events", "1,0 2,0"), table("order", "3,0"), table("my-db.select", "4,0"));
    assertEquals(run(keysOf("\"my-events\"")).rows(), parse("1 2"));
    assertEquals(run(keysOf("\"order\"")).rows(), parse("3"));
    assertEquals(run(keysOf("\"my-db\".\"select\"")).rows(), parse("4"));
  }

  @Test
  public void aColumnWithNoForwardIndexFiltersButIsNotRead() throws IOException {
    load(table("filter_only", "1,5 2,4 3,5").withoutForwardIndex("v"));
    assertEquals(run("SELECT k FROM filter_only WHERE v = 5 ORDER BY k").rows(), parse("1 3"));
    CommandRun star = run("SELECT * FROM filter_only ORDER BY k");
    star.assertFailsWithNoRows("SORTED_INVALID_QUERY");
    assertContains(star.err(), "'v' has no forward index");
  }

  @Test
  public void groovyRunsOnlyWhereTheTableOrElseTheBrokerAllowsIt() throws IOException {
    load(table("plain", "1,0"), table("scripted", "1,0 2,0"), table("unscripted", "1,0"));
    String select = "SELECT " + DOUBLED + " FROM %s ORDER BY k";
    run(select.formatted("plain")).assertFailsWithNoRows("SORTED_GROOVY_REFUSED");

    configure("unscripted", "query", Map.of("disableGroovy", true));
    configure("scripted", "query", Map.of("disableGroovy", false));
    Await.until("the table allows it", () -> run(select.formatted("scripted")).status() == 0);
    assertEquals(run(select.formatted("scripted")).rows(), parse("2 4"));
    String join =
        "SELECT " + SORTED + " a.k FROM scripted a JOIN plain b ON a.k = b.k WHERE %s = 2";
    assertEquals(run(join.formatted(DOUBLED.replace(" k)", " a.k)"))).rows(), parse("1"));
    run(join.formatted(DOUBLED.replace(" k)", " b.k)")))
        .assertFailsWithNoRows("SORTED_GROOVY_REFUSED");

    Node lenient =
        cluster.startBroker(NodeSetup.PLUGIN.with("pinot.broker.disable.query.groovy", "false"));
    try {
      String flag = "--broker=" + lenient.http().url();
      Await.until("it routes", () -> run(keysOf("plain"), flag).status() == 0);
      Await.until("it routes", () -> run(keysOf("unscripted"), flag).status() == 0);
      assertEquals(run(select.formatted("plain"), flag).rows(), parse("2"));
      run(select.formatted("unscripted"), flag).assertFailsWithNoRows("SORTED_GROOVY_REFUSED");
    } finally {
      lenient.kill();
    }
  }

  @Test
  public void aSpentQuotaIsNamed() throws IOException {
    load(table("rationed", "1,0"));
    configure("rationed", "quota", Map.of("maxQueriesPerSecond", "0.001"));
    Await.until("the quota is spent", () -> run(keysOf("rationed")).status() != 0);
    run(keysOf("rationed")).assertFailsWithNoRows("SORTED_QUOTA_EXCEEDED");
    run("SELECT COUNT(*) FROM rationed").assertFailsWithNoRows("SORTED_QUOTA_EXCEEDED");
  }

  @Test
  public void aDisabledTableIsNamed() throws IOException {
    load(table("paused", "1,0"));
    cluster.controller().putText("/tables/paused/state?state=disable&type=offline", "");
    Await.until(
        "the broker knows",
        () -> broker.querySingleStage(keysOf("paused")).errors().contains("isabled"));
    run(keysOf("paused")).assertFailsWithNoRows("SORTED_TABLE_DISABLED");
  }

  @Test
  public void aSegmentThatOnlyTheRoutingLacksIsNeverDropped() throws IOException {
    load(table("flapping", "1,0").segment(1, TestTable.numbers("2,0")));
    try (ForgetfulBroker once = new ForgetfulBroker(broker.http(), "flapping_1", 1);
        ForgetfulBroker always =
            new ForgetfulBroker(broker.http(), "flapping_1", Integer.MAX_VALUE)) {
      assertEquals(run(keysOf("flapping"), "--broker=" + once.url()).rows(), parse("1 2"));
      CommandRun run = run(keysOf("flapping"), "--broker=" + always.url());
      run.assertFailsWithNoRows("SORTED_INCOMPLETE_RESULT");
      assertContains(run.err(), "flapping_1");
    }
  }

  @Test
  public void emptyAndReplacedSegmentsAreNotMissed() throws IOException {
    Table table = table("merged", "1,0").segment(0, List.of());
    load(table);
    Http controller = cluster.controller();
    String started =
        controller.post(
            "/segments/merged/startReplaceSegments?type=OFFLINE",
            "{\"segmentsFrom\":[\"merged_0\"],\"segmentsTo\":[\"merged_new\"]}");
    new TableLoader(cluster).push(table, "merged_new", TestTable.numbers("9,0"));
    assertEquals(run(keysOf("merged")).rows(), parse("1"));
    controller.post(
        "/segments/merged/endReplaceSegments?type=OFFLINE&segmentLineageEntryId="
            + JsonUtils.stringToJsonNode(started).path("segmentLineageEntryId").asText(),
        "");
    assertEquals(run(keysOf("merged")).rows(), parse("9"));
  }

  private void configure(String table, String section, Map<String, Object> values)
      throws IOException {
    ObjectNode config = (ObjectNode) cluster.controller().get("/tables/" + table).get("OFFLINE");
    config.set(section, JsonUtils.objectToJsonNode(values));
    cluster.controller().put("/tables/" + table, config.toString());
  }

  private static Table table(String name, String rows) {
    return LargeTables.keyAndValue(name).segment(0, TestTable.numbers(rows));
  }

  private static String keysOf(String table) {
    return "SELECT k FROM " + table + " ORDER BY k";
  }

  private CommandRun run(String sql, String... flags) {
    List<String> all = new ArrayList<>(List.of(flags));
    all.add("--controller=" + cluster.controller().url());
    return CommandRun.query(null, sql, all);
  }
}

package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import org.testng.Reporter;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What explain and the stage statistics show. */
public class InspectionTest extends EngineTestBase {
  private static final String JOIN = "SELECT a.id, b.id FROM l a JOIN r b ON a.k = b.k";
  private static final String LEAF = "MAILBOX_RECEIVE(MAILBOX_SEND(LEAF))";

  @DataProvider
  static Object[] streamingLeaves() {
    return new Object[] {
      hinted(JOIN),
      hinted("SELECT a.id FROM hybrid a JOIN rt b ON b.t BETWEEN a.t - 1 AND a.t + 1"),
      OrderByTest.MERGE + "SELECT k FROM l ORDER BY k LIMIT 100 OFFSET 20000"
    };
  }

  @DataProvider
  static Object[][] statisticsTrees() {
    String join = "HASH_JOIN(%s, %s)".formatted(LEAF, LEAF);
    return new Object[][] {
      {hinted(JOIN), "TRANSFORM(" + join + ")"},
      {hinted(JOIN.replace(" r b", " hybrid b")), "TRANSFORM(" + join + ")"},
      {
        hinted("SELECT a.id FROM l a ASOF JOIN r b MATCH_CONDITION(a.t > b.t) ON a.k = b.k"),
        "TRANSFORM(" + join + ")"
      },
      {
        hinted("SELECT a.k FROM l a JOIN r b ON a.k = b.k ORDER BY a.k"),
        "MAILBOX_RECEIVE(MAILBOX_SEND(TRANSFORM(" + join + ")))"
      },
      {
        hinted("SELECT * FROM (SELECT k FROM l) a JOIN (SELECT DISTINCT k FROM r) b ON a.k = b.k"),
        "HASH_JOIN(%s, MAILBOX_RECEIVE(MAILBOX_SEND(%s)))".formatted(LEAF, LEAF)
      },
      {
        hinted("SELECT COUNT(*) FROM l a JOIN r b ON a.k = b.k"),
        "AGGREGATE(MAILBOX_RECEIVE(MAILBOX_SEND(AGGREGATE(" + join + "))))"
      },
      {OrderByTest.MERGE + "SELECT k FROM hybrid ORDER BY k", LEAF}
    };
  }

  @Test
  public void aQueryThatAsksForNothingKeepsPinotsPlan() throws Exception {
    for (String sql : List.of(JOIN + " ORDER BY a.k", "SELECT k FROM l ORDER BY k LIMIT 5")) {
      assertEquals(
          withoutPlacement(engine.explain(sql)),
          withoutPlacement(engine.explain(engine.stockBroker(), sql)));
    }
  }

  @Test
  public void explainNamesTheJoinAndItsReceives() throws Exception {
    assertPlan(
        hinted(JOIN + " AND a.v < b.v"),
        "SORTED_MERGE_JOIN(INNER) [left.k = right.k, residual]",
        "SORTED_MERGE_RECEIVE(HASH_DISTRIBUTED) [k]",
        "PACED_SEND",
        "!HYBRID_MERGE");
    assertPlan(hinted(JOIN.replace(" r b", " hybrid b")), "HYBRID_MERGE [k]");
  }

  @Test(dataProvider = "streamingLeaves")
  public void serversShowTheStreamingLeaf(String sql) throws Exception {
    String plan = engine.explainAskingServers(sql);
    Reporter.log(plan + engine.explain(sql), Boolean.getBoolean("show.plans"));
    assertTrue(plan.contains("CombineSelectOrderbyStreaming"), plan);
    assertFalse(plan.contains("Window"), plan);
  }

  @Test
  public void theQuerysOwnModeBeatsTheHint() throws Exception {
    String plan =
        engine.explainAskingServers("SET SORTEDSELECTIONMERGEMODE='off'; " + hinted(JOIN));
    assertFalse(plan.contains("CombineSelectOrderbyStreaming"), plan);
  }

  @Test(dataProvider = "statisticsTrees")
  public void statisticsFollowThePlan(String sql, String stageOne) throws Exception {
    assertEquals(
        shape(engine.query(sql).stageStats()), "MAILBOX_RECEIVE(MAILBOX_SEND(" + stageOne + "))");
  }

  @Test
  public void statisticsCountEveryRow() throws Exception {
    TestEngine.Result result = engine.query(hinted(JOIN.replace("JOIN r", "FULL JOIN hybrid")));
    JsonNode join = result.stageStats().at("/children/0/children/0/children/0");
    assertEquals(join.get("type").asText(), "HASH_JOIN");
    assertEquals(join.get("emittedRows").asInt(), result.rows().size());
    for (int side = 0; side < 2; side++) {
      long rows = engine.oracle.query("SELECT id FROM " + (side == 0 ? "l" : "hybrid")).size();
      JsonNode receive = join.get("children").get(side);
      assertEquals(receive.get("emittedRows").asLong(), rows);
      assertEquals(receive.get("fanIn").asInt(), TestEngine.SERVERS);
      assertEquals(receive.at("/children/0/emittedRows").asLong(), rows);
      assertEquals(receive.at("/children/0/children/0/emittedRows").asLong(), rows);
    }
  }

  private static String shape(JsonNode operator) {
    List<String> children = new ArrayList<>();
    operator.path("children").forEach(child -> children.add(shape(child)));
    return operator.path("type").asText()
        + (children.isEmpty() ? "" : "(" + String.join(", ", children) + ")");
  }

  /** A stage with one worker gets a server at random. */
  private static String withoutPlacement(String plan) {
    return plan.replaceAll(":\\d+", "");
  }
}

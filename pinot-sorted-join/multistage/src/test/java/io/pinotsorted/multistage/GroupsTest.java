package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Page;
import io.pinotsorted.testkit.stream.AssertingStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.pinot.query.routing.WorkerManager;
import org.apache.pinot.query.runtime.operator.MailboxSendOperator;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Groups through the exchange, against H2. */
public class GroupsTest extends EngineTestBase {

  @DataProvider
  static Object[] onStoredOrder() {
    return new Object[] {
      "SELECT k, COUNT(*), COUNT(v), SUM(v), MIN(d), MAX(t) FROM l GROUP BY k",
      "SELECT DISTINCT k FROM l",
      "SELECT DISTINCT s, k, y FROM l WHERE v < 7",
      "SELECT s, k, COUNT(DISTINCT v), SUM(v) FILTER (WHERE t > 50) FROM l GROUP BY s, k",
      "SELECT k, CAST(m AS DOUBLE), d, f, COUNT(*) FROM l GROUP BY k, m, d, f",
      "SELECT k, COUNT(*), COUNT(DISTINCT s) FROM hybrid GROUP BY k",
      "SELECT k, SUM(v) FROM lr GROUP BY k HAVING COUNT(*) > 5",
      "SELECT CAST(FLOOR(k / 8.0) AS INT), v, COUNT(*) FROM l GROUP BY CAST(FLOOR(k / 8.0) AS INT), v",
      "SELECT /*+ aggOptions(is_partitioned_by_group_by_keys='true') */ k, COUNT(DISTINCT v) FROM pl GROUP BY k",
      "SELECT /*+ aggOptions(is_leaf_return_final_result='true') */ k, COUNT(DISTINCT v) FROM pl GROUP BY k",
      "SELECT k, COUNT(*), MAX(n) FROM (SELECT k, s, COUNT(*) n FROM l GROUP BY k, s) GROUP BY k",
      "SELECT COUNT(*), MAX(n) FROM (SELECT k, SUM(v) n FROM l GROUP BY k)",
      "SELECT k, COUNT(*) FROM l WHERE v IN (SELECT v FROM r WHERE k < 5 AND v > 4) GROUP BY k",
      hinted("SELECT a.k, COUNT(*), SUM(b.v) FROM l a JOIN r b ON a.k = b.k GROUP BY a.k"),
      hinted(
          "SELECT b.s, b.k, MAX(a.d) FILTER (WHERE a.v > b.v) FROM l a JOIN r b ON a.k = b.k GROUP BY b.s, b.k"),
    };
  }

  @DataProvider
  static Object[] onNoStoredOrder() {
    return new Object[] {
      "SELECT s, v, COUNT(*), MIN(d) FROM l GROUP BY s, v",
      "SELECT a.s, COUNT(*), COUNT(DISTINCT b.v) FROM l a JOIN r b ON a.k = b.k GROUP BY a.s",
      "SELECT /*+ aggOptions(is_skip_leaf_stage_group_by='true') */ s, SUM(v), COUNT(t) FROM l GROUP BY s",
      "SELECT v, s FROM l UNION SELECT v, s FROM r",
      hinted(
          "SELECT a.k, COUNT(*), SUM(b.v), COUNT(DISTINCT a.s) FROM l a JOIN r b ON a.k = b.k GROUP BY a.k"),
    };
  }

  @DataProvider
  static Object[][] pages() {
    String sums = "SELECT k, SUM(v) FROM %s GROUP BY k ";
    return new Object[][] {
      {sums.formatted("l") + "ORDER BY k", new Page(0, 1, 0, 1)},
      {sums.formatted("l") + "ORDER BY k DESC", new Page(0, 1, 3, 5)},
      {sums.formatted("hybrid") + "ORDER BY k DESC NULLS LAST", new Page(0, 1, 0, 7)},
      {sums.formatted("l") + "HAVING COUNT(*) > 3 ORDER BY k NULLS FIRST", new Page(0, 1, 2, 6)},
      {sums.formatted("lr") + "ORDER BY SUM(v) DESC NULLS LAST", new Page(1, 1, 1, 4)},
      {sums.formatted("l"), new Page(0, 0, 0, 9)},
      {"SELECT k, s, COUNT(*) FROM lr GROUP BY k, s ORDER BY k", new Page(0, 1, 1, 9)},
      {"SELECT s, k, COUNT(*) FROM lr GROUP BY k, s ORDER BY s DESC, k", new Page(0, 2, 0, 9)},
      {"SELECT DISTINCT k FROM l WHERE v > 2 ORDER BY k", new Page(0, 1, 0, 3)},
      {
        "SELECT /*+ aggOptions(is_enable_group_trim='true') */ k, SUM(v) FROM l GROUP BY k ORDER BY k",
        new Page(0, 1, 9, 2)
      },
      {
        hinted(
            "SELECT a.k, COUNT(*) FROM l a JOIN r b ON a.k = b.k GROUP BY a.k ORDER BY a.k DESC"),
        new Page(0, 1, 2, 4)
      },
    };
  }

  @DataProvider
  static Object[] subqueries() {
    String others = "(SELECT %s FROM r b WHERE b.v < 3%s)";
    return Stream.of(
            "NOT EXISTS " + others.formatted("1", " AND b.k = a.k"),
            "EXISTS " + others.formatted("1", " AND b.k = a.k"),
            "NOT EXISTS " + others.formatted("1", " AND b.s = a.s AND b.v = a.v"),
            "a.k IN " + others.formatted("k", ""),
            "a.k NOT IN " + others.formatted("k", " AND k IS NOT NULL"),
            "a.id < 5 OR a.k NOT IN " + others.formatted("k", ""),
            "a.v > (SELECT MIN(b.v) FROM r b WHERE b.k = a.k)")
        .map(condition -> "SELECT a.id FROM l a WHERE " + condition)
        .toArray();
  }

  @Test(dataProvider = "onStoredOrder")
  public void everyGroupStreamsInStoredOrder(String sql) throws Exception {
    assertPlan(ON + sql, "_AGGREGATE(FINAL)", "!SORTED_AGGREGATE(HASH)");
    assertStreamed(SortedMeter.SORTED_AGGREGATES_MERGED, ON, sql);
    Answers.assertSameInAnyOrder(engine.query(AUTO + sql).rows(), engine.oracle.query(sql), sql);
  }

  @Test(dataProvider = "onNoStoredOrder")
  public void groupsStreamWithoutAStoredOrderToo(String sql) throws Exception {
    assertStreamed(SortedMeter.SORTED_AGGREGATES_MERGED, AUTO, sql);
    engine.catalog.leastRowsClaimed = 0;
    assertPlan(AUTO + sql, "!SORTED_AGGREGATE");
    assertStreamed(SortedMeter.SORTED_AGGREGATES_MERGED, ON, sql);
  }

  @Test(dataProvider = "pages")
  public void aPageOfGroupsIsWhole(String sql, Page page) throws Exception {
    assertPlan(ON + sql + page.sql(), "_AGGREGATE(FINAL)");
    for (String options : CONDITIONS) {
      Answers.assertPage(
          engine.query(ON + options + sql + page.sql()).rows(),
          engine.oracle.query(sql),
          page,
          options + sql);
    }
  }

  @Test(dataProvider = "subqueries")
  public void aHintedSubqueryIsExactWithNoOption(String sql) throws Exception {
    for (String options : CONDITIONS) {
      assertMerged(options + hinted(sql), sql);
    }
  }

  @Test
  public void aJoinAboveGroupsNeedsNoSort() throws Exception {
    String sql =
        "SELECT a.id, g.n FROM l a JOIN (SELECT k, COUNT(*) n FROM r GROUP BY k) g ON a.k = g.k WHERE a.v < 4";
    assertPlan(hinted(sql), "SORTED_AGGREGATE(SCAN) [k]", "!SPILLING_SORT");
    for (String options : CONDITIONS) {
      assertMerged(options + hinted(sql), sql);
    }
  }

  @Test
  public void aLimitOrASelectiveJoinStopsTheScans() throws Exception {
    String groups = "SELECT k, SUM(v) n FROM big GROUP BY k";
    for (String sql :
        List.of(
            AUTO + groups + " ORDER BY k DESC LIMIT 3",
            AUTO + groups + " HAVING SUM(v) > 8 ORDER BY k LIMIT 3",
            hinted(
                "SELECT g.n FROM ("
                    + groups
                    + ") g JOIN (SELECT k FROM big WHERE k IN (5, 150000, 199000)) b ON g.k = b.k"))) {
      assertEquals(AssertingStream.passingSkipsOn(() -> engine.query(sql)).rows().size(), 3, sql);
      long sent = engine.sent(MailboxSendOperator.StatKey.SERIALIZED_BYTES);
      assertTrue(sent < TestData.BIG_ROWS, sent + " bytes for " + sql);
    }
  }

  @Test
  public void aKeyThatTheLeafComputesInDoublesIsGroupedInItsOwnType() throws Exception {
    String sql =
        "SELECT k / 8, s, COUNT(*), AVG(v), ANY_VALUE(s), PERCENTILE(t, 50) FROM l GROUP BY k / 8, s";
    assertPlan(ON + sql, "SORTED_AGGREGATE(SCAN)");
    Answers.assertSameInAnyOrder(
        engine.query(ON + TINY_BLOCKS + sql).rows(), engine.query(sql).rows());
  }

  @DataProvider
  static Object[] leftToPinot() {
    return new Object[] {
      "SELECT k, ARRAY_TO_MV(tags), COUNT(*) FROM tagged GROUP BY k, ARRAY_TO_MV(tags)",
      "SELECT k, SEGMENTPARTITIONEDDISTINCTCOUNT(v) FROM l GROUP BY k",
      "SELECT k, LISTAGG(CAST(id AS VARCHAR), ',') WITHIN GROUP (ORDER BY id) FROM l GROUP BY k",
      "SET filteredAggregationsSkipEmptyGroups = true; SELECT k, COUNT(*) FILTER (WHERE v = 1) FROM l GROUP BY k",
    };
  }

  @Test(dataProvider = "leftToPinot")
  public void whatCannotStreamIsPinots(String sql) throws Exception {
    assertPlan(ON + sql, "!SORTED_AGGREGATE");
    Answers.assertSameInAnyOrder(engine.query(ON + sql).rows(), engine.query(sql).rows());
  }

  @Test(dataProvider = "onStoredOrder")
  public void serversStreamUnderAStockBrokerToo(String hinted) throws Exception {
    String sql = hinted.replace(HINT, "");
    Answers.assertSameInAnyOrder(
        engine.query(engine.stockBroker(), ON + TINY_BLOCKS + sql).rows(),
        engine.oracle.query(sql),
        sql);
  }

  @Test
  public void theBrokersKeyIsADefaultThatAQueryCanTurnOff() throws Exception {
    WorkerManager broker = engine.sortedBroker(Map.of("pinot.broker.sorted.execution", "auto"));
    Map<String, String> merges =
        Map.of(
            "SELECT k, COUNT(*) FROM l GROUP BY k", "_AGGREGATE(FINAL)",
            "SELECT k, v FROM l ORDER BY k LIMIT 50000", "SORTED_SCAN");
    for (Map.Entry<String, String> merge : merges.entrySet()) {
      assertTrue(engine.explain(broker, merge.getKey()).contains(merge.getValue()));
      assertFalse(
          engine
              .explain(broker, "SET sortedExecution = 'off'; " + merge.getKey())
              .contains("SORTED"));
    }
    assertFalse(engine.explain(broker, "SELECT k, v FROM l ORDER BY v LIMIT 5").contains("SORTED"));
    assertPlan(ON + "SELECT k, v FROM l ORDER BY v LIMIT 5", "SORTED_SCAN");
    assertPlan(
        ON + "SET streamingSortedMailboxReceive = false; SELECT k FROM l ORDER BY k LIMIT 5",
        "!SORTED");
  }

  @Test
  public void serversExplainTheirPart() throws Exception {
    String plan = engine.explainAskingServers(ON + "SELECT k, SUM(v) FROM l GROUP BY k");
    assertTrue(plan.contains("CombineGroupByStreaming") && plan.contains("FORWARDS"), plan);
  }

  @Test(dataProvider = "onStoredOrder")
  public void theScansStatisticsArrive(String sql) throws Exception {
    assertTrue(engine.query(AUTO + sql).stageStats().toString().contains("numDocsScanned"));
  }
}

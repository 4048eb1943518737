package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.planner.config.MultiStageSettings;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The merging receive below an {@code ORDER BY}, and the orders that a merge join keeps. */
public class OrderByTest extends EngineTestBase {
  static final String MERGE = "SET streamingSortedMailboxReceive=true; ";

  @DataProvider
  static Object[] selections() {
    return new Object[] {
      "SELECT k, id FROM l ORDER BY k, id",
      "SELECT id FROM l ORDER BY k DESC, id LIMIT 17 OFFSET 5",
      "SELECT k FROM l ORDER BY k NULLS FIRST LIMIT 20000",
      "SELECT k FROM l ORDER BY k LIMIT 2147483647 OFFSET 1",
      "SELECT k FROM l ORDER BY k DESC NULLS LAST OFFSET 100 ROWS",
      "SELECT k FROM l ORDER BY k LIMIT 5 OFFSET 1000",
      "SELECT k FROM l WHERE k < 0 ORDER BY k LIMIT 5",
      "SELECT s, id FROM l WHERE v > 2 ORDER BY s, id DESC LIMIT 30",
      "SELECT id FROM l ORDER BY t / 10, id",
      "SELECT k, id FROM hybrid ORDER BY k, id",
      "SELECT k, id FROM hybrid WHERE v IN (SELECT k FROM r WHERE k < 6) ORDER BY k, id LIMIT 20",
      "SELECT k, id FROM lr ORDER BY k, id LIMIT 99",
      "SELECT k, COUNT(*) FROM l GROUP BY k ORDER BY COUNT(*) DESC, k LIMIT 9"
    };
  }

  @DataProvider
  static Object[][] joinOrders() {
    return new Object[][] {
      {"a.k FROM l a JOIN r b ON a.k = b.k ORDER BY a.k LIMIT 25", true},
      {"b.k FROM l a JOIN r b ON a.k = b.k ORDER BY b.k DESC LIMIT 25 OFFSET 3", true},
      {"a.k, a.id FROM l a LEFT JOIN r b ON a.k = b.k ORDER BY a.k NULLS FIRST, a.id", true},
      {"b.k FROM l a RIGHT JOIN r b ON a.k = b.k ORDER BY b.k DESC", true},
      {"a.v, a.k FROM l a JOIN r b ON a.k = b.k AND a.v = b.v ORDER BY a.v DESC, b.k", false},
      {"a.t FROM lt a LEFT JOIN rt b ON b.t BETWEEN a.t AND a.t + 1 ORDER BY a.t", true},
      {"k FROM l WHERE k IN (SELECT k FROM r) ORDER BY k DESC LIMIT 30", true},
      {"b.k FROM l a LEFT JOIN r b ON a.k = b.k AND a.v > b.v ORDER BY b.k", false},
      {"a.k FROM l a RIGHT JOIN r b ON a.k = b.k AND a.v > b.v ORDER BY a.k", false},
      {"a.k, b.id FROM l a JOIN r b ON a.k = b.k ORDER BY a.k, b.id", true},
      {"b.t FROM lt a JOIN rt b ON b.t BETWEEN a.t AND a.t + 3 ORDER BY b.t", false}
    };
  }

  @Test(dataProvider = "selections")
  public void mergesBelowAnOrderBy(String sql) throws Exception {
    List<List<Object>> expected = engine.oracle.query(sql);
    for (String blocks : List.of("", TINY_BLOCKS)) {
      long before = SortedMeter.SORTED_RECEIVES_MERGED.count();
      assertEquals(engine.query(MERGE + blocks + sql).rows(), expected);
      assertEquals(SortedMeter.SORTED_RECEIVES_MERGED.count(), before + 1);
    }
  }

  @Test(dataProvider = "joinOrders")
  public void allRowsAreSortedAboveAJoinOnlyWithoutAStoredOrder(String query, boolean streams)
      throws Exception {
    String sql = "SELECT " + query;
    assertEquals(merged(TINY_BLOCKS + hinted(sql)), engine.oracle.query(sql));
    String aboveTheJoin =
        StringUtils.substringBefore(engine.explain(hinted(sql)), "SORTED_MERGE_JOIN");
    assertEquals(
        aboveTheJoin.contains("STREAMING") && !aboveTheJoin.contains("SPILLING_SORT"),
        streams,
        aboveTheJoin);
  }

  @Test
  public void aLimitWithNoOrderStreamsToo() throws Exception {
    String sql = "SELECT a.id, b.id FROM l a JOIN r b ON a.k = b.k";
    List<List<Object>> some = merged(TINY_BLOCKS + hinted(sql) + " LIMIT 20 OFFSET 4");
    assertEquals(some.stream().distinct().count(), 20);
    assertTrue(engine.oracle.query(sql).containsAll(some));
  }

  @Test
  public void theBrokersKeySetsTheDefault() throws Exception {
    String key = "pinot.broker.streaming.sorted.mailbox.receive";
    assertEquals(MultiStageSettings.ofBroker(new PinotConfiguration()), MultiStageSettings.OFF);
    assertEquals(
        MultiStageSettings.ofBroker(new PinotConfiguration(Map.of(key, "TRUE"))).orderBy(),
        MergeMode.ON);
    assertFails(
        () -> MultiStageSettings.ofBroker(new PinotConfiguration(Map.of(key, "yes"))),
        key + " is 'yes'");

    String sql = "SELECT k FROM l ORDER BY k LIMIT 3";
    assertTrue(engine.explain(engine.sortedBroker(true), sql).contains("SORTED_MERGE_RECEIVE"));
    assertEquals(
        engine
            .explain(engine.sortedBroker(true), "SET streamingSortedMailboxReceive=false; " + sql)
            .contains("SORTED_MERGE_RECEIVE"),
        false);
  }
}

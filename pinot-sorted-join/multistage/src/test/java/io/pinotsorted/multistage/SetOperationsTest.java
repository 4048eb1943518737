package io.pinotsorted.multistage;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.apache.pinot.query.runtime.operator.MailboxSendOperator;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Set operations through the exchange. H2 has no ALL but UNION's, so there Pinot's plan is the
 * oracle.
 */
public class SetOperationsTest extends EngineTestBase {
  @DataProvider
  static Object[][] onStoredOrder() {
    return new Object[][] {
      {"SELECT k FROM l EXCEPT SELECT k FROM r WHERE v < 3", "SORTED_EXCEPT [k]"},
      {"SELECT v, k FROM hybrid INTERSECT SELECT v, k FROM lr", "SORTED_INTERSECT [k, v]"},
      {
        "SELECT v, k FROM l UNION SELECT v, k FROM r UNION SELECT v, k FROM pl", "SORTED_UNION(ALL)"
      },
      {
        "SELECT k, y FROM l INTERSECT SELECT k, y FROM lr EXCEPT SELECT k, y FROM l WHERE v = 1",
        "SORTED_EXCEPT"
      },
      {"SELECT k FROM l INTERSECT SELECT t FROM rt", "SORTED_INTERSECT"},
      {
        "SELECT k, COUNT(*) FROM l GROUP BY k EXCEPT SELECT k, COUNT(*) FROM r GROUP BY k",
        "SORTED_AGGREGATE"
      },
      {
        "SELECT k, SUM(v) FROM (SELECT k, v FROM l UNION ALL SELECT k, v FROM r) GROUP BY k",
        "SORTED_AGGREGATE(PARTIAL)"
      },
      {
        hinted(
            "SELECT a.k, b.id FROM (SELECT k FROM l EXCEPT SELECT k FROM r WHERE v < 5) a JOIN r b ON a.k = b.k"),
        "SORTED_MERGE_JOIN"
      },
    };
  }

  @Test(dataProvider = "onStoredOrder")
  public void autoMergesWithNoSort(String sql, String planned) throws Exception {
    assertPlan(AUTO + sql, planned, "!SPILLING_SORT");
    assertStreamed(SortedMeter.SORTED_SET_OPERATIONS_MERGED, AUTO, sql);
  }

  @Test
  public void onMergesWithoutAStoredOrderWhatAutoFindsTooSmall() throws Exception {
    engine.catalog.leastRowsClaimed = 0;
    for (String sql :
        List.of(
            "SELECT v, s FROM l EXCEPT SELECT v, s FROM r",
            "SELECT k FROM l INTERSECT SELECT v FROM r",
            "SELECT k FROM l EXCEPT SELECT 3",
            "SELECT id FROM l UNION ALL SELECT id FROM r ORDER BY id LIMIT 9")) {
      assertPlan(AUTO + sql, "!INPUTS");
      assertStreamed(SortedMeter.SORTED_SET_OPERATIONS_MERGED, ON, sql);
    }
  }

  @Test
  public void randomOperationsAreRight() {
    Seeds.forEach(80, this::checkRandomOperation);
  }

  @DataProvider
  static Object[] pages() {
    return new Object[] {
      "SELECT k, v FROM big UNION ALL SELECT k, v FROM big WHERE v = 3 ORDER BY k DESC LIMIT 20 OFFSET 5",
      "SELECT k FROM big EXCEPT SELECT k FROM big WHERE v > 0 ORDER BY k LIMIT 5",
      "SELECT k FROM big UNION SELECT k FROM big WHERE v > 0 ORDER BY k LIMIT 5",
    };
  }

  @Test(dataProvider = "pages")
  public void aLimitStopsTheScans(String sql) throws Exception {
    List<List<Object>> expected = engine.query("SET numGroupsLimit = 1000000; " + sql).rows();
    assertEquals(engine.query(AUTO + sql).rows(), expected);
    long sent = engine.sent(MailboxSendOperator.StatKey.EMITTED_ROWS);
    assertTrue(sent < TestData.BIG_ROWS / 2, sent + " rows were sent");
  }

  @Test
  public void statisticsFollowThePlan() throws Exception {
    TestEngine.Result result = engine.query(AUTO + "SELECT k FROM l EXCEPT ALL SELECT k FROM r");
    JsonNode minus = result.stageStats().at("/children/0/children/0");
    assertEquals(minus.get("type").asText(), "MINUS");
    assertEquals(minus.get("emittedRows").asInt(), result.rows().size());
    assertEquals(minus.at("/children/1/emittedRows").asInt(), 120);
    assertTrue(
        engine
            .explainAskingServers(AUTO + "SELECT k FROM l EXCEPT SELECT k FROM r")
            .contains("Streaming"));
  }

  private void checkRandomOperation(Random random) throws Exception {
    String columns = oneOf(random, "k", "k", "k, v", "v, k", "s", "k, m", "t, y", "d, k, ts");
    Supplier<String> input =
        () ->
            "SELECT %s FROM %s%s"
                .formatted(
                    columns,
                    oneOf(random, "l", "r", "lr", "hybrid", "pl", "rt"),
                    oneOf(random, "", " WHERE v < 4", " WHERE k > 30"));
    String sql = input.get();
    for (int more = 1 + random.nextInt(3); more > 0; more--) {
      String operator = oneOf(random, "UNION", "INTERSECT", "EXCEPT") + oneOf(random, "", " ALL");
      sql = "(%s) %s (%s)".formatted(sql, operator, input.get());
    }
    String order =
        " ORDER BY %s LIMIT %d"
            .formatted(
                columns.replace("k", "k" + oneOf(random, "", " DESC", " NULLS FIRST")),
                oneOf(random, 1, 15));
    String ordered = sql + oneOf(random, "", order);
    String options =
        oneOf(random, ON, AUTO)
            + oneOf(random, "", TINY_BLOCKS, TINY_BLOCKS + "SET sortedMemoryBytes = 0; ");
    List<List<Object>> rows = engine.query(options + ordered).rows();
    Answers.assertSameInAnyOrder(rows, engine.query(ordered).rows(), options + ordered);
    // The broker gives decimals and timestamps as text.
    if (!sql.matches(".*((INTERSECT|EXCEPT) ALL|, m |, ts ).*")) {
      Answers.assertSameInAnyOrder(rows, engine.oracle.query(ordered), options + ordered);
    }
  }
}

package io.pinotsorted.multistage;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.pinot.query.runtime.operator.MailboxSendOperator;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Windows through the exchange, against H2 and against Pinot's own plan. */
public class WindowsTest extends EngineTestBase {
  private static final String CONSECUTIVE = "SORTED_WINDOW(CONSECUTIVE)";
  private static final String INTERLEAVED = "SORTED_WINDOW(INTERLEAVED)";
  private static final String LATEST =
      "SELECT id FROM (SELECT id, %s OVER (%s) n FROM %s) WHERE %s";

  @DataProvider
  static Object[][] onStoredOrder() {
    return new Object[][] {
      {"SELECT id, COUNT(*) OVER (PARTITION BY k) FROM l", CONSECUTIVE + " partition=[k]"},
      {
        "SELECT id, LAG(s, 2, 'none') OVER (PARTITION BY v, k ORDER BY id) FROM lr",
        "partition=[k, v] order=[id]"
      },
      {"SELECT id, SUM(v) OVER (ORDER BY k DESC) FROM hybrid", CONSECUTIVE + " order=[k DESC]"},
      {"SELECT id, LEAD(id) OVER (PARTITION BY v ORDER BY t, id) FROM rt", INTERLEAVED},
      {
        "SELECT id, RANK() OVER (PARTITION BY v ORDER BY t), MAX(d) OVER (ORDER BY t) FROM rt",
        INTERLEAVED
      },
      {
        "SELECT id, RANK() OVER (PARTITION BY k ORDER BY v), MIN(v) OVER (PARTITION BY k ORDER BY t DESC) FROM l",
        CONSECUTIVE
      },
      {
        "SELECT k, CAST(SUM(SUM(v)) OVER (ORDER BY k) AS BIGINT) FROM l GROUP BY k",
        "SORTED_AGGREGATE(SCAN)"
      },
      {
        "SELECT k, MAX(n) FROM (SELECT k, RANK() OVER (PARTITION BY k ORDER BY v) n FROM l) GROUP BY k",
        "SORTED_AGGREGATE(PARTIAL)"
      },
      {
        "SELECT id, COUNT(*) OVER (PARTITION BY k) FROM (SELECT k, id FROM l UNION ALL SELECT k, id FROM r)",
        "SORTED_UNION(ALL)"
      },
      {
        hinted(
            "SELECT a.id, b.id, RANK() OVER (PARTITION BY a.k ORDER BY b.v) FROM l a JOIN r b ON a.k = b.k"),
        "SORTED_MERGE_JOIN"
      },
      {
        hinted(
            "SELECT a.id, a.n FROM (SELECT k, id, RANK() OVER (PARTITION BY k ORDER BY v) n FROM l) a JOIN r b ON a.k = b.k WHERE b.v = 1"),
        "SORTED_MERGE_JOIN"
      },
      {
        "SELECT id, SUM(v) OVER (PARTITION BY k) FROM pl /*+ tableOptions(partition_function='modulo', partition_key='k', partition_size='2') */",
        CONSECUTIVE
      },
      {
        LATEST.formatted("ROW_NUMBER()", "PARTITION BY k ORDER BY id DESC", "lr", "n = 1"),
        "ROW_NUMBER <= 1"
      },
      {
        LATEST.formatted("ROW_NUMBER()", "PARTITION BY v, k ORDER BY id", "lr", "n < 2 AND id > 5"),
        "ROW_NUMBER <= 1"
      },
      {
        LATEST.formatted("ROW_NUMBER()", "ORDER BY k, id", "lr", "n BETWEEN 3 AND 7"),
        "ROW_NUMBER <= 7"
      },
      {
        LATEST.formatted("RANK()", "PARTITION BY v ORDER BY t DESC", "rt", "3 >= n"),
        "INTERLEAVED, RANK <= 3"
      },
      {
        LATEST.formatted("DENSE_RANK()", "PARTITION BY k ORDER BY v", "lr", "n IN (1, 3)"),
        "DENSE_RANK <= 3"
      },
      {LATEST.formatted("RANK()", "PARTITION BY k ORDER BY v", "lr", "n < 2 OR id < 30"), "!<="},
      {
        "SELECT id, m FROM (SELECT id, RANK() OVER w n, LEAD(v) OVER w m FROM lr WINDOW w AS (PARTITION BY k ORDER BY id)) WHERE n = 1",
        CONSECUTIVE
      },
      {
        """
        SELECT k, visit, COUNT(*), MIN(t) FROM (
          SELECT k, t, SUM(starts) OVER (PARTITION BY k ORDER BY t, id ROWS UNBOUNDED PRECEDING) visit FROM (
            SELECT k, t, id, CASE WHEN t - LAG(t) OVER (PARTITION BY k ORDER BY t, id) <= 10 THEN 0 ELSE 1 END starts FROM lr))
        GROUP BY k, visit""",
        "SORTED_AGGREGATE(PARTIAL)"
      },
    };
  }

  @Test(dataProvider = "onStoredOrder")
  public void autoStreamsWithNoSort(String sql, String planned) throws Exception {
    assertPlan(AUTO + sql, "SORTED_WINDOW", planned, "!SPILLING_SORT", "!] WINDOW");
    assertStreamed(SortedMeter.SORTED_WINDOWS_STREAMED, AUTO, sql);
  }

  @DataProvider
  static Object[] onNoStoredOrder() {
    return new Object[] {
      "SELECT id, SUM(v) OVER () FROM l",
      "SELECT COUNT(*) OVER () FROM l",
      "SELECT id, NTILE(3) OVER (PARTITION BY s ORDER BY id) FROM l",
      "SELECT id, COUNT(*) OVER (PARTITION BY v ORDER BY t RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) FROM rt",
      "SELECT a.id, RANK() OVER (PARTITION BY a.v ORDER BY b.id) FROM l a JOIN r b ON a.k = b.k",
    };
  }

  @Test(dataProvider = "onNoStoredOrder")
  public void onStreamsWithoutAStoredOrderWhatAutoFindsTooSmall(String sql) throws Exception {
    engine.catalog.leastRowsClaimed = 0;
    assertPlan(AUTO + sql, "!SORTED_WINDOW");
    assertStreamed(SortedMeter.SORTED_WINDOWS_STREAMED, ON, sql);
  }

  @Test
  public void randomWindowsAreRight() {
    Seeds.forEach(150, this::checkRandomWindow);
  }

  @DataProvider
  static Object[] pages() {
    String sliding = "SUM(v) OVER (ORDER BY k ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING)";
    return new Object[] {
      "SELECT k, %s FROM big ORDER BY k LIMIT 5".formatted(sliding),
      "SELECT k, %s FROM big ORDER BY k DESC LIMIT 5 OFFSET 3".formatted(sliding),
      "SELECT k, SUM(v) OVER (ORDER BY k) FROM big ORDER BY k LIMIT 5",
      "SELECT k, LAG(k) OVER (PARTITION BY v ORDER BY k) FROM big ORDER BY k DESC LIMIT 5",
      "SELECT k, RANK() OVER (PARTITION BY k ORDER BY v) n FROM big ORDER BY k DESC, n LIMIT 5",
      "SELECT k FROM (SELECT k, RANK() OVER (ORDER BY k) n FROM big) WHERE n <= 5 ORDER BY k LIMIT 9",
    };
  }

  @Test(dataProvider = "pages")
  public void aLimitStopsTheScans(String sql) throws Exception {
    List<List<Object>> expected = engine.query(sql).rows();
    assertEquals(engine.query(AUTO + sql).rows(), expected);
    long sent = engine.sent(MailboxSendOperator.StatKey.EMITTED_ROWS);
    assertTrue(sent < TestData.BIG_ROWS / 2, sent + " rows were sent");
  }

  @Test
  public void whereTheDefinitionAndPinotDifferItFollowsTheDefinition() throws Exception {
    for (String sql :
        List.of(
            "SELECT t, MAX(t) OVER (ORDER BY t) FROM ends",
            "SELECT id, MIN(s) OVER (PARTITION BY k) FROM l",
            "SELECT id, LEAD(s, 1, 'none') OVER (PARTITION BY k ORDER BY id) FROM l",
            "SELECT id, COUNT(*) OVER (ORDER BY k, id ROWS BETWEEN 2 FOLLOWING AND 3 FOLLOWING) FROM l")) {
      assertStreamed(SortedMeter.SORTED_WINDOWS_STREAMED, AUTO, sql);
    }
  }

  @DataProvider
  static Object[] comparedWithPinot() {
    return new Object[] {
      "SELECT id, BOOL_AND(v > 1) OVER w, BOOL_OR(v > 8) OVER w, AVG(v) OVER w FROM lr WINDOW w AS (PARTITION BY k ORDER BY id ROWS 2 PRECEDING)",
      "SELECT id, CAST(SUM(m) OVER w AS DOUBLE), CAST(MAX(m) OVER w AS DOUBLE), MIN(ts) OVER w, MAX(f) OVER w, SUM(2) OVER w FROM lr WINDOW w AS (PARTITION BY k ORDER BY m)",
      "SELECT id, LAG(ts) OVER w, LAG(y, 0) OVER w, LAG(d, 2, 5) OVER w, FIRST_VALUE('x') OVER w FROM lr WINDOW w AS (PARTITION BY k ORDER BY id)",
      "SELECT k, LAG(tags) OVER (ORDER BY k) IS NULL FROM tagged",
    };
  }

  @Test(dataProvider = "comparedWithPinot")
  public void typesAreThoseOfPinotsPlan(String sql) throws Exception {
    assertPlan(AUTO + sql, "SORTED_WINDOW", "!] WINDOW");
    Answers.assertSameInAnyOrder(
        engine.query(AUTO + TINY_BLOCKS + sql).rows(), engine.query(sql).rows());
  }

  @Test
  public void aDecimalPartitionKeyIsLeftToPinot() throws Exception {
    assertPlan(
        ON + "SELECT COUNT(*) OVER (PARTITION BY k, m) FROM l", "!SORTED_WINDOW", "] WINDOW");
  }

  @Test
  public void theRowCapBoundsRowsHeld() throws Exception {
    String capped = AUTO + "SET maxRowsInWindow = 20; SET sortedSpill = false; " + TINY_BLOCKS;
    String sql =
        "SELECT COUNT(*) OVER (ORDER BY k, id ROWS BETWEEN 50 PRECEDING AND %s FOLLOWING) FROM l";
    assertEquals(engine.query(capped + sql.formatted(5)).rows().size(), 120);
    assertFails(() -> engine.query(capped + sql.formatted("UNBOUNDED")), "SORTED_WINDOW_ROW_LIMIT");
  }

  private void checkRandomWindow(Random random) throws Exception {
    String table = oneOf(random, "l", "lr", "hybrid", "rt", "pl");
    List<String> calls =
        Stream.generate(() -> randomCall(random)).limit(1 + random.nextInt(3)).toList();
    String first = oneOf(random, "k", "t", "s") + oneOf(random, "", " DESC", " NULLS FIRST");
    String sql =
        "SELECT k, t, s, id, %s FROM %s%s"
            .formatted(String.join(", ", calls), table, oneOf(random, "", " WHERE v < 7"));
    String ordered =
        sql + oneOf(random, "", " ORDER BY %s, id LIMIT %d".formatted(first, oneOf(random, 1, 20)));
    String options =
        Seeds.pick(random, CONDITIONS)
            + "SET stageParallelism = %d; ".formatted(oneOf(random, 1, 2));
    List<List<Object>> rows = engine.query(oneOf(random, ON, AUTO) + options + ordered).rows();
    for (List<List<Object>> expected :
        List.of(engine.oracle.query(ordered), engine.query(ordered).rows())) {
      if (ordered.equals(sql)) {
        Answers.assertSameInAnyOrder(rows, expected, options + sql);
      } else {
        assertEquals(rows, expected, options + ordered);
      }
    }
  }

  /** A function of single rows gets an order with no ties. */
  private static String randomCall(Random random) {
    String keys =
        oneOf(
                random,
                "",
                "PARTITION BY k ",
                "PARTITION BY k ",
                "PARTITION BY v ",
                "PARTITION BY s, k ")
            + "ORDER BY "
            + oneOf(random, "k", "t", "t", "d")
            + oneOf(random, "", "", " DESC", " NULLS FIRST");
    String aggregate = oneOf(random, "SUM(v)", "COUNT(s)", "MIN(d)", "MAX(t)", "SUM(id)");
    String value =
        oneOf(random, "FIRST_VALUE(s)", "LAST_VALUE(v)") + oneOf(random, "", " IGNORE NULLS");
    String start = oneOf(random, "UNBOUNDED PRECEDING", "CURRENT ROW");
    String end = oneOf(random, "CURRENT ROW", "CURRENT ROW", "UNBOUNDED FOLLOWING");
    String rows =
        oneOf(
            random,
            start + " AND " + end,
            "3 PRECEDING AND " + end,
            start + " AND 2 FOLLOWING",
            "4 PRECEDING AND 2 PRECEDING");
    return oneOf(
        random,
        "%s OVER (%s)".formatted(oneOf(random, "RANK()", "DENSE_RANK()", aggregate), keys),
        "%s OVER (%s RANGE BETWEEN %s AND %s)".formatted(aggregate, keys, start, end),
        "%s OVER (%s, id RANGE BETWEEN %s AND %s)".formatted(value, keys, start, end),
        "%s OVER (%s, id ROWS BETWEEN %s)".formatted(oneOf(random, aggregate, value), keys, rows),
        "%s OVER (%s, id ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING)"
            .formatted(oneOf(random, "MAX(v)", value), keys),
        "%s OVER (%s, id)"
            .formatted(
                oneOf(random, "ROW_NUMBER()", "NTILE(4)", "LAG(s)", "LAG(v, 3, -1)", "LEAD(t, 2)"),
                keys));
  }
}

package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.oracle.Answers.parse;
import static io.pinotsorted.testkit.oracle.Answers.row;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.it.table.Table;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Small inputs that are known to break merges, at three block sizes, on one server and on two. */
public class KnownCasesIT extends ClusterTest {
  /** Each input is the rows with its name in the column {@code side}; a slash parts segments. */
  private static final String[][] INPUTS = {
    {"null_l", "null,0 / 7,0"},
    {"null_r", "null,0 -2147483648,0 / 7,0"},
    {"residual_l", "4,10 / 5,10"},
    {"residual_r", "5,11 / 4,9"},
    {"state_l", "1,9 1,0 / 1,9"},
    {"state_r", "1,1 / 1,2"},
    {"cast", "2,0 / 10,0"},
    {"one", "1,0 / "},
    {"outside", "1,null 3,30 / 2,null"},
    {"nulls", "null,0 5,0 / 1,0 9,0"},
    {"overflow", "10,0 20,0 / 30,0 40,0"},
    {"tie", "1,0 2,9 / 2,1 3,0"},
    {"t", "null,1 10,3 20,5 / null,2 10,4 20,null 70,7"},
    {"u", "null,0 0,0 / 10,0"},
  };

  private static final long WIDE = 9_007_199_254_740_992L;
  private static final int HOT_ROWS = 5_000;

  private Oracle oracle;

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    oracle = new Oracle();
    for (int servers = 1; servers <= 2; servers++) {
      Table known = known("known" + servers, servers);
      Table hot = LargeTables.keyAndValue("hot" + servers);
      hot.segment(0, HOT_ROWS / 2, i -> new Object[] {1, i});
      hot.segment(servers - 1, HOT_ROWS / 2, i -> new Object[] {1, i});
      load(known, hot);
      KeyTables.copy(known, oracle);
    }
  }

  private static Table known(String name, int servers) {
    Table table = new Table(name).column("k", DataType.INT).column("v", DataType.INT);
    table.column("side", DataType.STRING).column("wide", DataType.LONG);
    table.column("text", DataType.STRING);
    table.column(new DimensionFieldSpec("steps", DataType.INT, false));
    for (int segment = 0; segment < 2; segment++) {
      List<Object[]> rows = new ArrayList<>();
      for (String[] input : INPUTS) {
        for (Object[] row : TestTable.numbers(input[1].split("/")[segment])) {
          Object[] steps = {segment + 1, 4, 5};
          rows.add(new Object[] {row[0], row[1], input[0], WIDE + segment, "" + row[0], steps});
        }
      }
      // Sorted as stored, where null is the least integer.
      rows.sort(Comparator.comparing(row -> (Long) row[0], Comparator.nullsFirst(Long::compare)));
      table.segment(segment % servers, rows);
    }
    return table;
  }

  @DataProvider
  public Object[][] layouts() {
    return IntStream.of(1, 2, 10_000)
        .boxed()
        .flatMap(
            size ->
                IntStream.of(1, 2).mapToObj(servers -> new Object[] {new Layout(size, servers)}))
        .toArray(Object[][]::new);
  }

  /** A block size, and how many servers hold the table. */
  public record Layout(int rowsInBlock, int servers) {
    String options() {
      return NULLS + blockSize(rowsInBlock);
    }

    /** Turns {@code {name}} into the input of that name. */
    String expand(String sql) {
      return sql.replaceAll("\\{(\\w+)}", "(SELECT * FROM known" + servers + " WHERE side = '$1')");
    }
  }

  @Test(dataProvider = "layouts")
  public void nullKeysMatchNothingNotEvenTheirPlaceholder(Layout layout) throws Exception {
    assertJoin(layout, "l.k, r.k FROM {null_l} l JOIN {null_r} r ON l.k = r.k", "7,7");
    assertJoin(
        layout, "l.k, r.k FROM {null_l} l LEFT JOIN {null_r} r ON l.k = r.k", "7,7 null,null");
  }

  @Test(dataProvider = "layouts")
  public void aRowWhoseMatchesAllFailTheResidualIsPadded(Layout layout) throws Exception {
    assertJoin(
        layout,
        "l.k, r.v FROM {residual_l} l LEFT JOIN {residual_r} r ON l.k = r.k AND l.v < r.v",
        "4,null 5,11");
  }

  @Test(dataProvider = "layouts")
  public void matchStateSurvivesBlockBoundaries(Layout layout) throws Exception {
    assertJoin(
        layout,
        "l.v, r.v FROM {state_l} l LEFT JOIN {state_r} r ON l.k = r.k AND l.v < r.v",
        "9,null 9,null 0,1 0,2");
  }

  @Test(dataProvider = "layouts")
  public void integersTooWideForADoubleStayDistinct(Layout layout) throws Exception {
    assertJoin(
        layout,
        "l.wide FROM {cast} l JOIN {residual_r} r ON l.wide = r.wide AND r.k = 4",
        Long.toString(WIDE + 1));
  }

  @Test(dataProvider = "layouts")
  public void aCastThatChangesTheOrderIsSortedAgain(Layout layout) throws Exception {
    assertJoin(layout, "l.k FROM {cast} l JOIN {cast} r ON CAST(l.k AS VARCHAR) = r.text", "2 10");
  }

  @Test(dataProvider = "layouts")
  public void anAntiJoinKeepsWhatMatchesNothing(Layout layout) throws Exception {
    assertJoin(
        layout,
        "l.k FROM {outside} l WHERE NOT EXISTS (SELECT 1 FROM {tie} r WHERE r.k = l.k AND r.v = 0)",
        "2");
  }

  @Test(dataProvider = "layouts")
  public void aSkipDoesNotReachAPaddedSide(Layout layout) throws Exception {
    assertJoin(
        layout,
        "t.v FROM {t} t LEFT JOIN {u} u ON t.k = u.k JOIN {u} w ON COALESCE(u.k, 0) = w.k WHERE w.k = 0",
        "1 2 5 null 7");
  }

  @Test(dataProvider = "layouts")
  public void aSkipDoesNotPassAWindow(Layout layout) throws Exception {
    String join =
        "l.n FROM (SELECT k, ROW_NUMBER() OVER (ORDER BY k) AS n FROM {t} s) l JOIN {t} r ON l.k = r.k AND r.v = 7";
    assertJoin(layout, join, "5");
    assertEquals(
        mergedJoin(ON + layout.options() + "SELECT " + SORTED + layout.expand(join)), parse("5"));
  }

  @Test(dataProvider = "layouts")
  public void aSkipDoesNotLoseAnOldQuote(Layout layout) throws IOException {
    LargeTables.load();
    String quotes = "(SELECT k, CASE WHEN k = 1 THEN 7 ELSE 8 END AS symbol FROM parity)";
    String trade = "(SELECT k + 1000000 AS k, v AS symbol FROM {t} s WHERE v = 7)";
    String sql =
        " q.k FROM %s t ASOF JOIN %s q MATCH_CONDITION(t.k >= q.k) ON t.symbol = q.symbol"
            .formatted(trade, quotes);
    assertEquals(
        mergedJoin(NULLS + "SELECT " + sortedWith("merge_order='time'") + layout.expand(sql)),
        parse("1"));
  }

  @Test(dataProvider = "layouts")
  public void decimalsEqualInOrderButNotInScaleMatchAsInTheHashJoin(Layout layout)
      throws IOException {
    String decimal = "(SELECT CAST(CONCAT(text, '%s') AS DECIMAL) AS d FROM {cast} s)";
    for (String zeros : List.of(".0", ".00")) {
      String join =
          layout.expand(
              "COUNT(*) FROM %s l JOIN %s r ON l.d = r.d"
                  .formatted(decimal.formatted(".0"), decimal.formatted(zeros)));
      assertEquals(
          mergedJoin(layout.options() + "SELECT " + SORTED + join), rows(NULLS + "SELECT " + join));
    }
  }

  @Test(dataProvider = "layouts")
  public void computedNanAndNegativeZeroMatchAsInTheHashJoin(Layout layout) throws IOException {
    String keys = "(SELECT k, (k - 2) * 0.0e0 * SQRT(2.5e0 - k) AS x FROM {tie} s)";
    String join = layout.expand("l.k, r.k FROM " + keys + " l JOIN " + keys + " r ON l.x = r.x");
    Answers.assertSameInAnyOrder(
        mergedJoin(layout.options() + "SELECT " + SORTED + join),
        rows(NULLS + "SELECT " + join),
        join);
  }

  @Test(dataProvider = "layouts")
  public void unnestedRowsJoinOnTheirElementAndOnTheirKey(Layout layout) throws IOException {
    String unnested = "(SELECT s.k, u.step FROM {outside} s CROSS JOIN UNNEST(s.steps) AS u(step))";
    String select = layout.options() + "SELECT " + SORTED + " l.k, l.step FROM " + unnested;
    Answers.assertSameInAnyOrder(
        mergedJoin(layout.expand(select + " l JOIN {residual_l} r ON l.step = r.k")),
        parse("1,4 1,5 2,4 2,5 3,4 3,5"),
        "on the element");
    Answers.assertSameInAnyOrder(
        mergedJoin(layout.expand(select + " l JOIN {cast} r ON l.k = r.k")),
        parse("2,2 2,4 2,5"),
        "on the key");
  }

  @Test(dataProvider = "layouts")
  public void aHotKeyMayExceedMaxRowsInJoinOnEitherSide(Layout layout) throws IOException {
    String hot = "hot" + layout.servers();
    String select = layout.options() + "SET maxRowsInJoin = 2000; SELECT " + SORTED + " COUNT(*)";
    for (String from : List.of(hot + " l JOIN {one} r", "{one} l JOIN " + hot + " r")) {
      String sql = layout.expand(select + " FROM " + from + " ON l.k = r.k");
      assertEquals(mergedJoin(sql), List.of(row(HOT_ROWS)), sql);
    }
  }

  @Test(dataProvider = "layouts")
  public void nullsAreOrderedAsAsked(Layout layout) throws Exception {
    assertOrder(layout, "k, v FROM {outside} t ORDER BY k LIMIT 3", "1,null 2,null 3,30");
    assertOrder(layout, "k FROM {nulls} t ORDER BY k", "1 5 9 null");
    assertOrder(layout, "k FROM {nulls} t ORDER BY k DESC LIMIT 1", "null");
    assertOrder(layout, "k FROM {nulls} t ORDER BY k NULLS FIRST LIMIT 1", "null");
  }

  @Test(dataProvider = "layouts")
  public void limitPlusOffsetDoesNotOverflow(Layout layout) throws Exception {
    assertOrder(layout, "k FROM {overflow} t ORDER BY k LIMIT 2147483647 OFFSET 1", "20 30 40");
  }

  @Test(dataProvider = "layouts")
  public void aTieOnTheLeadingKeyHidesNoSmallerRow(Layout layout) throws Exception {
    assertOrder(layout, "k, v FROM {tie} t ORDER BY k, v LIMIT 2", "1,0 2,1");
  }

  @Test(dataProvider = "layouts")
  public void theDefaultFrameTakesPeers(Layout layout) throws Exception {
    assertWindow(layout, "SUM(v) OVER (ORDER BY k NULLS LAST) FROM {t} t", "7 7 12 12 19 22 22");
  }

  @Test(dataProvider = "layouts")
  public void lagStaysInItsPartition(Layout layout) throws Exception {
    String lag = "LAG(v) OVER (PARTITION BY COALESCE(MOD(v, 2), 0) ORDER BY k NULLS LAST)";
    assertWindow(layout, "v, " + lag + " FROM {t} t", "3,null 5,3 7,5 1,7 4,null null,4 2,null");
  }

  @Test(dataProvider = "layouts")
  public void nullsMatchInSetOperations(Layout layout) throws Exception {
    assertSet(layout, "INTERSECT", "null 10");
    assertSet(layout, "EXCEPT", "20 70");
  }

  @Test(dataProvider = "layouts")
  public void setOperationsWithAllCountDuplicates(Layout layout) throws Exception {
    assertSet(layout, "INTERSECT ALL", "null 10");
    assertSet(layout, "EXCEPT ALL", "null 10 20 20 70");
  }

  @Test(dataProvider = "layouts")
  public void aLimitDoesNotPassDistinct(Layout layout) throws IOException {
    String sql =
        "SELECT DISTINCT k FROM (SELECT k FROM {t} a UNION ALL SELECT k FROM {t} b)"
            + " WHERE k IS NOT NULL ORDER BY k LIMIT 3";
    assertEquals(streamedGroups(ON + layout.options() + layout.expand(sql)), parse("10 20 70"));
  }

  private void assertWindow(Layout layout, String afterSelect, String answer) throws Exception {
    String sql = "SELECT " + layout.expand(afterSelect);
    Answers.assertSameInAnyOrder(
        rowsShowing(ON + layout.options() + sql, "sortedWindowsStreamed", "SORTED_WINDOW"),
        parse(answer),
        sql);
  }

  private void assertSet(Layout layout, String operator, String answer) throws Exception {
    String sql = layout.expand("SELECT k FROM {t} t " + operator + " SELECT k FROM {u} u");
    Answers.assertSameInAnyOrder(
        rowsShowing(ON + layout.options() + sql, "sortedSetOperationsMerged", "INPUTS"),
        parse(answer),
        sql);
  }

  private void assertJoin(Layout layout, String afterSelect, String answer) throws Exception {
    String sql = layout.expand(afterSelect);
    Answers.assertSameInAnyOrder(oracle.query("SELECT " + sql), parse(answer), "H2: " + sql);
    Answers.assertSameInAnyOrder(
        mergedJoin(layout.options() + "SELECT " + SORTED + sql), parse(answer), sql);
  }

  private void assertOrder(Layout layout, String afterSelect, String answer) throws Exception {
    String sql = "SELECT " + layout.expand(afterSelect);
    assertEquals(oracle.query(sql), parse(answer), "H2: " + sql);
    assertEquals(mergedReceive(layout.options() + STREAMING + sql), parse(answer), sql);
  }
}

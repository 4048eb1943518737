package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.suite.RandomJoin.Input;
import io.pinotsorted.it.suite.RandomJoin.Select;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.oracle.Page;
import io.pinotsorted.testkit.random.RandomSegments;
import io.pinotsorted.testkit.random.RandomValues;
import io.pinotsorted.testkit.random.ValueRange;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Joins of a few rows to many, against H2. The tables fill many blocks, so that the large side is
 * still being read when it is told what to skip.
 */
public class SeekIT extends ClusterTest {
  private static final List<String> LAYOUTS =
      List.of("seek_disjoint", "seek_overlapping", "seek_raw", "seek_unsorted");
  private static final int SEGMENTS = 6;
  private static final int SEGMENT_ROWS = 1000;
  private static final int KEYS = 3000;
  private static final String COLUMNS =
      "a.id AS a_id, a.k AS a_k, a.v AS a_v, b.id AS b_id, b.k AS b_k, b.v AS b_v";

  private Oracle oracle;

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    oracle = new Oracle();
    for (String layout : LAYOUTS) {
      Table table = table(layout, Seeds.clusterRandom(layout, 0));
      load(table);
      KeyTables.copy(table, oracle);
    }
  }

  @AfterMethod
  public void dropDerivedTables() throws SQLException {
    oracle.dropDerived();
  }

  @DataProvider
  public Object[][] cases() {
    return Seeds.clusterCases(40);
  }

  @Test(dataProvider = "cases")
  public void equiJoins(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("seek equi", number);
    RandomJoin joins = new RandomJoin(random, oracle, "k");
    List<Input> sides = sides(random, joins);
    Select join = joins.join(joins.type(), sides.get(0), sides.get(1), true);
    if (random.nextBoolean()) {
      check(number, random, join, SORTED);
      return;
    }
    String order = " ORDER BY a_k" + oneOf(random, "", " DESC", " NULLS FIRST", " DESC NULLS LAST");
    Page page = new Page(1, 1, random.nextInt(5), random.nextInt(1, 60));
    String sql = options(random) + join.pinot(SORTED) + order + page.sql();
    Answers.assertPage(
        mergedJoin(sql),
        oracle.query("SELECT * FROM " + oracle.derive(join.h2()) + order),
        page,
        Seeds.clusterReplay(number) + sql);
  }

  @Test(dataProvider = "cases")
  public void intervalJoins(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("seek interval", number);
    List<Input> sides = sides(random, new RandomJoin(random, oracle, "k"));
    String on =
        oneOf(random, "", "a.j = b.j AND ")
            + "b.k BETWEEN a.k - %d AND a.k + %d"
                .formatted(random.nextInt(1, 9), random.nextInt(1, 9));
    check(
        number,
        random,
        RandomJoin.join(
            oneOf(random, "INNER", "LEFT", "RIGHT", "FULL"),
            COLUMNS,
            sides.get(0),
            sides.get(1),
            on),
        SORTED);
  }

  @Test(dataProvider = "cases")
  public void asofJoins(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("seek asof", number);
    List<Input> sides = sides(random, new RandomJoin(random, oracle, "k"));
    boolean byKey = random.nextBoolean();
    String key = byKey ? "k" : "j";
    String time = byKey ? "id" : "k";
    String operator = oneOf(random, "<", "<=", ">", ">=");
    boolean keepsLeft = random.nextBoolean();
    String match = "a.%s %s b.%s".formatted(time, operator, time);
    String pinot =
        "a.id, b.%s FROM %s a %s ASOF JOIN %s b MATCH_CONDITION(%s) ON a.%s = b.%s"
            .formatted(
                time,
                sides.get(0).pinot(),
                keepsLeft ? "LEFT" : "",
                sides.get(1).pinot(),
                match,
                key,
                key);
    String h2 =
        "SELECT * FROM (SELECT a.id, (SELECT %s(b.%s) FROM %s b WHERE %s AND a.%s IS NOT DISTINCT FROM b.%s) AS found FROM %s a) x"
            .formatted(
                operator.startsWith("<") ? "MIN" : "MAX",
                time,
                sides.get(1).h2(),
                match,
                key,
                key,
                sides.get(0).h2());
    check(
        number,
        random,
        new Select(pinot, h2 + (keepsLeft ? "" : " WHERE found IS NOT NULL")),
        sortedWith("merge_order='" + (byKey ? "key" : "time") + "'"));
  }

  @Test
  public void skippedRowsAreCounted() throws IOException {
    LargeTables.load();
    long before = meter("sortedRowsSkipped");
    String sql =
        "SELECT "
            + SORTED
            + " COUNT(*) FROM parity a JOIN (SELECT k FROM parity WHERE MOD(v, 50000) = 7) b ON a.k = b.k";
    assertEquals(mergedJoin(sql), Answers.parse("8"));
    assertNothingLeft();
    assertTrue(meter("sortedRowsSkipped") - before > LargeTables.ROWS * 3 / 4);
  }

  /**
   * Pinot's hash deals even keys to one of two workers, so with a step of 500 the other has none.
   */
  @Test
  public void workersMayWaitForASubqueryWhetherOrNotTheyGetItsKeys() throws IOException {
    LargeTables.load();
    for (long step : List.of(50_001L, 500L)) {
      long keys = (LargeTables.ROWS + step - 1) / step;
      String sql =
          AUTO
              + "SELECT COUNT(*), MAX(v) FROM (SELECT a.k, b.v FROM parity a JOIN parity b ON a.k = b.k)"
              + " WHERE k IN (SELECT k FROM parity GROUP BY k HAVING MOD(MAX(v), %d) = 0)"
                  .formatted(step);
      assertContains(implementationPlan(sql), "SORTED_MERGE_JOIN(SEMI)");
      assertEquals(
          Answers.byValue(rows(sql)), Answers.byValue(List.of(List.of(keys, (keys - 1) * step))));
      assertNothingLeft();
    }
  }

  private void check(int number, SplittableRandom random, Select join, String hint)
      throws IOException, SQLException {
    String sql = options(random) + join.pinot(hint);
    Answers.assertSameInAnyOrder(
        mergedJoin(sql), oracle.query(join.h2()), Seeds.clusterReplay(number) + sql);
  }

  private static String options(SplittableRandom random) {
    return NULLS
        + blockSize(oneOf(random, 30, 200, 10_000))
        + "SET stageParallelism = %d; ".formatted(oneOf(random, 1, 1, 3));
  }

  /**
   * A sparse side and a dense one, either way round. A skip must not pass what counts the dense
   * side's rows.
   */
  private List<Input> sides(SplittableRandom random, RandomJoin joins) throws SQLException {
    int from = random.nextInt(KEYS);
    String few =
        oneOf(
            random,
            "MOD(id, 397) = " + from % 397,
            "k BETWEEN %d AND %d".formatted(from, from + 6),
            "MOD(id, 1500) = 3 OR k = " + from);
    Input sparse = joins.over(whole(random), "SELECT * FROM %s s WHERE " + few);
    Input dense = whole(random);
    dense =
        switch (random.nextInt(7)) {
          case 0 -> joins.over(dense, "SELECT * FROM %s s ORDER BY k, id LIMIT 3000 OFFSET 100");
          case 1 ->
              joins.over(
                  dense,
                  "SELECT id, k, j, CAST(ROW_NUMBER() OVER (ORDER BY k, id) AS INT) AS v FROM %s s");
          case 2 -> joins.over(dense, "SELECT * FROM %s s WHERE v < 7");
          default -> dense;
        };
    return random.nextBoolean() ? List.of(sparse, dense) : List.of(dense, sparse);
  }

  private static Input whole(SplittableRandom random) {
    String table = pick(random, LAYOUTS);
    return new Input(table, table);
  }

  private static Table table(String layout, SplittableRandom random) {
    Table table = new Table(layout);
    Stream.of("id", "k", "j", "v").forEach(column -> table.column(column, DataType.INT));
    if (layout.endsWith("raw")) {
      table.raw("k");
    } else if (!layout.endsWith("unsorted")) {
      table.sortedOn("k");
    }
    RandomValues ids = RandomValues.inTurn(IntStream.iterate(0, id -> id + 1));
    int span = layout.endsWith("disjoint") ? KEYS / SEGMENTS : KEYS;
    for (int segment = 0; segment < SEGMENTS; segment++) {
      RandomValues keys =
          ValueRange.of(DataType.INT, segment * span % KEYS, span)
              .withNulls(segment < 2 ? 0.005 : 0);
      List<Object[]> rows =
          new ArrayList<>(
              RandomSegments.rows(
                  random,
                  SEGMENT_ROWS,
                  List.of(
                      ids,
                      keys,
                      ValueRange.of(DataType.INT, 0, 3).withNulls(0.1),
                      ValueRange.of(DataType.INT, 0, 10))));
      if (!layout.endsWith("unsorted")) {
        rows.sort(
            Comparator.comparing(row -> (Integer) row[1], Comparator.nullsFirst(Integer::compare)));
      }
      table.segment(segment % 2, rows);
    }
    return table;
  }
}

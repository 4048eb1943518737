package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;
import static org.testng.Assert.assertEquals;

import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.SplittableRandom;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Seeded random windows and set operations across JVMs, on every layout and key type, against H2.
 */
public class WindowsIT extends ClusterTest {
  private static final String WINDOWS_STREAMED = "sortedWindowsStreamed";
  private static final String SETS_MERGED = "sortedSetOperationsMerged";

  private Oracle oracle;

  @BeforeClass
  public void loadTables() throws IOException, SQLException {
    oracle = KeyTables.load();
    LargeTables.load();
  }

  @DataProvider
  public Object[][] cases() {
    return Seeds.clusterCases(48);
  }

  @Test(dataProvider = "cases")
  public void windows(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("windows", number);
    String key = KeyTables.KEY_COLUMNS.get(number % KeyTables.KEY_COLUMNS.size());
    String order = key + oneOf(random, "", " DESC", " NULLS FIRST");
    String keys =
        key.equals("k_decimal") || random.nextBoolean()
            ? oneOf(random, "", "PARTITION BY j ") + "ORDER BY " + order
            : "PARTITION BY " + key + " ORDER BY j";
    String call =
        oneOf(
            random,
            "RANK() OVER (%s)",
            "COUNT(v) OVER (%s)",
            "ROW_NUMBER() OVER (%s, id)",
            "LEAD(id, 2, -1) OVER (%s, id)",
            "MAX(id) OVER (%s, id ROWS BETWEEN 3 PRECEDING AND 1 FOLLOWING)");
    String select =
        "SELECT * FROM (SELECT id, %s, %s n FROM %s)%s"
            .formatted(
                key,
                call.formatted(keys),
                pick(random, KeyTables.ALL),
                oneOf(random, "", " WHERE n <= 2"));
    check(
        number,
        random,
        select + oneOf(random, "", " ORDER BY " + order + ", id LIMIT 9"),
        WINDOWS_STREAMED,
        "SORTED_WINDOW");
  }

  @Test(dataProvider = "cases")
  public void setOperations(int number) throws IOException, SQLException {
    SplittableRandom random = Seeds.clusterRandom("set operations", number);
    String columns =
        KeyTables.KEY_COLUMNS.get(number % KeyTables.KEY_COLUMNS.size()) + oneOf(random, "", ", j");
    String operator = oneOf(random, "INTERSECT", "EXCEPT", "UNION ALL");
    String select =
        "SELECT %s FROM %s %s SELECT %1$s FROM %s WHERE v < 4 ORDER BY %1$s%s"
            .formatted(
                columns,
                pick(random, KeyTables.ALL),
                operator,
                pick(random, KeyTables.ALL),
                oneOf(random, "", " DESC LIMIT 7"));
    check(number, random, select, SETS_MERGED, "SORTED_" + operator.split(" ")[0]);
  }

  /** Each server has every other key, so each sender feeds one worker alone. */
  @Test
  public void skewedPlacementDoesNotStallAWindowOrASetOperation() throws IOException {
    assertEquals(
        rowsShowing(
            AUTO + "SELECT k, COUNT(*) OVER (PARTITION BY k) FROM parity ORDER BY k DESC LIMIT 2",
            WINDOWS_STREAMED,
            "SORTED_WINDOW"),
        List.of(List.of(LargeTables.ROWS - 1, 1L), List.of(LargeTables.ROWS - 2, 1L)));
    assertEquals(
        rowsShowing(
            AUTO
                + "SELECT COUNT(*) FROM (SELECT k FROM parity EXCEPT SELECT k FROM parity WHERE v >= 7)",
            SETS_MERGED,
            "SORTED_EXCEPT"),
        List.of(List.of(7L)));
    assertNothingLeft();
  }

  private void check(
      int number, SplittableRandom random, String select, String meter, String planNode)
      throws IOException, SQLException {
    String sql = ON + NULLS + harmlessOptions(random) + select;
    Answers.assertSameInAnyOrder(
        rowsShowing(sql, meter, planNode), oracle.query(select), Seeds.clusterReplay(number) + sql);
  }
}

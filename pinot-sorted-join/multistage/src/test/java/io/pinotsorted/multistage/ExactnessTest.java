package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.error.Signature;
import io.pinotsorted.testkit.oracle.Answers;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What Pinot's own operators get wrong, and how long the rewrite takes over a large plan. */
public class ExactnessTest extends EngineTestBase {
  private static final String TOTALS = "SUM(x), MIN(x), MAX(x), SUM(m)";

  @DataProvider
  static Object[][] wrongInPinot() {
    return new Object[][] {
      {"SELECT " + TOTALS + " FROM digits WHERE k <> 2"},
      {"SELECT k, " + TOTALS + " FROM digits GROUP BY k"},
      {"SELECT MOD(k, 2), " + TOTALS + " FROM digits GROUP BY MOD(k, 2)"},
      {
        "SELECT /*+ aggOptions(is_skip_leaf_stage_group_by='true') */ k, "
            + TOTALS
            + " FROM digits GROUP BY k"
      },
      {
        "SELECT /*+ aggOptions(is_leaf_return_final_result='true') */ k, "
            + TOTALS
            + " FROM digits GROUP BY k"
      },
      {
        "SELECT SUM(a.x), SUM(b.m) FILTER (WHERE b.k = 1) FROM digits a JOIN digits b ON a.k = b.k WHERE a.k = 1"
      },
      {"SELECT k, SUM(x) OVER (PARTITION BY k), SUM(m) OVER (PARTITION BY k) FROM digits"},
      {"SELECT MAX(x) OVER (), MIN(x) OVER () FROM digits"},
      {"SELECT m, SUM(x) OVER (PARTITION BY m) FROM digits"},
      {"SELECT COUNT(v) OVER (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 3 FOLLOWING) FROM l"},
      {"SELECT a.id, b.id FROM l a RIGHT JOIN r b ON a.v > b.v + 8"},
      {
        "SELECT /*+ joinOptions(left_distribution_type='random', right_distribution_type='broadcast') */ a.id, b.id FROM l a RIGHT JOIN r b ON a.t = b.t"
      },
    };
  }

  @Test(dataProvider = "wrongInPinot")
  public void theSwitchGivesSqlsAnswer(String sql) throws Exception {
    List<List<Object>> expected = engine.oracle.query(sql);
    for (int claimed : List.of(0, TestCatalog.ROWS_CLAIMED)) {
      engine.catalog.leastRowsClaimed = claimed;
      for (String mode : List.of(AUTO, ON)) {
        Answers.assertSameInAnyOrder(
            decimalsAsNumbers(engine.query(mode + sql).rows(), expected), expected, mode + sql);
      }
    }
    List<List<Object>> pinots = decimalsAsNumbers(engine.query(sql).rows(), expected);
    assertThrows(AssertionError.class, () -> Answers.assertSameInAnyOrder(pinots, expected));
  }

  @Test
  public void aSumOfQuotientsStaysWhatPinotGives() throws Exception {
    for (String sql :
        List.of(
            "SELECT SUM(v / 8), AVG(v / 8 * id) FROM l",
            "SELECT k, SUM(t / 1024) FROM l GROUP BY k")) {

      for (String mode : List.of(AUTO, ON)) {
        Answers.assertSameInAnyOrder(
            engine.query(mode + sql).rows(), engine.query(sql).rows(), mode + sql);
      }
    }
  }

  @Test
  public void aSumThatOverflowsFailsByName() {
    for (String sql :
        List.of(
            "SELECT SUM(t) FROM ends",
            "SELECT t > 0, SUM(t) FROM ends GROUP BY t > 0",
            "SELECT SUM(b.t) FROM ends a JOIN ends b ON a.t < b.t",
            "SELECT SUM(t) OVER (ORDER BY t) FROM ends")) {
      String positive = sql.replace("FROM ends", "FROM (SELECT t FROM ends WHERE t > 0)");
      for (String mode : List.of(AUTO, ON)) {
        assertFails(() -> engine.query(mode + positive), "SORTED_SUM_OVERFLOW: ");
      }
    }
  }

  @Test
  public void aJoinWithNoKeyRunsPastPinotsCap() throws Exception {
    for (String sql :
        List.of(
            "SELECT a.id, b.id FROM l a LEFT JOIN r b ON a.v > b.v + 8 ORDER BY a.id + b.id",
            "SELECT a.id, b.id FROM l a RIGHT JOIN r b ON a.v > b.v + 8",
            "SELECT COUNT(*) FROM l a, r b",
            "SELECT id FROM l WHERE v NOT IN (SELECT v FROM r WHERE v < 3)")) {
      String capped = "SET maxRowsInJoin = 5; ";
      assertFails(() -> engine.query(capped + sql), "reached number of rows limit");
      assertMerged(ON + capped + sql, sql);
      assertMerged(ON + capped + "SET sortedExactPath = true; " + sql, sql);
    }
  }

  /** A flag from below an {@code IN} would never reach the broker. */
  @Test
  public void droppedGroupsAreAnErrorThatTheBrokerKnows() {
    // The planner takes the filter to leave a few rows, and it leaves all.
    engine.catalog.leastRowsClaimed = 0;
    String groups =
        "SELECT COUNT(*) FROM l WHERE id + 1 > 0 AND id + 2 > 0 AND id + 3 > 0 GROUP BY MOD(id, 50)";
    for (String sql : List.of(groups, "SELECT id FROM r WHERE id IN (" + groups + ")")) {
      String message =
          assertFails(() -> engine.query(AUTO + "SET numGroupsLimit = 9; " + sql)).getMessage();
      assertEquals(Signature.nameIn(message), Optional.of("SORTED_INCOMPLETE_RESULT"), message);
    }
  }

  @DataProvider
  static Object[][] largePlans() {
    String nested = "SELECT k, t, v, id, s, d, f, y, ts FROM l";
    List<String> keys = new ArrayList<>(List.of("k", "t", "v", "id", "s", "d", "f", "y", "ts"));
    for (; !keys.isEmpty(); keys.remove(0)) {
      Collections.reverse(keys);
      nested =
          "SELECT %s, COUNT(*) n FROM (%s) GROUP BY %1$s HAVING COUNT(*) > 0"
              .formatted(String.join(", ", keys), nested);
    }
    String windows = "SELECT v, id, t FROM l";
    for (int i = 0; i < 12; i++) {
      windows =
          "SELECT v, id, RANK() OVER (PARTITION BY v, id ORDER BY t) t FROM (" + windows + ")";
    }
    return new Object[][] {
      {many(40, " UNION ", "SELECT v, id FROM l WHERE t = %d")},
      {many(40, " EXCEPT ", "SELECT v, id FROM l WHERE t = %d")},
      {nested},
      {windows},
      {
        "SELECT COUNT(*) FROM l a " + many(16, " ", "JOIN l a%d ON a.id = a%<d.id AND a.v = a%<d.v")
      },
    };
  }

  /** Each would take years if every operator asked the one below about every order anew. */
  @Test(dataProvider = "largePlans")
  public void largePlansAreRewrittenWithinTheirDeadline(String sql) throws Exception {
    for (String mode : List.of(AUTO, ON)) {
      engine.explain(mode + sql);
      assertFalse(engine.report.lines().isEmpty());
    }
  }

  @Test
  public void planningStopsAtTheDeadline() {
    String sql = AUTO + "SET timeoutMs = 1; " + many(40, " UNION ", "SELECT v FROM l WHERE t = %d");

    assertTrue(
        ExceptionUtils.getStackTrace(assertFails(() -> engine.query(sql)))
            .contains("Timing out on: Planning which operators merge"));
  }

  private static String many(int count, String separator, String part) {
    return IntStream.range(0, count)
        .mapToObj(part::formatted)
        .collect(Collectors.joining(separator));
  }

  /** The engine gives a decimal as text, and H2 gives a sum of LONGs as a decimal. */
  private static List<List<Object>> decimalsAsNumbers(
      List<List<Object>> rows, List<List<Object>> like) {
    return rows.stream()
        .map(
            row ->
                Answers.row(
                    IntStream.range(0, row.size())
                        .mapToObj(
                            i ->
                                row.get(i) != null
                                        && like.stream()
                                            .anyMatch(it -> it.get(i) instanceof BigDecimal)
                                    ? new BigDecimal(row.get(i).toString())
                                    : row.get(i))
                        .toArray()))
        .toList();
  }
}

package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.suite.Ticks.Clock;
import io.pinotsorted.it.suite.Ticks.Input;
import io.pinotsorted.it.suite.Ticks.Row;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Seeded ASOF joins against their definition as plain loops, and against Pinot's operator. */
public class AsofJoinIT extends ClusterTest {
  private static final String BY_OPTION = "SET sortedAsofJoin = true; ";

  private Ticks ticks;

  @BeforeClass
  public void loadTables() throws IOException {
    ticks = Ticks.load();
  }

  @DataProvider
  public Object[][] cases() {
    return Seeds.clusterCases(60);
  }

  @Test(dataProvider = "cases")
  public void asof(int number) throws IOException {
    SplittableRandom random = Seeds.clusterRandom("asof", number);
    String time = Clock.values()[number % Clock.values().length].column();
    String operator = List.of(">=", ">", "<=", "<").get(number % 4);
    boolean outer = random.nextBoolean();
    boolean keyed = random.nextInt(3) > 0;
    boolean turnedRound = random.nextInt(3) == 0;
    boolean filtered = random.nextInt(4) == 0;
    Input left = ticks.input(random);
    Input right = ticks.input(random);
    String join =
        " a.id, b.id FROM %s a %sASOF JOIN %s b MATCH_CONDITION(%s) ON %s%s"
            .formatted(
                left.sql(),
                outer ? "LEFT " : "",
                right.sql(),
                IntervalJoinIT.comparison("a." + time, operator, "b." + time, turnedRound),
                keyed ? "a.s = b.s" : "true",
                filtered ? " WHERE MOD(a.id, 2) = 0" : "");

    Map<Object, List<Long>> allowed = new HashMap<>();
    for (Row a : left.rows()) {
      List<Long> nearest = nearest(a, right.rows(), operator, keyed);
      if ((outer || !nearest.isEmpty()) && (!filtered || a.id() % 2 == 0)) {
        allowed.put(a.id(), nearest.isEmpty() ? Collections.singletonList(null) : nearest);
      }
    }
    String select =
        oneOf(
            random,
            BY_OPTION + "SELECT",
            "SELECT " + SORTED,
            "SELECT " + (keyed ? sortedWith("merge_order='key'") : SORTED),
            "SELECT " + sortedWith("merge_order='time'"));
    String sql = NULLS + harmlessOptions(random) + select + join;
    assertOneOfEach(mergedJoin(sql), allowed, Seeds.clusterReplay(number) + sql);
    // Pinot's operator crashes on a condition that names the right side first.
    if (!turnedRound) {
      assertOneOfEach(rows(NULLS + "SELECT" + join), allowed, Seeds.clusterReplay(number) + join);
    }
  }

  @Test
  public void theChoiceAmongTiesDoesNotDependOnTheMergeOrder() throws IOException {
    for (String operator : List.of(">=", "<")) {
      String select =
          NULLS
              + "SELECT %s a.id, b.id FROM by_time a ASOF JOIN by_nothing b"
              + " MATCH_CONDITION(a.t_long %s b.t_long) ON a.s = b.s";
      Answers.assertSameInAnyOrder(
          mergedJoin(select.formatted(sortedWith("merge_order='key'"), operator)),
          mergedJoin(blockSize(1) + select.formatted(sortedWith("merge_order='time'"), operator)),
          operator);
    }
  }

  @Test
  public void theOrderFollowsTheTableUnlessTheHintSaysOtherwise() throws IOException {
    String select =
        "SELECT %s a.id, b.id FROM %s a ASOF JOIN %2$s b"
            + " MATCH_CONDITION(a.t_long >= b.t_long) ON a.s = b.s";
    assertContains(implementationPlan(select.formatted(SORTED, "by_time")), "merge_order=time");
    assertContains(implementationPlan(select.formatted(SORTED, "by_symbol")), "merge_order=key");
    assertContains(
        implementationPlan(select.formatted(sortedWith("merge_order='key'"), "by_time")),
        "merge_order=key");
  }

  /** The ids of the rows that tie for nearest. Null symbols match each other, as in Pinot. */
  private static List<Long> nearest(Row a, List<Row> right, String operator, boolean keyed) {
    int sign = operator.startsWith(">") ? 1 : -1;
    int least = operator.endsWith("=") ? 0 : 1;
    TreeMap<Integer, List<Long>> byGap = new TreeMap<>();
    for (Row b : right) {
      if (a.tick() != null
          && b.tick() != null
          && (!keyed || Objects.equals(a.symbol(), b.symbol()))) {
        byGap.computeIfAbsent(sign * (a.tick() - b.tick()), gap -> new ArrayList<>()).add(b.id());
      }
    }
    return byGap.tailMap(least).values().stream().findFirst().orElse(List.of());
  }

  private static void assertOneOfEach(
      List<List<Object>> rows, Map<Object, List<Long>> allowed, String context) {
    Answers.assertSameInAnyOrder(
        rows.stream().map(row -> row.subList(0, 1)).toList(),
        allowed.keySet().stream().map(List::of).toList(),
        context);
    for (List<Object> row : rows) {
      List<Long> partners = allowed.get(row.get(0));
      assertTrue(partners.contains(row.get(1)), context + "\n" + row + " is not with " + partners);
    }
  }
}

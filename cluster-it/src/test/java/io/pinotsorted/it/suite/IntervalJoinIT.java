package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;
import static io.pinotsorted.testkit.oracle.Answers.parse;
import static io.pinotsorted.testkit.oracle.Answers.row;

import io.pinotsorted.it.suite.Ticks.Clock;
import io.pinotsorted.it.suite.Ticks.Input;
import io.pinotsorted.it.suite.Ticks.Row;
import io.pinotsorted.it.table.Table;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiPredicate;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Seeded interval joins, however spelt, against their definition as plain loops. */
public class IntervalJoinIT extends ClusterTest {
  private Ticks ticks;

  /** {@code b}'s tick is from {@code low} to {@code high} ticks after {@code a}'s. */
  private record Window(int low, boolean lowOpen, int high, boolean highOpen) {
    static Window draw(SplittableRandom random) {
      int low = random.nextInt(-5, 4);
      // Some are empty, and some negative.
      int high = low + random.nextInt(-1, 7);
      return new Window(low, random.nextInt(3) == 0, high, random.nextInt(3) == 0);
    }

    boolean isHalfOpenPoint() {
      return low == high && (lowOpen || highOpen);
    }

    boolean holds(Row a, Row b) {
      if (a.tick() == null || b.tick() == null) {
        return false;
      }
      int gap = b.tick() - a.tick();
      return (lowOpen ? gap > low : gap >= low) && (highOpen ? gap < high : gap <= high);
    }

    String sql(Clock clock, SplittableRandom random) {
      if (!lowOpen && !highOpen && random.nextBoolean()) {
        String between = "%s BETWEEN %s AND %s";
        return random.nextBoolean()
            ? between.formatted(
                clock.shifted("b", 0), clock.shifted("a", low), clock.shifted("a", high))
            : between.formatted(
                clock.shifted("a", 0), clock.shifted("b", -high), clock.shifted("b", -low));
      }
      String lower = bound(clock, lowOpen ? ">" : ">=", low, random);
      String upper = bound(clock, highOpen ? "<" : "<=", high, random);
      return random.nextBoolean() ? lower + " AND " + upper : upper + " AND " + lower;
    }

    private static String bound(Clock clock, String operator, int gap, SplittableRandom random) {
      int onB = pick(random, List.of(0, 0, -gap, 1));
      return comparison(
          clock.shifted("b", onB), operator, clock.shifted("a", gap + onB), random.nextBoolean());
    }
  }

  static String comparison(String left, String operator, String right, boolean turnedRound) {
    return turnedRound
        ? right + " " + StringUtils.replaceChars(operator, "<>", "><") + " " + left
        : left + " " + operator + " " + right;
  }

  @BeforeClass
  public void loadTables() throws IOException {
    ticks = Ticks.load();
  }

  @DataProvider
  public Object[][] cases() {
    return Seeds.clusterCases(100);
  }

  @Test(dataProvider = "cases")
  public void interval(int number) throws IOException {
    SplittableRandom random = Seeds.clusterRandom("interval", number);
    Clock clock = Clock.values()[number % Clock.values().length];
    String type = List.of("INNER", "LEFT", "RIGHT", "FULL").get(number % 4);
    Input left = ticks.input(random);
    Input right = ticks.input(random);
    Window window = Window.draw(random);

    String on = window.sql(clock, random);
    BiPredicate<Row, Row> matches = window::holds;
    boolean keyed = random.nextBoolean();
    if (keyed) {
      on = "a.s = b.s AND " + on;
      matches = matches.and((a, b) -> a.symbol() != null && a.symbol().equals(b.symbol()));
    }
    if (random.nextInt(3) == 0) {
      on += " AND a.v <> b.v";
      matches = matches.and((a, b) -> a.v() != null && b.v() != null && !a.v().equals(b.v()));
    }
    String join =
        " a.id, b.id FROM %s a %s JOIN %s b ON %s".formatted(left.sql(), type, right.sql(), on);
    String hint =
        keyed
            ? oneOf(
                random, SORTED, sortedWith("merge_order='key'"), sortedWith("merge_order='time'"))
            : SORTED;
    String sql = NULLS + harmlessOptions(random) + "SELECT " + hint + join;

    List<List<Object>> expected = nestedLoops(type, left.rows(), right.rows(), matches);
    // The planner may see that x <= t < x is false, and leave no join to merge.
    boolean foldable = window.isHalfOpenPoint();
    Answers.assertSameInAnyOrder(
        foldable ? rows(sql) : mergedJoin(sql), expected, Seeds.clusterReplay(number) + sql);
    // With no equality key Pinot broadcasts, and its RIGHT and FULL joins then give extra rows.
    if ((keyed && !foldable) || type.equals("INNER") || type.equals("LEFT")) {
      String unhinted = NULLS + "SELECT" + join;
      Answers.assertSameInAnyOrder(
          rows(unhinted), expected, Seeds.clusterReplay(number) + unhinted);
    }
  }

  @Test
  public void boundsDoNotWrapAtTheEndsOfAType() throws IOException {
    Table ends = new Table("ends").column("n", DataType.INT);
    ends.column("i", DataType.INT).column("l", DataType.LONG);
    ends.segment(0, 2, n -> new Object[] {n, Integer.MIN_VALUE + 1 + n, Long.MIN_VALUE + 1 + n});
    ends.segment(
        1, 2, n -> new Object[] {n + 2, Integer.MAX_VALUE - 1 + n, Long.MAX_VALUE - 1 + n});
    load(ends);
    for (String column : List.of("i", "l")) {
      String sql =
          "SELECT %s a.n, b.n FROM ends a JOIN ends b ON b.%s BETWEEN a.%2$s - 5 AND a.%2$s + 5"
              .formatted(SORTED, column);
      Answers.assertSameInAnyOrder(mergedJoin(sql), parse("0,0 0,1 1,0 1,1 2,2 2,3 3,2 3,3"), sql);
    }
  }

  private static List<List<Object>> nestedLoops(
      String type, List<Row> left, List<Row> right, BiPredicate<Row, Row> matches) {
    List<List<Object>> rows = new ArrayList<>();
    for (Row a : left) {
      List<Row> partners = right.stream().filter(b -> matches.test(a, b)).toList();
      partners.forEach(b -> rows.add(row(a.id(), b.id())));
      if (partners.isEmpty() && (type.equals("LEFT") || type.equals("FULL"))) {
        rows.add(row(a.id(), null));
      }
    }
    if (type.equals("RIGHT") || type.equals("FULL")) {
      right.stream()
          .filter(b -> left.stream().noneMatch(a -> matches.test(a, b)))
          .forEach(b -> rows.add(row(null, b.id())));
    }
    return rows;
  }
}

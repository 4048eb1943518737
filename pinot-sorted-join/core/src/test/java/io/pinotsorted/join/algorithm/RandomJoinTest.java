package io.pinotsorted.join.algorithm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.Comparison.Operator;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.join.spec.Operand;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.RandomColumn;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiPredicate;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Random joins of every kind against {@link NestedLoops}, at random block sizes and budgets. */
public class RandomJoinTest extends ServerFixture {
  private static final int CASES = 1000;
  private static final BiPredicate<Object[], Object[]> NO_RESIDUAL = (left, right) -> true;

  private int spilledJoins;
  private int seekingJoins;
  private int retractions;
  private int rangeJoins;

  @BeforeMethod
  public void resetCount() {
    spilledJoins = 0;
    seekingJoins = 0;
  }

  @Test
  public void equiJoins() {
    Seeds.forEach(CASES, this::equiJoin);
    assertManySpilledAndSought();
  }

  @Test
  public void equiJoinsInRanges() {
    Seeds.forEach(CASES, this::equiJoinInRanges);
    assertManySpilledAndSought();
    assertTrue(rangeJoins > CASES / 2, rangeJoins + " joins ran in ranges");
  }

  @Test
  public void intervalJoins() {
    Seeds.forEach(CASES, this::intervalJoin);
    assertManySpilledAndSought();
  }

  @Test
  public void asofJoins() {
    Seeds.forEach(CASES, this::asofJoin);
    assertManySpilledAndSought();
  }

  @Test
  public void applyingAChangelogGivesThePlainJoin() {
    Seeds.forEach(CASES, this::changelog);
    assertTrue(
        spilledJoins > CASES / 20 && retractions > CASES / 20,
        spilledJoins + " spilled, " + retractions + " retractions");
  }

  private void changelog(Random random) {
    RandomColumn time = RandomColumn.of(random, Seeds.oneOf(random, RandomColumn.NUMBERS));
    List<RandomSide> sides = RandomSide.pair(random, random.nextInt(2), time, time.partner(random));
    RandomSide left = sides.get(0);
    RandomSide right = sides.get(1);
    List<Comparison> bounds =
        List.of(
            bound(
                random,
                sides,
                -1,
                Seeds.oneOf(random, Operator.GREATER, Operator.GREATER_OR_EQUAL)),
            bound(random, sides, 1, Seeds.oneOf(random, Operator.LESS, Operator.LESS_OR_EQUAL)));
    JoinType type = Seeds.oneOf(random, JoinType.LEFT, JoinType.RIGHT, JoinType.FULL);
    JoinSpec spec =
        JoinSpec.interval(
            type, left.keys(), right.keys(), Interval.find(bounds).orElseThrow(), MergeOn.TIME);
    BiPredicate<Object[], Object[]> residual = residual(random);
    int blockSize = Seeds.oneOf(random, 1, 7, 10_000);
    List<Object[]> changes;
    try (Workspace workspace =
        server.query(
            "streamingSortedMailboxReceiveBlockSize",
            blockSize,
            "sortedMemoryBytes",
            Seeds.oneOf(random, "0", "64M", "64M"))) {
      changes =
          Rows.drain(
              new Changelog(
                  spec,
                  inOrder(left, spec.leftOrder(), random),
                  inOrder(right, spec.rightOrder(), random),
                  Joins.residual(left.width(), residual),
                  new BigDecimal(Seeds.oneOf(random, "0", "0.5", "2", "50", "1e30")),
                  workspace),
              blockSize);
      spilledJoins += workspace.bytesSpilled() > 0 ? 1 : 0;
    }
    Map<List<Object>, Object[]> table = new HashMap<>();
    Set<List<Object>> everInserted = new HashSet<>();
    for (int i = 0; i < changes.size(); i++) {
      Object[] row = Arrays.copyOfRange(changes.get(i), 1, changes.get(i).length);
      List<Object> ids = Arrays.asList(row[0], row[left.width()]);
      boolean afterRetraction = i > 0 && changes.get(i - 1)[0].equals("-U");
      assertEquals(changes.get(i)[0].equals("+U"), afterRetraction);
      if (changes.get(i)[0].equals("-U")) {
        assertEquals(table.remove(ids), row);
        retractions++;
      } else {
        assertTrue(everInserted.add(ids), "twice: " + ids);
        table.put(ids, row);
      }
    }
    Rows.assertSameRows(
        List.copyOf(table.values()),
        NestedLoops.join(
            type,
            left,
            right,
            keysMatch(left, right).and(residual).and((l, r) -> allHold(bounds, l, r))));
  }

  private static JoinInput inOrder(RandomSide side, List<SortKey> order, Random random) {
    return new JoinInput(
        side.schema(),
        Feed.of(Rows.sorted(side.rows(), order), random).typed(side.schema()).in(order));
  }

  private void assertManySpilledAndSought() {
    assertTrue(spilledJoins > CASES / 20, spilledJoins + " joins spilled");
    assertTrue(seekingJoins > CASES / 20, seekingJoins + " joins skipped rows");
  }

  private void equiJoin(Random random) {
    RandomColumn payload = RandomColumn.any(random);
    List<RandomSide> sides =
        RandomSide.pair(random, Seeds.oneOf(random, 1, 1, 2, 3), payload, payload);
    RandomSide left = sides.get(0);
    RandomSide right = sides.get(1);
    JoinType type = Seeds.oneOf(random, JoinType.values());
    BiPredicate<Object[], Object[]> residual = residual(random);
    List<Object[]> expected =
        NestedLoops.join(type, left, right, keysMatch(left, right).and(residual::test));
    check(random, JoinSpec.equi(type, left.keys(), right.keys()), sides, residual, expected);
  }

  private void equiJoinInRanges(Random random) {
    RandomColumn payload = RandomColumn.any(random);
    List<RandomSide> sides =
        RandomSide.pair(random, Seeds.oneOf(random, 1, 1, 2, 3), payload, payload);
    RandomSide left = sides.get(0);
    RandomSide right = sides.get(1);
    JoinSpec spec =
        JoinSpec.equi(Seeds.oneOf(random, JoinType.values()), left.keys(), right.keys());
    BiPredicate<Object[], Object[]> residual = residual(random);
    List<Object[]> expected =
        NestedLoops.join(spec.type(), left, right, keysMatch(left, right).and(residual));
    List<Feed> feeds = new ArrayList<>();
    for (RandomSide side : sides) {
      List<SortKey> order = side.keys().subList(0, 1 + random.nextInt(side.keys().size()));
      feeds.add(Feed.of(Rows.sorted(side.rows(), order), random).typed(side.schema()).in(order));
    }
    int ranged = random.nextInt(2);
    feeds.get(ranged).inRanges(Seeds.oneOf(random, 1, 9, 150), random);
    feeds.get(1 - ranged).perhapsInRanges(random);
    boolean keepsOrder = spec.keepsLeftSequence() && random.nextInt(3) > 0;
    try (Workspace workspace =
        server.query(
            "streamingSortedMailboxReceiveBlockSize",
            Seeds.oneOf(random, 1, 2, 7, 64, 10_000),
            "sortedMemoryBytes",
            Seeds.oneOf(random, "0", "0", "600", "64M"))) {
      JoinStream join =
          JoinStream.of(
              spec,
              new JoinInput(left.schema(), feeds.get(0)),
              new JoinInput(right.schema(), feeds.get(1)),
              residual == NO_RESIDUAL ? Residual.NONE : Joins.residual(left.width(), residual),
              new RowLimit(Seeds.oneOf(random, 5, 1 << 20, 1 << 20, 1 << 20), random.nextBoolean()),
              keepsOrder ? new KeyOrder(spec.leftOrder(), true) : KeyOrder.NONE,
              workspace);
      if (random.nextBoolean()) {
        join.expectReadToEnd();
      }
      if (random.nextInt(4) == 0) {
        Rows.assertSkipsSafely(join, expected, random);
      } else {
        Rows.assertSameRows(Rows.drain(join, Integer.MAX_VALUE), expected);
      }
      assertTrue(feeds.stream().allMatch(Feed::isClosed));
      server.assertNothingHeld();
      rangeJoins += join instanceof RangeJoin ? 1 : 0;
      spilledJoins += workspace.bytesSpilled() > 0 ? 1 : 0;
      seekingJoins += feeds.stream().anyMatch(feed -> feed.rowsSkipped() > 0) ? 1 : 0;
    }
  }

  private void intervalJoin(Random random) {
    RandomColumn time = RandomColumn.of(random, Seeds.oneOf(random, RandomColumn.NUMBERS));
    RandomColumn rightTime =
        random.nextInt(4) == 0 ? time.withType(Seeds.oneOf(random, RandomColumn.NUMBERS)) : time;
    List<RandomSide> sides = RandomSide.pair(random, random.nextInt(3), time, rightTime);
    RandomSide left = sides.get(0);
    RandomSide right = sides.get(1);
    List<Comparison> written = new ArrayList<>();
    written.add(
        bound(random, sides, -1, Seeds.oneOf(random, Operator.GREATER, Operator.GREATER_OR_EQUAL)));
    written.add(
        bound(random, sides, 1, Seeds.oneOf(random, Operator.LESS, Operator.LESS_OR_EQUAL)));
    if (random.nextInt(4) == 0) {
      written.add(bound(random, sides, 1, Seeds.oneOf(random, Operator.values())));
    }
    Collections.shuffle(written, random);
    Interval interval = Interval.find(written).orElseThrow();
    List<Comparison> rest = written.stream().filter(term -> !interval.covers(term)).toList();
    BiPredicate<Object[], Object[]> other = residual(random);
    BiPredicate<Object[], Object[]> residual =
        rest.isEmpty() ? other : (l, r) -> allHold(rest, l, r) && other.test(l, r);
    JoinType type = Seeds.oneOf(random, JoinType.values());
    List<Object[]> expected =
        NestedLoops.join(
            type,
            left,
            right,
            keysMatch(left, right).and(other::test).and((l, r) -> allHold(written, l, r)));
    for (MergeOn mergeOn : MergeOn.values()) {
      JoinSpec spec = JoinSpec.interval(type, left.keys(), right.keys(), interval, mergeOn);
      check(random, spec, sides, residual, expected);
    }
  }

  private void asofJoin(Random random) {
    RandomColumn time = RandomColumn.any(random);
    List<RandomSide> sides = RandomSide.pair(random, random.nextInt(3), time, time.partner(random));
    RandomSide left = sides.get(0);
    RandomSide right = sides.get(1);
    Operand leftTime = new Operand(Side.LEFT, left.timeColumn(), left.timeType());
    Operand rightTime = new Operand(Side.RIGHT, right.timeColumn(), right.timeType());
    Operator operator =
        Seeds.oneOf(
            random,
            Operator.LESS,
            Operator.LESS_OR_EQUAL,
            Operator.GREATER,
            Operator.GREATER_OR_EQUAL);
    Comparison match =
        random.nextBoolean()
            ? new Comparison(leftTime, operator, rightTime)
            : new Comparison(rightTime, operator, leftTime);
    JoinType type = Seeds.oneOf(random, JoinType.INNER, JoinType.LEFT);
    List<Object[]> expected = NestedLoops.asof(type, left, right, match);
    for (MergeOn mergeOn : MergeOn.values()) {
      JoinSpec spec = JoinSpec.asof(type, left.keys(), right.keys(), match, mergeOn);
      check(random, spec, sides, NO_RESIDUAL, expected);
    }
  }

  private void check(
      Random random,
      JoinSpec spec,
      List<RandomSide> sides,
      BiPredicate<Object[], Object[]> residual,
      List<Object[]> expected) {
    RandomSide left = sides.get(0);
    RandomSide right = sides.get(1);
    List<Object[]> leftRows = Rows.sorted(left.rows(), spec.leftOrder());
    List<Object[]> rightRows = Rows.sorted(right.rows(), spec.rightOrder());
    Feed leftFeed = Feed.of(leftRows, random).typed(left.schema()).in(spec.leftOrder());
    Feed rightFeed = Feed.of(rightRows, random).typed(right.schema()).in(spec.rightOrder());
    Residual condition =
        residual == NO_RESIDUAL ? Residual.NONE : Joins.residual(left.width(), residual);
    int blockSize = Seeds.oneOf(random, 1, 2, 7, 64, 10_000);
    try (Workspace workspace =
        server.query(
            "streamingSortedMailboxReceiveBlockSize",
            blockSize,
            "sortedMemoryBytes",
            Seeds.oneOf(random, "0", "600", "20K", "64M", "64M"))) {
      MergeJoin join =
          new MergeJoin(
              spec,
              new JoinInput(left.schema(), leftFeed),
              new JoinInput(right.schema(), rightFeed),
              condition,
              new RowLimit(Seeds.oneOf(random, 1, 5, 1 << 20, 1 << 20), random.nextBoolean()),
              workspace);
      List<Object[]> actual =
          Rows.drain(
              random.nextInt(4) == 0 ? join.withKeysFirst(keysOfScan -> {}) : join, blockSize);

      Rows.assertSameRows(actual, expected);
      spec.outputOrders(left.width()).forEach(order -> Rows.assertInOrder(actual, order));
      if (spec.keepsLeftSequence()) {
        Map<Object, Integer> places = new HashMap<>();
        leftRows.forEach(row -> places.put(row[0], places.size()));
        Rows.assertInOrder(
            actual.stream().map(row -> Rows.row(places.get(row[0]))).toList(),
            List.of(Rows.FIRST_INT));
      }
      assertFalse(join.rowLimitReached());
      assertTrue(leftFeed.isClosed() && rightFeed.isClosed());
      server.assertNothingHeld();
      spilledJoins += workspace.bytesSpilled() > 0 ? 1 : 0;
      seekingJoins += leftFeed.rowsSkipped() + rightFeed.rowsSkipped() > 0 ? 1 : 0;
      if (spec.keepsLeftSequence()) {
        JoinInput leftAgain =
            new JoinInput(
                left.schema(), Feed.of(leftRows, random).typed(left.schema()).in(spec.leftOrder()));
        JoinInput rightAgain =
            new JoinInput(
                right.schema(),
                Feed.of(rightRows, random).typed(right.schema()).in(spec.rightOrder()));
        Rows.assertSkipsSafely(
            new MergeJoin(spec, leftAgain, rightAgain, condition, RowLimit.NONE, workspace),
            expected,
            random);
      }
    }
  }

  /** {@code right OP left + offset}, spelt in any way; the offset mostly has the given sign. */
  private static Comparison bound(
      Random random, List<RandomSide> sides, int sign, Operator operator) {
    boolean onLeft = random.nextBoolean();
    Operand left = operand(random, Side.LEFT, sides.get(0), onLeft ? sign : 0);
    Operand right = operand(random, Side.RIGHT, sides.get(1), onLeft ? 0 : -sign);
    if (random.nextBoolean()) {
      return new Comparison(right, operator, left);
    }
    String name = operator.name();
    String swapped =
        name.contains("LESS") ? name.replace("LESS", "GREATER") : name.replace("GREATER", "LESS");
    return new Comparison(left, Operator.valueOf(swapped), right);
  }

  private static Operand operand(Random random, Side side, RandomSide table, int sign) {
    int direction = random.nextInt(8) == 0 ? random.nextInt(3) - 1 : sign;
    Number offset =
        Seeds.<Number>oneOf(
            random,
            0L,
            (long) direction,
            3L * direction,
            100L * direction,
            direction == 0 ? (Number) 0L : (Number) (0.3 * direction),
            direction < 0 ? Long.MIN_VALUE : direction * Long.MAX_VALUE);
    boolean rounds = table.timeType() == DataType.FLOAT && random.nextBoolean();
    return new Operand(side, table.timeColumn(), table.timeType(), offset, rounds);
  }

  private static BiPredicate<Object[], Object[]> keysMatch(RandomSide left, RandomSide right) {
    return (l, r) -> {
      for (int i = 0; i < left.keys().size(); i++) {
        Object key = Rows.widen(l[left.keys().get(i).column()]);
        if (key == null || !key.equals(Rows.widen(r[right.keys().get(i).column()]))) {
          return false;
        }
      }
      return true;
    };
  }

  private static boolean allHold(List<Comparison> terms, Object[] left, Object[] right) {
    return terms.stream().allMatch(term -> NestedLoops.holds(term, left, right));
  }

  private static BiPredicate<Object[], Object[]> residual(Random random) {
    int modulus = Seeds.oneOf(random, 2, 7, 100);
    return random.nextBoolean()
        ? NO_RESIDUAL
        : (l, r) -> (3 * (int) l[0] + (int) r[0]) % modulus == 0;
  }
}

package io.pinotsorted.join.algorithm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.range.RangeSort;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.join.spec.HashSpec;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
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
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.testng.annotations.Test;

/** Random joins by hash against {@link NestedLoops}: every type, either side held, any budget. */
public class RandomLookupJoinTest extends ServerFixture {
  private static final int CASES = 1000;

  private int spilled;
  private int filtered;
  private int filteredAndSpilled;

  /** Two sides, and how their rows are to be paired. */
  private record Case(
      JoinType type,
      RandomSide left,
      RandomSide right,
      Set<Integer> nullSafe,
      BiPredicate<Object[], Object[]> condition) {
    static Case of(Random random, int numKeys, JoinType... types) {
      RandomColumn payload = RandomColumn.any(random);
      List<RandomSide> sides = RandomSide.pair(random, numKeys, payload, payload);
      Set<Integer> nullSafe =
          IntStream.range(0, numKeys)
              .filter(key -> random.nextInt(3) == 0)
              .boxed()
              .collect(Collectors.toSet());
      int modulus = 2 + random.nextInt(3);
      return new Case(
          Seeds.oneOf(random, types),
          sides.get(0),
          sides.get(1),
          nullSafe,
          random.nextBoolean() ? null : (a, b) -> ((int) a[0] + (int) b[0]) % modulus != 0);
    }

    RandomSide side(Side side) {
      return side == Side.LEFT ? left : right;
    }

    HashSpec spec(Side build) {
      return new HashSpec(type, left.keys(), right.keys(), nullSafe, build);
    }

    Residual residual() {
      return condition == null ? Residual.NONE : Joins.residual(left.width(), condition);
    }

    List<Object[]> expected() {
      return NestedLoops.join(
          type,
          left,
          right,
          (a, b) ->
              IntStream.range(0, left.keys().size()).allMatch(key -> matches(key, a, b))
                  && (condition == null || condition.test(a, b)));
    }

    private boolean matches(int key, Object[] a, Object[] b) {
      SortKey own = left.keys().get(key);
      Object first = a[own.column()];
      Object second = b[right.keys().get(key).column()];
      if (first == null || second == null) {
        return first == second && nullSafe.contains(key);
      }
      return first instanceof BigDecimal ? first.equals(second) : own.compare(first, second) == 0;
    }
  }

  @Test
  public void lookupJoins() {
    Seeds.forEach(CASES, this::lookupJoin);
    assertTrue(
        spilled > CASES / 20 && filtered > CASES / 20 && filteredAndSpilled > CASES / 100,
        spilled + " spilled, " + filtered + " filtered, " + filteredAndSpilled + " both");
  }

  @Test
  public void aReaderOfMultipliedRangesNeedNotSpill() {
    int rows = 600;
    OrderedStream probe =
        MappedStream.in(
            new KeyOrder(Joins.KEY, true),
            Feed.generate(rows, rows / 2, i -> Rows.row(i, i)).in(Joins.KEY));
    try (Workspace workspace =
        server.query("streamingSortedMailboxReceiveBlockSize", 500, "sortedMemoryBytes", "2M")) {
      OrderedStream pairs =
          new LookupJoin(
              new HashSpec(JoinType.INNER, List.of(), List.of(), Set.of(), Side.RIGHT),
              new JoinInput(Rows.ints(2), Joins.counting(rows)),
              new JoinInput(Rows.ints(2), probe),
              Residual.NONE,
              RowLimit.NONE,
              workspace);
      assertEquals(
          Rows.count(RangeSort.ensure(pairs, new KeyOrder(Joins.KEY), workspace)), rows * rows);
      assertEquals(workspace.bytesSpilled(), 0);
    }
  }

  @Test
  public void nullSafeKeysMergeToo() {
    Seeds.forEach(
        CASES / 2,
        random -> {
          Case join = Case.of(random, 1 + random.nextInt(2), JoinType.values());
          JoinSpec spec =
              JoinSpec.equi(join.type, join.left.keys(), join.right.keys())
                  .withNullSafeKeys(join.nullSafe);
          try (Workspace workspace = workspace(random)) {
            JoinStream rows =
                JoinStream.of(
                    spec,
                    input(join.left, join.left.rows(), spec.leftOrder(), random),
                    input(join.right, join.right.rows(), spec.rightOrder(), random),
                    join.residual(),
                    RowLimit.NONE,
                    KeyOrder.NONE,
                    workspace);
            Rows.assertSameRows(Rows.drain(rows, Integer.MAX_VALUE), join.expected());
          }
        });
  }

  @Test
  public void anIndexIsAskedOnceForEachKeyOfABatch() {
    List<Object> asked = new ArrayList<>();
    Map<Object, Object[]> index = Map.of(1, Rows.row(1, 10), 3, Rows.row(3, 30));
    Map<JoinType, String> expected =
        Map.of(
            JoinType.INNER, "1,0,1,10 3,2,3,30 1,3,1,10",
            JoinType.LEFT, "1,0,1,10 2,1,null,null 3,2,3,30 1,3,1,10 null,4,null,null",
            JoinType.SEMI, "1,0 3,2 1,3");
    expected.forEach(
        (type, rows) -> {
          asked.clear();
          List<Object[]> left = Rows.parse("1,0 2,1 3,2 1,3 null,4");
          try (Workspace workspace = server.query()) {
            OrderedStream joined =
                IndexJoin.of(
                    new HashSpec(type, Joins.KEY, Joins.KEY, Set.of(), Side.RIGHT),
                    new JoinInput(
                        Rows.ints(2),
                        Feed.generate(left.size(), left.size(), left::get).in(List.of())),
                    Rows.ints(2),
                    key -> {
                      asked.add(key[0]);
                      return key[0] == null ? null : index.get(key[0]);
                    },
                    Residual.NONE,
                    workspace);
            assertEquals(
                Rows.drain(joined, Integer.MAX_VALUE).toArray(), Rows.parse(rows).toArray());
          }
          assertEquals(asked, Arrays.asList(1, 2, 3, null));
        });
  }

  private void lookupJoin(Random random) {
    Case join = Case.of(random, Seeds.oneOf(random, 0, 1, 1, 2, 3), JoinType.values());
    HashSpec spec = join.spec(Seeds.oneOf(random, Side.values()));
    RandomSide probe = join.side(spec.probe());
    // By its time, which is no key of the join.
    List<SortKey> order =
        random.nextInt(4) == 0
            ? List.of()
            : List.of(
                new SortKey(
                    probe.timeColumn(),
                    probe.timeType(),
                    random.nextBoolean(),
                    random.nextBoolean()));
    JoinInput probing = input(probe, probe.rows(), order, random);
    JoinInput held =
        input(join.side(spec.build()), join.side(spec.build()).rows(), List.of(), random);
    List<Object[]> expected = join.expected();
    int filteredBefore = filtered;
    try (Workspace workspace = workspace(random)) {
      LookupJoin rows =
          new LookupJoin(
              spec,
              held,
              probing,
              join.residual(),
              new RowLimit(Seeds.oneOf(random, 5, 1 << 20, 1 << 20), random.nextBoolean()),
              workspace);
      if (!spec.leftKeys().isEmpty() && !spec.nullSafeKeys().contains(0)) {
        rows.filtering(
            0,
            Seeds.oneOf(random, 3, 1000),
            values -> {
              // A scan that waits for its filter would never give a row.
              assertEquals(((Feed) probing.rows()).rowsRead(), 0);
              assertPassesEveryPartner(values, join, spec);
            });
      }
      assertEquals(rows.order().isNone(), order.isEmpty() || spec.endsWithBuildRows());
      if (!rows.order().isNone() && random.nextInt(4) == 0) {
        Rows.assertSkipsSafely(rows, expected, random);
      } else {
        Rows.assertSameRows(Rows.drain(rows, Integer.MAX_VALUE), expected);
      }
      server.assertNothingHeld();
      spilled += workspace.bytesSpilled() > 0 ? 1 : 0;
      filteredAndSpilled += workspace.bytesSpilled() > 0 ? filtered - filteredBefore : 0;
    }
  }

  private void assertPassesEveryPartner(KeyRanges values, Case join, HashSpec spec) {
    int column = spec.keys(spec.build()).get(0).column();
    for (Object[] row : join.side(spec.build()).rows()) {
      assertTrue(row[column] == null || Rows.isWanted(values, row[column]), Arrays.toString(row));
    }
    filtered += values.isPoints() ? 1 : 0;
  }

  private Workspace workspace(Random random) {
    return server.query(
        "streamingSortedMailboxReceiveBlockSize",
        Seeds.oneOf(random, 1, 7, 10_000),
        "sortedMemoryBytes",
        Seeds.oneOf(random, "0", "600", "64M"));
  }

  private static JoinInput input(
      RandomSide side, List<Object[]> rows, List<SortKey> order, Random random) {
    Feed feed = Feed.of(Rows.sorted(rows, order), random).typed(side.schema()).in(order);
    return new JoinInput(side.schema(), order.isEmpty() ? feed : feed.perhapsInRanges(random));
  }
}

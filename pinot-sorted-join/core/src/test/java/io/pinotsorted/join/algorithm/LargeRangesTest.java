package io.pinotsorted.join.algorithm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotNull;
import static org.testng.Assert.assertTrue;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.parallel.WorkerPool;
import io.pinotsorted.core.range.RangeOperator;
import io.pinotsorted.core.range.RangeSort;
import io.pinotsorted.core.range.Ranges;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.window.WindowCall;
import io.pinotsorted.core.window.WindowSpec;
import io.pinotsorted.core.window.Windows;
import io.pinotsorted.join.set.SetOperation;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import it.unimi.dsi.fastutil.HashCommon;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Inputs so large that ranges are gathered and run on several threads, with keys of every shape.
 * Each row is a key and its own number.
 */
public class LargeRangesTest extends ServerFixture {
  private static final int ROWS = 30_000;
  private static final int BATCH = 2000;
  private static final int HOT_ROWS = 14_000;

  private final ExecutorService threads = Executors.newFixedThreadPool(3);

  enum Shape {
    DENSE(DataType.LONG, random -> (long) random.nextInt(ROWS / 2)),
    SPARSE(DataType.LONG, random -> HashCommon.mix((long) random.nextInt(ROWS))),
    CLUSTERED(DataType.LONG, random -> ((long) random.nextInt(40) << 44) + random.nextInt(700)),
    TEXT(DataType.STRING, random -> "a prefix that they share " + random.nextInt(ROWS)),
    /** One side also has a key, and nulls, with more rows than several ranges. */
    HOT(DataType.LONG, DENSE.key);

    private final DataType type;

    @SuppressWarnings("ImmutableEnumChecker") // None has any state.
    private final Function<Random, Object> key;

    Shape(DataType type, Function<Random, Object> key) {
      this.type = type;
      this.key = key;
    }
  }

  /** One run: its rows, its order, and where it works. */
  private final class Run implements AutoCloseable {
    final Random random;
    final DataSchema schema;
    final List<SortKey> key;
    final List<List<Object[]>> sides = new ArrayList<>();
    final Workspace workspace;

    Run(Shape shape, String memory, Object purpose) {
      random = Seeds.random(Seeds.FIRST + (shape + memory + purpose).hashCode());
      schema = Rows.schema(List.of(shape.type, DataType.INT));
      key = List.of(new SortKey(0, shape.type, random.nextBoolean(), random.nextBoolean()));
      int hotSide = shape == Shape.HOT ? random.nextInt(2) : -1;
      for (int side = 0; side < 2; side++) {
        List<Object[]> rows = new ArrayList<>();
        while (rows.size() < ROWS) {
          rows.add(new Object[] {shape.key.apply(random), rows.size()});
        }
        for (int i = 0; side == hotSide && i < 2 * HOT_ROWS; i++) {
          rows.add(new Object[] {i % 2 == 0 ? (Object) (ROWS / 4L) : null, rows.size()});
        }
        sides.add(Rows.sorted(rows, key));
      }
      workspace =
          server
              .query("sortedMemoryBytes", memory, "streamingSortedMailboxReceiveBlockSize", 1000)
              .withWorkers(new WorkerPool(threads, 3));
    }

    /** Bounds that lag a whole input behind make its rows go through a sort. */
    Feed feed(List<Object[]> rows) {
      return Feed.of(rows, BATCH)
          .typed(
              Rows.schema(
                  List.of(key.get(0).storedType(), DataType.INT).subList(0, rows.get(0).length)))
          .in(key)
          .inRanges(Seeds.oneOf(random, BATCH, BATCH, 4 * BATCH, ROWS), random);
    }

    void check(OrderedStream actual, List<Object[]> expected) {
      Rows.assertSameRows(Rows.drain(actual, Integer.MAX_VALUE), expected);
    }

    @Override
    public void close() {
      workspace.workers().close();
      workspace.close();
    }
  }

  @AfterClass
  public void stopThreads() {
    threads.shutdown();
  }

  @DataProvider
  static Object[][] shapes() {
    return Stream.of(Shape.values())
        .flatMap(shape -> Stream.of("0", "64M").map(memory -> new Object[] {shape, memory}))
        .toArray(Object[][]::new);
  }

  @Test(dataProvider = "shapes")
  public void joins(Shape shape, String memory) {
    for (JoinType type : JoinType.values()) {
      try (Run run = new Run(shape, memory, type)) {
        JoinSpec spec = JoinSpec.equi(type, run.key, run.key);
        JoinStream join =
            JoinStream.of(
                spec,
                new JoinInput(run.schema, run.feed(run.sides.get(0))),
                new JoinInput(run.schema, run.feed(run.sides.get(1))),
                Residual.NONE,
                RowLimit.NONE,
                spec.keepsLeftSequence() ? new KeyOrder(run.key, true) : KeyOrder.NONE,
                run.workspace);

        assertTrue(join instanceof RangeJoin);
        run.check(join, joined(type, run.sides.get(0), run.sides.get(1)));
      }
    }
  }

  @Test(dataProvider = "shapes")
  public void setOperations(Shape shape, String memory) {
    for (SetOperation.Kind kind : SetOperation.Kind.values()) {
      try (Run run = new Run(shape, memory, kind)) {
        List<List<Object[]>> keys =
            run.sides.stream()
                .map(side -> side.stream().map(row -> Arrays.copyOf(row, 1)).toList())
                .toList();
        List<Set<List<Object>>> sets =
            keys.stream()
                .map(side -> side.stream().map(Arrays::asList).collect(Collectors.toSet()))
                .toList();
        Set<List<Object>> expected =
            switch (kind) {
              case UNION -> Sets.union(sets.get(0), sets.get(1));
              case INTERSECT -> Sets.intersection(sets.get(0), sets.get(1));
              case EXCEPT -> Sets.difference(sets.get(0), sets.get(1));
            };
        List<OrderedStream> inputs = keys.stream().<OrderedStream>map(run::feed).toList();

        run.check(
            new SetOperation(kind, false, run.key).apply(inputs, true, run.workspace),
            expected.stream().map(List::toArray).toList());
      }
    }
  }

  @Test(dataProvider = "shapes")
  public void sortsAndWindows(Shape shape, String memory) {
    try (Run run = new Run(shape, memory, "windows")) {
      List<SortKey> byNumber = List.of(Rows.intKey(1));
      WindowSpec spec =
          new WindowSpec(
              2,
              run.key,
              byNumber,
              List.of(WindowCall.rank(WindowCall.Kind.ROW_NUMBER)),
              false,
              run.key,
              1 << 20);
      for (List<Object[]> rows : run.sides) {
        Map<Object, Long> counts = new HashMap<>();
        List<Object[]> numbered =
            rows.stream()
                .map(row -> ArrayUtils.add(row, counts.merge(row[0], 1L, Long::sum)))
                .toList();
        KeyOrder whole = new KeyOrder(ListUtils.union(run.key, byNumber));

        run.check(RangeSort.ensure(run.feed(rows), whole, run.workspace), rows);
        run.check(
            Windows.over(run.feed(rows), spec, run.random.nextBoolean(), run.workspace), numbered);
        run.check(
            Windows.upToRank(run.feed(rows), spec, 1, true, run.workspace),
            numbered.stream()
                .filter(row -> row[2].equals(1L))
                .map(row -> Arrays.copyOf(row, 2))
                .toList());
      }
    }
  }

  /** One key in ten has a second row, and then each has four. */
  @Test
  public void aSenderDropsLaterRanksOnlyWhileThatPays() {
    int half = 1_000_000;
    IntUnaryOperator keyOf = i -> i < half ? i - (i % 10 == 9 ? 1 : 0) : i - i % 4;
    WindowSpec spec =
        new WindowSpec(
            2,
            Joins.KEY,
            List.of(Rows.intKey(1)),
            List.of(WindowCall.rank(WindowCall.Kind.ROW_NUMBER)),
            false,
            Joins.KEY,
            1 << 20);
    Feed feed =
        Feed.generate(2 * half, 20_000, i -> Rows.row(keyOf.applyAsInt(i), i))
            .in(Joins.KEY)
            .inRanges(20_000, Seeds.random(Seeds.FIRST));
    BitSet sent = new BitSet();
    try (Workspace workspace = server.query();
        OrderedStream rows = Windows.upToRank(feed, spec, 1, true, workspace)) {
      for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
        new BatchRows(batch).forEach(row -> sent.set((int) row[1]));
      }
    }
    assertTrue(IntStream.range(0, 2 * half).map(keyOf).allMatch(sent::get));
    assertTrue(sent.get(0, half).cardinality() > half * 0.95);
    assertEquals(sent.get(half + half / 2, 2 * half).cardinality(), half / 8);
  }

  @Test
  public void rangesRunAtOnceAndComeOutInOrder() {
    Set<Thread> used = ConcurrentHashMap.newKeySet();
    CountDownLatch onAWorker = new CountDownLatch(1);
    Thread reader = Thread.currentThread();
    RangeOperator copy =
        new RangeOperator() {
          @Override
          public Iterator<Batch> apply(List<List<Batch>> rows) {
            used.add(Thread.currentThread());
            Batch range = Batch.concat(rows.get(0));
            if (!Thread.currentThread().equals(reader)) {
              onAWorker.countDown();
            } else if ((int) range.column(0).get(0) > ROWS) {
              Uninterruptibles.awaitUninterruptibly(onAWorker, Duration.ofMinutes(1));
            }
            return List.of(range).iterator();
          }

          @Override
          public OrderedStream applyToHotKey(List<OrderedStream> rows) {
            throw new AssertionError("No key repeats");
          }
        };
    try (Run run = new Run(Shape.DENSE, "64M", "threads")) {
      Feed feed = Feed.generate(4 * ROWS, BATCH, Rows::row).in(Joins.KEY);

      assertEquals(
          Rows.count(new Ranges(List.of(feed), copy, Rows.BY_FIRST_INT, run.workspace)), 4 * ROWS);
      assertTrue(used.size() > 1, used.toString());
    }
  }

  @Test
  public void aReaderWhoStopsEarlyHasLittleReadForIt() {
    try (Run run = new Run(Shape.DENSE, "64M", "limit")) {
      List<Feed> feeds =
          Stream.generate(() -> Joins.counting(1_000_000).in(Joins.KEY).inRanges(100, run.random))
              .limit(2)
              .toList();
      try (JoinStream join =
          JoinStream.of(
              Joins.equi(JoinType.INNER),
              new JoinInput(Rows.ints(Joins.WIDTH), feeds.get(0)),
              new JoinInput(Rows.ints(Joins.WIDTH), feeds.get(1)),
              Residual.NONE,
              RowLimit.NONE,
              KeyOrder.NONE,
              run.workspace)) {
        assertNotNull(Rows.nextRows(join));
      }
      feeds.forEach(feed -> assertTrue(feed.rowsRead() <= 300, feed.rowsRead() + " rows"));
    }
  }

  private static List<Object[]> joined(JoinType type, List<Object[]> left, List<Object[]> right) {
    ListMultimap<Object, Object[]> byKey = ArrayListMultimap.create();
    right.stream().filter(row -> row[0] != null).forEach(row -> byKey.put(row[0], row));
    Set<Object> leftKeys = left.stream().map(row -> row[0]).collect(Collectors.toSet());
    Object[] padding = new Object[2];
    List<Object[]> rows = new ArrayList<>();
    for (Object[] row : left) {
      List<Object[]> partners = byKey.get(row[0]);
      if (type != JoinType.SEMI) {
        partners.forEach(partner -> rows.add(ArrayUtils.addAll(row, partner)));
      } else if (!partners.isEmpty()) {
        rows.add(row);
      }
      if (partners.isEmpty() && (type == JoinType.LEFT || type == JoinType.FULL)) {
        rows.add(ArrayUtils.addAll(row, padding));
      }
    }
    if (type == JoinType.RIGHT || type == JoinType.FULL) {
      right.stream()
          .filter(row -> row[0] == null || !leftKeys.contains(row[0]))
          .forEach(row -> rows.add(ArrayUtils.addAll(padding, row)));
    }
    return rows;
  }
}

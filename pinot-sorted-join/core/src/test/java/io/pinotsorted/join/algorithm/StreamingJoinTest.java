package io.pinotsorted.join.algorithm;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.MergeOn;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What a join reads, holds and emits, and when. */
public class StreamingJoinTest extends ServerFixture {
  private static final int MANY = 1_000_000;
  private static final int FEW_BLOCKS = 300;

  @DataProvider
  Object[] innerJoins() {
    return specs(JoinType.INNER).toArray();
  }

  @DataProvider
  Object[] leftJoins() {
    return specs(JoinType.LEFT).toArray();
  }

  @Test(dataProvider = "innerJoins")
  public void anEmptyLeftSideStopsTheRight(JoinSpec spec) {
    Feed right = Joins.counting(MANY);
    assertEquals(count(spec, Joins.counting(0), right), 0);
    assertStoppedEarly(right);
  }

  @Test(dataProvider = "innerJoins")
  public void anEmptyRightSideStopsTheLeft(JoinSpec spec) {
    Feed left = Joins.counting(MANY);
    assertEquals(count(spec, left, Joins.counting(0)), 0);
    assertStoppedEarly(left);
  }

  @Test(dataProvider = "leftJoins")
  public void aShortLeftSideStopsTheRight(JoinSpec spec) {
    Feed right = Joins.counting(MANY);
    assertEquals(count(spec, Joins.counting(10), right), 10);
    assertStoppedEarly(right);
  }

  @Test
  public void trailingNullKeysStopBothSides() {
    Feed left = Feed.generate(MANY, 100, i -> Rows.row(i < 5 ? i : null, i));
    Feed right = Joins.counting(MANY);
    assertEquals(count(Joins.equi(JoinType.INNER), left, right), 5);
    assertStoppedEarly(left);
    assertStoppedEarly(right);
  }

  @Test(dataProvider = "innerJoins")
  public void aLimitAboveStopsBothSides(JoinSpec spec) {
    Feed left = Joins.counting(MANY);
    Feed right = Joins.counting(MANY);
    try (Workspace workspace = server.query()) {
      MergeJoin join = Joins.open(spec, left, right, workspace);
      assertEquals(Rows.nextRows(join).get(0), Rows.row(0, 0, 0, 0));
      join.close();
      assertNull(join.next());
      server.assertNothingHeld();
    }
    assertEquals(left.rowsRead() + right.rowsRead(), 200, "one block of each");
    assertTrue(left.isClosed() && right.isClosed());
  }

  @Test(dataProvider = "leftJoins")
  public void aPaddedLeftRowArrivesBeforeEitherInputEnds(JoinSpec spec) {
    Feed left = Joins.counting(MANY);
    Feed right = Feed.generate(MANY, 100, i -> Rows.row(i + 1, i + 1));
    try (Workspace workspace = server.query()) {
      assertEquals(
          Rows.nextRows(Joins.open(spec, left, right, workspace)).get(0),
          Rows.row(0, 0, null, null));
    }
    assertTrue(left.rowsRead() + right.rowsRead() <= FEW_BLOCKS);
  }

  @Test
  public void aPaddedRightRowArrivesOnceTheLeftHasPassedIt() {
    for (MergeOn mergeOn : MergeOn.values()) {
      Feed left = Feed.generate(MANY, 100, i -> Rows.row(i + 1, i));
      Feed right = Joins.counting(MANY);
      try (Workspace workspace = server.query()) {
        MergeJoin join =
            Joins.open(Joins.within(JoinType.RIGHT, 5, mergeOn), left, right, workspace);
        assertTrue(
            Rows.nextRows(join).stream()
                .anyMatch(row -> Arrays.equals(row, Rows.row(null, null, 0, 0))));
      }
      assertTrue(left.rowsRead() + right.rowsRead() <= FEW_BLOCKS);
    }
  }

  @Test
  public void outputStaysBoundedInsideAHotKey() {
    try (Workspace workspace = server.query()) {
      Feed left = Joins.hotKey(MANY);
      MergeJoin join =
          Joins.open(Joins.equi(JoinType.INNER), left, Joins.hotKey(25_000), workspace);
      assertEquals(Rows.nextRows(join).size(), 10_000);
      assertEquals(Rows.nextRows(join).get(0), Rows.row(1, 0, 1, 10_000));
      assertEquals(left.rowsRead(), 1000);
    }
  }

  @Test
  public void aSemiJoinHoldsNoGroup() {
    try (Workspace workspace = server.query()) {
      Feed right = Joins.hotKey(MANY);
      MergeJoin join = Joins.open(Joins.equi(JoinType.SEMI), Joins.hotKey(10), right, workspace);
      assertEquals(Rows.count(join), 10);
      assertEquals(join.peakRowsHeld(), 0);
      assertEquals(right.rowsRead(), 1000);
    }
  }

  @Test
  public void rowsLeaveTheWindowOnceNothingCanMatchThem() {
    for (MergeOn mergeOn : MergeOn.values()) {
      try (Workspace workspace = server.query()) {
        JoinSpec spec = Joins.within(JoinType.FULL, 2, mergeOn);
        MergeJoin join = Joins.open(spec, Joins.hotKey(20_000), Joins.hotKey(20_000), workspace);
        assertEquals(Rows.count(join), 5 * 20_000 - 6);
        assertEquals(join.peakRowsHeld(), 5);
      }
    }
  }

  @Test
  public void aLargeSlidingWindowOfManyKeysSpillsAndFreesDiskAsItGoes() {
    int rows = 90_000;
    try (Workspace workspace =
        server.query("sortedMemoryBytes", "128K", "sortedSpillBytes", "512K")) {
      // Only even keys have a partner, 3,000 later in time.
      Feed right = Feed.generate(rows, 100, i -> Rows.row(i % 2 == 0 ? i : -i, i + 3000));
      JoinSpec spec = Joins.within(JoinType.FULL, 4000, MergeOn.TIME);
      List<Object[]> expected = new ArrayList<>();
      for (int i = 0; i < rows; i += 2) {
        expected.add(Rows.row(i, i, i, i + 3000));
        expected.add(Rows.row(i + 1, i + 1, null, null));
        expected.add(Rows.row(null, null, -i - 1, i + 3001));
      }
      Rows.assertSameRows(
          Rows.drain(Joins.open(spec, Joins.counting(rows), right, workspace), 10_000), expected);
      assertTrue(workspace.bytesSpilled() > 2 * (512 << 10), "spilled " + workspace.bytesSpilled());
    }
  }

  @Test
  public void aKeyIsFoundThroughoutAWindowWhoseIndexHasGrown() {
    int rows = 30_000;
    int keys = 100;
    for (String memory : List.of("64M", "256K")) {
      try (Workspace workspace = server.query("sortedMemoryBytes", memory)) {
        Feed right = Feed.generate(rows, 100, i -> Rows.row(i % keys, i));
        JoinSpec spec = Joins.within(JoinType.INNER, rows, MergeOn.TIME);
        Rows.assertSameRows(
            Rows.drain(Joins.open(spec, Joins.counting(keys), right, workspace), 10_000),
            IntStream.range(0, rows)
                .mapToObj(i -> Rows.row(i % keys, i % keys, i % keys, i))
                .toList());
      }
    }
  }

  @Test
  public void theLatestRowsOfManyKeysSpill() {
    int keys = 10_000;
    try (Workspace workspace = server.query("sortedMemoryBytes", "128K")) {
      Feed left = Feed.generate(2 * keys, 100, i -> Rows.row((i + keys / 2) % keys, i + keys));
      Feed right = Feed.generate(3 * keys, 100, i -> Rows.row(i % keys, i));
      MergeJoin join =
          Joins.open(Joins.latest(JoinType.INNER, MergeOn.TIME), left, right, workspace);
      List<Object[]> rows = Rows.drain(join, 10_000);
      assertEquals(rows.size(), 2 * keys);
      rows.forEach(row -> assertEquals((int) row[3], (int) row[1] - keys / 2));
      assertTrue(workspace.bytesSpilled() > 0);
    }
  }

  @Test
  public void asofTiesGoToTheGreatestRowInAnyOrderOfArrival() {
    List<Object[]> tied =
        new ArrayList<>(
            List.of(
                Rows.row(1, 0, null, new int[] {9}),
                Rows.row(1, 0, new BigDecimal("1.0"), new int[] {9}),
                Rows.row(1, 0, new BigDecimal("1.00"), new int[] {1}),
                Rows.row(1, 0, new BigDecimal("1.00"), new int[] {2})));
    Object[] expected = Rows.row(1, 0, 1, 0, new BigDecimal("1.00"), new int[] {2});
    Seeds.forEach(
        50,
        random -> {
          Collections.shuffle(tied, random);
          try (Workspace workspace = server.query("sortedMemoryBytes", random.nextInt(1000))) {
            JoinSpec spec = Joins.latest(JoinType.INNER, Seeds.oneOf(random, MergeOn.values()));
            DataSchema schema = Rows.ints(4);
            schema.getColumnDataTypes()[2] = ColumnDataType.BIG_DECIMAL;
            schema.getColumnDataTypes()[3] = ColumnDataType.INT_ARRAY;
            MergeJoin join =
                new MergeJoin(
                    spec,
                    new JoinInput(Rows.ints(2), Joins.hotKey(1).in(spec.leftOrder())),
                    new JoinInput(
                        schema, Feed.of(tied, random).typed(schema).in(spec.rightOrder())),
                    Residual.NONE,
                    RowLimit.NONE,
                    workspace);
            assertTrue(Arrays.deepEquals(Rows.nextRows(join).get(0), expected));
          }
        });
  }

  @Test
  public void anInputInAnotherOrderIsRefused() {
    try (Workspace workspace = server.query()) {
      JoinInput unordered = new JoinInput(Rows.ints(2), Joins.counting(1));
      assertThrows(
          IllegalArgumentException.class,
          () ->
              new MergeJoin(
                  Joins.equi(JoinType.INNER),
                  unordered,
                  unordered,
                  Residual.NONE,
                  RowLimit.NONE,
                  workspace));
    }
  }

  @Test
  public void theSideThatIsBehindSkipsUnlessItIsPreserved() {
    for (JoinType type : JoinType.values()) {
      for (boolean sparseLeft : List.of(true, false)) {
        Feed sparse = Feed.generate(50, 1, i -> Rows.row(i * 2000, 0));
        Feed dense = Joins.counting(100_000);
        count(Joins.equi(type), sparseLeft ? sparse : dense, sparseLeft ? dense : sparse);
        boolean preserved = sparseLeft ? type.padsRightRows() : type.padsLeftRows();
        assertTrue(
            preserved ? dense.rowsSkipped() == 0 : dense.rowsRead() < 20_000,
            type + " read " + dense.rowsRead());
      }
    }
  }

  @Test
  public void batchesOfWideRowsAreCutByBytes() {
    DataSchema schema = Rows.schema(List.of(DataType.INT, DataType.STRING));
    Feed wide =
        Feed.of(List.<Object[]>of(Rows.row(1, "x".repeat(100_000))), 1).typed(schema).in(Joins.KEY);
    try (Workspace workspace = server.query()) {
      MergeJoin join =
          new MergeJoin(
              Joins.equi(JoinType.INNER),
              new JoinInput(Rows.ints(2), Joins.hotKey(500).in(Joins.KEY)),
              new JoinInput(schema, wide),
              Residual.NONE,
              RowLimit.NONE,
              workspace);
      assertEquals(Rows.drain(join, 1 + (int) workspace.batchBytes() / 100_000).size(), 500);
    }
  }

  @Test
  public void aJoinThatEmitsNothingCanStillBeCancelled() {
    AtomicLong pairs = new AtomicLong();
    Runnable checkpoint =
        () -> {
          if (pairs.get() > 0) {
            throw SortedError.SORTED_CANCELLED.exception("by the test");
          }
        };
    try (Workspace workspace = server.resources.open("query", Map.of(), checkpoint)) {
      MergeJoin join =
          Joins.open(
              Joins.equi(JoinType.INNER),
              Joins.hotKey(1000),
              Joins.hotKey(50_000),
              row -> pairs.incrementAndGet() < 0,
              RowLimit.NONE,
              workspace);
      assertFails(SortedError.SORTED_CANCELLED, () -> Rows.count(join));
    }
    assertTrue(pairs.get() < 10_000, pairs + " pairs were tried");
  }

  private static Stream<JoinSpec> specs(JoinType type) {
    return Stream.concat(
        Stream.of(Joins.equi(type)),
        Stream.of(MergeOn.values())
            .flatMap(on -> Stream.of(Joins.within(type, 2, on), Joins.latest(type, on))));
  }

  private long count(JoinSpec spec, Feed left, Feed right) {
    try (Workspace workspace = server.query()) {
      return Rows.count(Joins.open(spec, left, right, workspace));
    }
  }

  private static void assertStoppedEarly(Feed feed) {
    assertTrue(feed.isClosed());
    assertTrue(feed.rowsRead() <= FEW_BLOCKS, feed.rowsRead() + " rows were read");
  }
}

package io.pinotsorted.core.window;

import static io.pinotsorted.testkit.stream.Rows.intKey;
import static io.pinotsorted.testkit.stream.Rows.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.window.WindowCall.Kind;
import io.pinotsorted.testkit.stream.AssertingStream;
import io.pinotsorted.testkit.stream.Feed;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.stream.ServerFixture;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What a window reads and holds. Rows are a time, a partition and a value, which is the time. */
public class StreamingWindowTest extends ServerFixture {
  private static final int ROWS = 300_000;
  private static final int SMALL_BUDGET = 1 << 20;
  private static final List<SortKey> BY_TIME = List.of(intKey(0));
  private static final List<SortKey> BY_PARTITION = List.of(intKey(1));
  private static final long ALL = Frame.UNBOUNDED;

  @DataProvider
  static Object[][] largeFrames() {
    long last = ROWS - 1L;
    return new Object[][] {
      {call(Kind.MIN, Frame.rows(-200_000, 0)), (LongUnaryOperator) t -> Math.max(0, t - 200_000)},
      {
        call(Kind.FIRST, Frame.rows(-150_000, -150_000), 7L),
        (LongUnaryOperator) t -> t < 150_000 ? 7 : t - 150_000
      },
      {
        call(Kind.MAX, Frame.rows(0, 250_000)), (LongUnaryOperator) t -> Math.min(last, t + 250_000)
      },
      {call(Kind.COUNT, new Frame(true, 0, ALL)), (LongUnaryOperator) t -> ROWS - t},
      {call(Kind.SUM, Frame.WHOLE), (LongUnaryOperator) t -> ROWS * last / 2},
      {WindowCall.tiles(3, ColumnDataType.LONG), (LongUnaryOperator) t -> 1 + t / 100_000},
    };
  }

  @Test(dataProvider = "largeFrames")
  public void aFramePastTheBudgetSpills(WindowCall call, LongUnaryOperator resultAt) {
    try (Workspace workspace = server.query("sortedMemoryBytes", SMALL_BUDGET)) {
      OrderedStream window =
          Windows.over(feed(t -> 0), path(List.of(), call, BY_TIME), false, workspace);
      assertEquals(check(window, resultAt), ROWS);
      assertTrue(workspace.bytesSpilled() > 0);
    }
  }

  @Test
  public void shortFramesOfMixedPartitionsNeedNoDisk() {
    try (Workspace workspace =
        server.query("sortedMemoryBytes", SMALL_BUDGET, "sortedSpill", false)) {
      WindowSpec lag = path(BY_PARTITION, call(Kind.FIRST, Frame.rows(-1, -1), -1L), BY_TIME);
      assertEquals(
          check(
              Windows.over(feed(t -> t % 100), lag, false, workspace), t -> t < 100 ? -1 : t - 100),
          ROWS);
    }
  }

  @Test
  public void aSilentPartitionHoldsOthersUpOnlyIfTheOrderIsWanted() {
    WindowCall lead = call(Kind.FIRST, Frame.rows(1, 1), -1L);
    for (List<SortKey> wanted : List.of(BY_TIME, List.<SortKey>of())) {
      try (Workspace workspace = server.query("sortedMemoryBytes", SMALL_BUDGET)) {
        OrderedStream window =
            Windows.over(
                feed(t -> Math.min(t, 1)), path(BY_PARTITION, lead, wanted), false, workspace);
        assertEquals(check(window, t -> t == 0 || t == ROWS - 1 ? -1 : t + 1), ROWS);
        assertEquals(workspace.bytesSpilled() > 0, !wanted.isEmpty());
      }
    }
  }

  @Test
  public void morePartitionsThanFitAreSorted() {
    try (Workspace workspace = server.query("sortedMemoryBytes", SMALL_BUDGET)) {
      WindowSpec counts = path(BY_PARTITION, WindowCall.rank(Kind.ROW_NUMBER), BY_TIME);
      assertEquals(
          check(
              Windows.over(feed(t -> t % 100_000), counts, false, workspace), t -> 1 + t / 100_000),
          ROWS);
    }
  }

  @Test
  public void peersOfMixedPartitionsAreGivenOnceTimeMovesOn() {
    Feed feed = feed(t -> t);
    WindowSpec running = path(BY_PARTITION, call(Kind.SUM, new Frame(true, -ALL, 0)), BY_TIME);
    try (Workspace workspace = server.query();
        OrderedStream window = Windows.over(feed, running, false, workspace)) {
      assertEquals(Rows.nextRows(window).size(), feed.rowsRead() - 1);
      assertEquals(feed.rowsRead(), 1000);
    }
  }

  @Test
  public void theFirstRowsOfALargePartitionNeedNoDisk() {
    WindowSpec latest =
        new WindowSpec(
            3,
            BY_PARTITION,
            List.of(intKey(0).reversed()),
            List.of(WindowCall.rank(Kind.ROW_NUMBER)),
            false,
            List.of(),
            0);
    try (Workspace workspace =
        server.query("sortedMemoryBytes", SMALL_BUDGET, "sortedSpill", false)) {
      OrderedStream kept =
          Windows.upToRank(feed(t -> 0).in(BY_PARTITION), latest.only(0), 1, false, workspace);
      Rows.assertSameRows(Rows.drain(kept, 1), List.<Object[]>of(row(ROWS - 1, 0, ROWS - 1)));
    }
  }

  @Test
  public void theRowCapBoundsRowsHeldAndNotRowsRead() {
    Function<Frame, Long> run =
        frame -> {
          WindowSpec capped =
              new WindowSpec(
                  3, List.of(), BY_TIME, List.of(call(Kind.SUM, frame)), false, List.of(), 10);
          try (Workspace workspace = server.query("sortedSpill", false)) {
            return Rows.count(Windows.over(feed(t -> 0), capped, false, workspace));
          }
        };
    assertEquals((long) run.apply(Frame.rows(-ALL, 10)), ROWS);
    assertFails(
        SortedError.SORTED_WINDOW_ROW_LIMIT, () -> run.apply(Frame.rows(0, 11)), "maxRowsInWindow");
  }

  @Test
  public void aHugeValueDoesNotSpoilLaterSums() {
    List<Object[]> rows =
        List.of(row(0, 0, 1e300), row(1, 0, Double.NaN), row(2, 0, 1d), row(3, 0, 2d));
    Feed feed =
        Feed.of(rows, 4)
            .typed(Rows.schema(List.of(DataType.INT, DataType.INT, DataType.DOUBLE)))
            .in(BY_TIME);
    WindowCall sum =
        new WindowCall(Kind.SUM, 2, null, Frame.rows(-1, 0), ColumnDataType.DOUBLE, null);
    try (Workspace workspace = server.query()) {
      assertEquals(
          Rows.drain(Windows.over(feed, path(List.of(), sum, BY_TIME), false, workspace), 4)
              .get(3)[3],
          3d);
    }
  }

  private long check(OrderedStream window, LongUnaryOperator resultAt) {
    long count = 0;
    try (OrderedStream checked = AssertingStream.of(window)) {
      for (List<Object[]> rows = List.of(); rows != null; rows = Rows.nextRows(checked)) {
        rows.forEach(row -> assertEquals(row[3], resultAt.applyAsLong((Integer) row[0])));
        count += rows.size();
        assertTrue(server.resources.memoryInUse() < 2 * SMALL_BUDGET);
      }
    }
    return count;
  }

  private static Feed feed(IntUnaryOperator partitionAt) {
    return Feed.generate(ROWS, 1000, t -> row(t, partitionAt.applyAsInt(t), t)).in(BY_TIME);
  }

  private static WindowCall call(Kind kind, Frame frame) {
    return call(kind, frame, null);
  }

  private static WindowCall call(Kind kind, Frame frame, Long whenEmpty) {
    return new WindowCall(kind, 2, null, frame, ColumnDataType.LONG, whenEmpty);
  }

  private static WindowSpec path(List<SortKey> partition, WindowCall call, List<SortKey> wanted) {
    return new WindowSpec(
        3, partition, BY_TIME, List.of(call), !partition.isEmpty(), wanted, 1 << 20);
  }
}

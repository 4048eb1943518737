package io.pinotsorted.core.window;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.range.RangeOperator;
import io.pinotsorted.core.range.RangeSort;
import io.pinotsorted.core.range.Ranges;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.NumberVector;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Streams of rows with their windows' results. The input is sorted only as far as needed. */
public final class Windows {
  static final long EVERY_RANK = Long.MAX_VALUE;

  private Windows() {}

  /** If {@code ranged}, ranges of the spec's output order will do. */
  public static OrderedStream over(
      OrderedStream input, WindowSpec spec, boolean ranged, Workspace workspace) {
    return apply(input, spec, EVERY_RANK, ranged, UnaryOperator.identity(), workspace);
  }

  /**
   * The rows whose rank is at most {@code last}, with no column added, and perhaps others where it
   * does not pay to drop them. A row's rank among some of the rows is no greater than among all, so
   * each sender can apply this to its own.
   *
   * @param spec has one call, which is the rank
   */
  public static OrderedStream upToRank(
      OrderedStream input, WindowSpec spec, long last, boolean ranged, Workspace workspace) {
    return apply(input, spec, last, ranged, AdaptiveFilter::new, workspace);
  }

  /** As {@link #over}, for the rows of rank 1 alone. Finding those may take no sort. */
  public static OrderedStream firstRank(
      OrderedStream input, WindowSpec spec, boolean ranged, Workspace workspace) {
    OrderedStream first = apply(input, spec, 1, ranged, UnaryOperator.identity(), workspace);
    return new MappedStream(
        first, first.order(), rows -> rows.withColumns(DictionaryVector.ones(rows.size())));
  }

  /** {@code unsorted} wraps the work on a range, where that need not sort its results. */
  private static OrderedStream apply(
      OrderedStream input,
      WindowSpec spec,
      long lastRank,
      boolean ranged,
      UnaryOperator<RangeOperator> unsorted,
      Workspace workspace) {
    KeyOrder wanted = new KeyOrder(spec.outputOrder(), ranged);
    KeyOrder working = new KeyOrder(spec.workingOrder());
    int common =
        Math.min(
            input.order().sorted().commonKeys(working),
            KeyOrder.withoutRepeats(spec.partition()).size());
    // A cap on held rows is applied by the stream that holds them.
    boolean inRanges =
        input.order().isRanged()
            && common > 0
            && !spec.interleaved()
            && new Functions(spec.calls()).areLoops()
            && spec.maxRowsHeld() >= Ranges.MANY_ROWS;
    if (!inRanges) {
      return RangeSort.ensure(streamed(input, spec, lastRank, workspace), wanted, workspace);
    }
    boolean sorts = !wanted.isRanged() && working.commonKeys(wanted) > 0;
    RangeOperator window = new RangeWindow(spec, lastRank, sorts, workspace);
    OrderedStream results =
        new Ranges(
            List.of(MappedStream.in(input.order().first(common), input)),
            sorts ? window : unsorted.apply(window),
            sorts ? working : working.first(common).ranged(),
            workspace);
    return RangeSort.ensure(results, wanted, workspace);
  }

  /** A row at a time, in whatever order that gives. */
  static OrderedStream streamed(
      OrderedStream input, WindowSpec spec, long lastRank, Workspace workspace) {
    KeyOrder working = new KeyOrder(spec.workingOrder());
    OrderedStream candidates = input;
    if (lastRank != EVERY_RANK
        && !spec.interleaved()
        && spec.calls().get(0).kind() == WindowCall.Kind.ROW_NUMBER) {
      candidates =
          SortStream.ensure(
              spec.partition().isEmpty()
                  ? input
                  : RangeSort.ensure(input, new KeyOrder(spec.partition()), workspace),
              working,
              Demand.firstOfEachRun(Math.max(1, lastRank), workspace.settings().blockSize()),
              workspace);
    }
    OrderedStream sorted = RangeSort.ensure(candidates, working, workspace);
    OrderedStream results =
        !spec.interleaved()
            ? new ConsecutivePartitions(sorted, spec, null, workspace)
            : new Functions(spec.calls()).areRunningLoops()
                ? new RunningPartitions(sorted, spec, workspace)
                : new InterleavedPartitions(sorted, spec, workspace);
    if (lastRank == EVERY_RANK) {
      return results;
    }
    return new ForwardingStream(results) {
      private boolean passed;

      @Override
      public @Nullable Batch next() {
        Batch ranked = passed ? null : input.next();
        if (ranked == null || ranked.isEmpty()) {
          return ranked;
        }
        passed = spec.partition().isEmpty() && ranksOf(ranked)[ranked.size() - 1] > lastRank;
        return upToRank(ranked, lastRank).withBound(order().reachedBy(ranked));
      }
    };
  }

  /** Drops the last column, and the rows in which it is greater than {@code last}. */
  static Batch upToRank(Batch ranked, long last) {
    long[] ranks = ranksOf(ranked);
    return ranked.firstColumns(ranked.width() - 1).where(row -> ranks[row] <= last);
  }

  private static long[] ranksOf(Batch ranked) {
    return ((NumberVector) ranked.column(ranked.width() - 1)).values();
  }
}

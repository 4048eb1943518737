package io.pinotsorted.core.window;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.NumberVector;
import org.jspecify.annotations.Nullable;

/** Streams of rows with their windows' results. Runs of the input are sorted as far as needed. */
public final class Windows {
  private Windows() {}

  public static OrderedStream over(OrderedStream input, WindowSpec spec, Workspace workspace) {
    OrderedStream sorted = SortStream.ensure(input, new KeyOrder(spec.workingOrder()), workspace);
    OrderedStream results =
        spec.interleaved()
            ? new InterleavedPartitions(sorted, spec, workspace)
            : new ConsecutivePartitions(sorted, spec, null, workspace);
    return SortStream.ensure(results, new KeyOrder(spec.outputOrder()), workspace);
  }

  /**
   * The rows whose rank is at most {@code last}, with no column added. A row's rank among some of
   * the rows is no greater than among all, so each sender can apply this to its own.
   *
   * @param spec has one call, which is the rank
   */
  public static OrderedStream upToRank(
      OrderedStream input, WindowSpec spec, long last, Workspace workspace) {
    OrderedStream candidates = input;
    if (!spec.interleaved() && spec.calls().get(0).kind() == WindowCall.Kind.ROW_NUMBER) {
      candidates =
          SortStream.ensure(
              spec.partition().isEmpty()
                  ? input
                  : SortStream.ensure(input, new KeyOrder(spec.partition()), workspace),
              new KeyOrder(spec.workingOrder()),
              Demand.firstOfEachRun(Math.max(1, last), workspace.settings().blockSize()),
              workspace);
    }
    return new ForwardingStream(over(candidates, spec, workspace)) {
      private boolean passed;

      @Override
      public @Nullable Batch next() {
        Batch ranked = passed ? null : input.next();
        if (ranked == null || ranked.isEmpty()) {
          return ranked;
        }
        long[] ranks = ((NumberVector) ranked.column(spec.inputWidth())).values();
        passed = spec.partition().isEmpty() && ranks[ranked.size() - 1] > last;
        return ranked
            .firstColumns(spec.inputWidth())
            .where(row -> ranks[row] <= last)
            .withBound(order().reachedBy(ranked));
      }
    };
  }
}

package io.pinotsorted.client.run;

import io.pinotsorted.client.error.ClientError;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.LimitStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RowRange;
import org.jspecify.annotations.Nullable;

/**
 * Where an export goes on.
 *
 * @param lastKey every row up to this key is done, and no later one
 * @param rowsDone how many those were, without the offset
 * @param checksum their {@link RowChecksum}, if it was kept
 */
public record Resume(Key lastKey, long rowsDone, @Nullable Long checksum) {
  public static final Resume START = new Resume(Key.START, 0, null);

  boolean isStart() {
    return lastKey.size() == 0;
  }

  /** The rows still to come. {@code order} is theirs, whether or not the stream says so. */
  OrderedStream rest(OrderedStream rows, KeyOrder order, RowRange whole) {
    if (isStart()) {
      return new LimitStream(rows, whole);
    }
    OrderedStream later =
        new ForwardingStream(rows) {
          private boolean reached;

          @Override
          public @Nullable Batch next() {
            if (!reached && order.equals(input.order())) {
              input.skipTo(lastKey);
            }
            Batch batch = input.next();
            if (reached || batch == null || batch.isEmpty()) {
              return batch;
            }
            Batch kept = batch.where(row -> order.compare(order.keyAt(batch, row), lastKey) > 0);
            reached = !kept.isEmpty();
            return kept;
          }
        };
    return new LimitStream(
        later, RowRange.of(0, Math.max(0, whole.end() - whole.start() - rowsDone)));
  }

  /**
   * The same, for a query that is read again from its first row. A window or an inner limit may
   * number or pick rows anew in each run, so the rows that are dropped must be those that are done.
   *
   * @param written the columns that the checksum is of
   */
  OrderedStream checkedRest(OrderedStream rows, int[] written) {
    if (isStart()) {
      return rows;
    }
    return new ForwardingStream(rows) {
      private long sum;
      private boolean reached;

      @Override
      public @Nullable Batch next() {
        Batch batch = input.next();
        if (reached) {
          return batch;
        }
        KeyOrder order = order();
        int size = batch == null ? 0 : batch.size();
        int done =
            batch == null
                ? 0
                : Gallop.endOfRun(
                    0, size, row -> order.compare(order.keyAt(batch, row), lastKey) <= 0);
        sum +=
            batch == null || done == 0 ? 0 : RowChecksum.of(batch.slice(0, done).project(written));
        reached = batch == null || done < size;
        if (reached && checksum != null && checksum != sum) {
          throw ClientError.SORTED_CANNOT_RESUME.exception(
              "the query's first rows are no longer those that were written. Its tables have changed, or it"
                  + " leaves the order of a window or an inner LIMIT open. Export to an empty folder");
        }
        return batch == null || done == 0 ? batch : batch.slice(done, size);
      }
    };
  }
}

package io.pinotsorted.client.run;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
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
 */
public record Resume(Key lastKey, long rowsDone) {
  public static final Resume START = new Resume(Key.START, 0);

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
}

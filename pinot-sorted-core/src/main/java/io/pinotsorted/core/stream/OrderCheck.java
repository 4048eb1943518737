package io.pinotsorted.core.stream;

import io.pinotsorted.core.error.SortedError;
import java.util.stream.IntStream;
import org.apache.pinot.spi.exception.QueryException;

/**
 * Checks the order of batches that come from outside the process. Nothing after it checks again.
 */
public final class OrderCheck {
  private final String sender;
  private final KeyOrder order;
  private Key reached = Key.START;
  private long rowsBefore;

  /** An error names {@code sender}. */
  public OrderCheck(String sender, KeyOrder order) {
    this.sender = sender;
    this.order = order;
  }

  /** Returns the sender's next batch, or throws {@code SORTED_INPUT_OUT_OF_ORDER}. */
  public Batch check(Batch batch) {
    if (!order.isNone()) {
      if (!batch.isEmpty()) {
        checkRows(batch);
      }
      reached = order.later(reached, order.reachedBy(batch));
      rowsBefore += batch.size();
    }
    return batch;
  }

  private void checkRows(Batch batch) {
    if (order.compare(batch.extent(order).least(), reached) < 0) {
      throw disorder(
          IntStream.range(0, batch.size())
              .filter(row -> order.isBefore(batch, row, reached))
              .findFirst()
              .orElseThrow());
    }
    if (order.isRanged()) {
      return;
    }
    long[] prefixes = batch.prefixes(order.key(0));
    for (int row = 1; row < batch.size(); row++) {
      long prefix = prefixes[row];
      if (prefix < prefixes[row - 1]
          || (prefix == prefixes[row - 1]
              && !order.isWholeKey(prefix)
              && order.compare(batch, row - 1, batch, row) > 0)) {
        throw disorder(row);
      }
    }
  }

  /** Gives no values: the reader of the error may not be entitled to these rows. */
  private QueryException disorder(int row) {
    return SortedError.SORTED_INPUT_OUT_OF_ORDER.exception(
        "Row %d from %s belongs before the row that it follows, in the order %s"
            .formatted(rowsBefore + row + 1, sender, order));
  }
}

package io.pinotsorted.client.run;

import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a query for the command, which takes them in columns. Read them either way, but not
 * both.
 */
public interface BatchedRows extends OrderedRows {
  /**
   * Stored values: the columns of the schema, and then any other keys of {@link #order}. Never
   * empty; null is the end.
   */
  @Nullable Batch nextBatch();

  /** Over the columns of a batch. It is none where the query promises none. */
  KeyOrder order();

  /** Whether an export must keep a {@link RowChecksum} of its batches, to be resumed safely. */
  default boolean needsChecksum() {
    return false;
  }
}

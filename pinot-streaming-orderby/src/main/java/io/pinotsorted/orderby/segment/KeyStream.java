package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.vector.KeyBatch;
import org.jspecify.annotations.Nullable;

/** A segment's matching documents with their keys. */
interface KeyStream {
  /**
   * From 1 to {@code max} rows, or null at the end and ever after.
   *
   * @param needed the most rows that the caller will want from now on; it never grows
   */
  @Nullable KeyBatch next(int max, long needed);
}

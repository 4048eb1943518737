package io.pinotsorted.core.range;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.Iterator;
import java.util.List;

/**
 * Work in which no row meets one with another key, so that each range of keys is a task of its own.
 */
public interface RangeOperator {
  int UNGUIDED = -1;

  /**
   * Works on a range in memory. Any thread may call it, for several ranges at once, but only the
   * reader's thread uses the iterator. That may give empty batches.
   *
   * @param rows for each input, batches that are not empty, of which some input has one
   */
  Iterator<Batch> apply(List<List<Batch>> rows);

  /**
   * Works on the rows of one key, which may be more than memory holds.
   *
   * @param rows for each input, a stream that is sorted on the keys that ranges are cut on
   */
  OrderedStream applyToHotKey(List<OrderedStream> rows);

  /** The input that must have a key, if this input's rows of that key are to be of any use. */
  default int guideOf(int input) {
    return UNGUIDED;
  }

  /** Whether an input had better wait while its guide is read on, as long as that has few keys. */
  default boolean awaitsGuide(int input) {
    return false;
  }

  /** How many of an input's rows have been found to lack such a partner. */
  default long unmatched(int input) {
    return 0;
  }
}

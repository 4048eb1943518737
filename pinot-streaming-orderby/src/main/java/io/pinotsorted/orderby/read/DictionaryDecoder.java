package io.pinotsorted.orderby.read;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.Vector;
import org.apache.pinot.segment.spi.index.reader.Dictionary;

/**
 * Turns dictionary ids into values, and keeps values that repeat while the budget lasts.
 * Thread-safe.
 */
abstract sealed class DictionaryDecoder permits NumberDecoder, ObjectDecoder {
  /** The budget is shared by threads, so it is not asked for each value. */
  private static final int SMALLEST_RESERVATION = 2048;

  final Dictionary dictionary;
  final CacheLease budget;
  private long reserved;
  private long used;

  DictionaryDecoder(Dictionary dictionary, CacheLease budget) {
    this.dictionary = dictionary;
    this.budget = budget;
  }

  /** As {@link ValueReader#read(int[], Vector, int[], long)}. */
  abstract long decode(int[] ids, int count, Vector into, int[] places, long maxBytes);

  /** Forgets all that it has reserved memory for. */
  abstract void dropCaches();

  /** A cache pays only where values repeat, and once the query has shown that it reads on. */
  static long decodesBeforeCache(Dictionary dictionary, int numDocs) {
    return dictionary.length() <= numDocs / 2 ? dictionary.length() / 4 : Long.MAX_VALUE;
  }

  /**
   * In a sorted dictionary, read in the key's direction, the last id whose value is not after
   * {@code value}. If there is none, it is the id that would come before the first.
   */
  int lastIdUpTo(SortKey key, Object value) {
    int low = 0;
    int high = dictionary.length();
    while (low < high) {
      int middle = (low + high) >>> 1;
      boolean within = key.compare(dictionary.getInternal(middle), value) <= 0;
      if (within == key.ascending()) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return key.ascending() ? low - 1 : low;
  }

  int numValues() {
    return dictionary.length();
  }

  /** The caller holds this object's lock. */
  boolean reserve(long bytes) {
    if (used + bytes > reserved) {
      long step = Math.max(bytes, SMALLEST_RESERVATION);
      if (!budget.tryTake(step)) {
        return false;
      }
      reserved += step;
    }
    used += bytes;
    return true;
  }

  synchronized void close() {
    if (reserved > 0) {
      dropCaches();
      budget.giveBack(reserved);
    }
    reserved = 0;
    used = 0;
  }
}

package io.pinotsorted.orderby.read;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Turns dictionary ids into values, and keeps values that repeat while the budget lasts. */
final class DictionaryDecoder {
  private static final int SHORT_VALUE_BYTES = 256;

  /** The budget is shared by threads, so it is not asked for each value. */
  private static final int SMALLEST_RESERVATION = 2048;

  private final Dictionary dictionary;
  private final DataType storedType;
  private final CacheLease budget;
  private @Nullable Object @Nullable [] cache;
  private long @Nullable [] numbers;
  private long decodesUntilCache;
  private long reserved;
  private long used;
  private long widest;

  DictionaryDecoder(Dictionary dictionary, DataType storedType, int numDocs, CacheLease budget) {
    this.dictionary = dictionary;
    this.storedType = storedType;
    this.budget = budget;
    // A cache pays only where values repeat, and once the query has shown that it reads on.
    boolean repeats = dictionary.length() <= numDocs / 2;
    this.decodesUntilCache = repeats ? dictionary.length() / 4 : Long.MAX_VALUE;
  }

  /** As {@link ValueReader#read(int[], Vector, int[], long)}. */
  long decode(int[] ids, Vector into, int[] places, long maxBytes) {
    if (into instanceof NumberVector numbers) {
      decodeNumbers(ids, numbers.values(), places);
      return 0;
    }
    return decodeObjects(ids, ((ObjectVector) into).values(), places, maxBytes);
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

  private void decodeNumbers(int[] ids, long[] into, int[] places) {
    decodesUntilCache -= ids.length;
    if (numbers == null
        && decodesUntilCache < 0
        && reserve((long) Long.BYTES * dictionary.length())) {
      int[] everyId = Places.forwards(dictionary.length());
      numbers = new long[dictionary.length()];
      readNumbers(everyId, numbers.length, numbers, everyId);
    }
    long[] known = numbers;
    if (known == null) {
      readNumbers(ids, ids.length, into, places);
      return;
    }
    for (int i = 0; i < ids.length; i++) {
      into[places[i]] = known[ids[i]];
    }
  }

  private void readNumbers(int[] ids, int count, long[] into, int[] places) {
    // A loop for each type, so that each call site sees one class of dictionary.
    switch (storedType) {
      case INT -> {
        for (int i = 0; i < count; i++) {
          into[places[i]] = dictionary.getIntValue(ids[i]);
        }
      }
      case LONG -> {
        for (int i = 0; i < count; i++) {
          into[places[i]] = dictionary.getLongValue(ids[i]);
        }
      }
      default -> {
        for (int i = 0; i < count; i++) {
          into[places[i]] = KeyPrefix.ofDouble(dictionary.getDoubleValue(ids[i]));
        }
      }
    }
  }

  private long decodeObjects(int[] ids, @Nullable Object[] into, int[] places, long maxBytes) {
    decodesUntilCache -= ids.length;
    if (cache == null && decodesUntilCache < 0 && reserve(4L * dictionary.length())) {
      cache = new Object[dictionary.length()];
    }
    @Nullable Object[] known = cache;
    long bytes = 0;
    for (int i = 0; i < ids.length && bytes <= maxBytes; i++) {
      Object value = known == null ? null : known[ids[i]];
      if (value == null) {
        value = i > 0 && ids[i] == ids[i - 1] ? into[places[i - 1]] : decodeAndKeep(ids[i]);
      }
      into[places[i]] = value;
      // To ask a cached value its length would be a cache miss, so short ones count as the longest.
      bytes += widest <= SHORT_VALUE_BYTES ? widest : ValueSize.of(value);
    }
    return bytes;
  }

  private Object decodeAndKeep(int id) {
    Object value = dictionary.getInternal(id);
    long bytes = ValueSize.of(value);
    widest = Math.max(widest, bytes);
    if (cache != null && reserve(bytes)) {
      value = value instanceof String text ? budget.shared(text) : value;
      cache[id] = value;
    }
    return value;
  }

  private boolean reserve(long bytes) {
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

  void close() {
    cache = null;
    numbers = null;
    if (reserved > 0) {
      budget.giveBack(reserved);
    }
    reserved = 0;
    used = 0;
  }
}

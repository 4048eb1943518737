package io.pinotsorted.orderby.read;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.memory.TextDictionary;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.Sequences;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.function.Supplier;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Turns dictionary ids into values, and keeps values that repeat while the budget lasts.
 * Thread-safe.
 */
final class DictionaryDecoder {
  private static final int SHORT_VALUE_BYTES = 256;
  private static final int MANY_IDS = 64;

  /** After so many reads for each text, few are left that have not been decoded. */
  private static final int DECODES_FOR_SHARING = 3;

  /** A smaller one stays in the processor's cache, where it is quick to read at random. */
  private static final int LARGE_DICTIONARY = 1 << 16;

  /** The budget is shared by threads, so it is not asked for each value. */
  private static final int SMALLEST_RESERVATION = 2048;

  private final Dictionary dictionary;
  private final DataType storedType;
  private final CacheLease budget;
  private final Supplier<TextDictionary> texts;
  private final boolean mayCache;
  private boolean mayShare;
  private @Nullable Object @Nullable [] cache;
  private volatile @Nullable DecodedNumbers numbers;
  private @Nullable Sharing sharing;
  private volatile int @Nullable [] sharedIds;
  private volatile @Nullable Buffer stored;
  private long decodesUntilShared;

  private long decodesUntilCache;
  private long reserved;
  private long used;
  private long widest;

  /** The ids in the query's dictionary of the texts that have been cached. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Sharing(TextDictionary texts, int[] ids) {}

  DictionaryDecoder(
      Dictionary dictionary,
      DataType storedType,
      int numDocs,
      boolean idsAscend,
      Supplier<TextDictionary> texts,
      CacheLease budget) {
    this.dictionary = dictionary;
    this.storedType = storedType;
    this.budget = budget;
    this.texts = texts;
    // A cache pays only where values repeat, and once the query has shown that it reads on.
    int length = dictionary.length();
    boolean repeats = length <= numDocs / 2;
    // Numbers are also far quicker to read in sequence, all at once, than at random.
    boolean scattered =
        length >= LARGE_DICTIONARY
            && !idsAscend
            && budget.servesWholeScan()
            && storedType.isFixedWidth();
    this.mayCache = scattered || (repeats && !(idsAscend && storedType == DataType.LONG));
    this.decodesUntilCache = scattered ? length / 32 : repeats ? length / 4 : Long.MAX_VALUE;
    this.mayShare =
        storedType == DataType.STRING
            && length <= TextDictionary.MOST_TEXTS
            && dictionary.isSorted();
    this.decodesUntilShared = (long) DECODES_FOR_SHARING * length;
  }

  /** As {@link ValueReader#read(int[], Vector, int[], long)}. */
  long decode(int[] ids, int count, Vector into, int[] places, long maxBytes) {
    if (into instanceof NumberVector numbers) {
      decodeNumbers(ids, count, numbers.values(), places, 0);
      return 0;
    }
    return decodeObjects(ids, count, ((ObjectVector) into).values(), places, maxBytes);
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

  /** For each of its ids, the one in the query's dictionary. Null until that has come to pay. */
  int @Nullable [] sharedIds() {
    return sharedIds;
  }

  int numValues() {
    return dictionary.length();
  }

  /** Copies the numbers of consecutive ids in one step, if it can, and returns whether it did. */
  boolean copyNumbers(int firstId, int count, long[] into, int at) {
    if (stored() instanceof LongBuffer values) {
      values.get(firstId, into, at, count);
      return true;
    }
    return false;
  }

  /** The places count from {@code at}. */
  void decodeNumbers(int[] ids, int count, long[] into, int[] places, int at) {
    if (count >= MANY_IDS && span() == dictionary.length() - 1) {
      // It has every whole number from its first to its last, so none need be read.
      long least = dictionary.getLongValue(0);
      for (int i = 0; i < count; i++) {
        into[at + places[i]] = least + ids[i];
      }
      return;
    }
    DecodedNumbers known = numbers != null || !mayCache ? numbers : cacheNumbersIfDue(count);
    if (known == null) {
      readNumbers(ids, count, into, places, at);
    } else {
      known.decode(ids, count, into, places, at);
    }
  }

  /** How far apart its first and last values are. Negative unless they are whole and in order. */
  private long span() {
    return SortKey.widen(storedType) == DataType.LONG && dictionary.isSorted()
        ? dictionary.getLongValue(dictionary.length() - 1) - dictionary.getLongValue(0)
        : -1;
  }

  private synchronized @Nullable DecodedNumbers cacheNumbersIfDue(int decodes) {
    decodesUntilCache -= decodes;
    if (numbers == null && decodesUntilCache < 0) {
      boolean close = span() >= 0 && span() <= Integer.MAX_VALUE;
      int length = dictionary.length();
      if (reserve((long) length * (close ? Integer.BYTES : Long.BYTES))) {
        numbers = new DecodedNumbers(length, this::readRun, close);
      }
      // The budget is not asked again for each read.
      decodesUntilCache = length / 4;
    }
    return numbers;
  }

  /** Made on first use, which a query with a small limit never comes to. */
  private @Nullable Buffer stored() {
    Buffer known = stored;
    if (known == null) {
      known = StoredBuffers.numbersOf(dictionary);
      stored = known;
    }
    return known;
  }

  private void readNumbers(int[] ids, int count, long[] into, int[] places, int at) {
    Buffer values = count >= MANY_IDS ? stored() : null;
    // A loop for each type, so that each call site sees one class.
    if (values instanceof LongBuffer longs) {
      for (int i = 0; i < count; i++) {
        into[at + places[i]] = longs.get(ids[i]);
      }
    } else if (values instanceof IntBuffer ints) {
      for (int i = 0; i < count; i++) {
        into[at + places[i]] = ints.get(ids[i]);
      }
    } else if (values instanceof DoubleBuffer doubles) {
      for (int i = 0; i < count; i++) {
        into[at + places[i]] = KeyPrefix.ofDouble(doubles.get(ids[i]));
      }
    } else if (SortKey.widen(storedType) == DataType.LONG) {
      for (int i = 0; i < count; i++) {
        into[at + places[i]] = dictionary.getLongValue(ids[i]);
      }
    } else {
      for (int i = 0; i < count; i++) {
        into[at + places[i]] = KeyPrefix.ofDouble(dictionary.getDoubleValue(ids[i]));
      }
    }
  }

  private void readRun(int firstId, int count, long[] into) {
    if (!copyNumbers(firstId, count, into, 0)) {
      int[] ids = new int[count];
      Sequences.fill(ids, count, firstId);
      readNumbers(ids, count, into, Positions.forwards(count), 0);
    }
  }

  private synchronized long decodeObjects(
      int[] ids, int count, @Nullable Object[] into, int[] places, long maxBytes) {
    decodesUntilShared -= count;
    decodesUntilCache -= count;
    if (cache == null && decodesUntilCache < 0 && reserve(4L * dictionary.length())) {
      cache = new Object[dictionary.length()];
    }
    // Under a limit, the query must first show that it reads on.
    if (mayShare && cache != null && (budget.servesWholeScan() || decodesUntilShared < 0)) {
      mayShare = false;
      if (reserve((long) Integer.BYTES * dictionary.length())) {
        sharing = new Sharing(texts.get(), new int[dictionary.length()]);
      }
    }
    if (decodesUntilShared < 0 && sharedIds == null) {
      shareTheRest();
    }
    @Nullable Object[] known = cache;
    long bytes = 0;
    for (int i = 0; i < count && bytes <= maxBytes; i++) {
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

  private void shareTheRest() {
    for (int id = 0; sharing != null && id < dictionary.length(); id++) {
      if (sharing.ids[id] == TextDictionary.NULL) {
        decodeAndKeep(id);
      }
    }
    sharedIds = sharing == null ? null : sharing.ids;
  }

  private Object decodeAndKeep(int id) {
    Object value = dictionary.getInternal(id);
    long bytes = ValueSize.of(value);
    widest = Math.max(widest, bytes);
    if (cache == null) {
      return value;
    }
    if (sharing != null) {
      // Looked up now, while the text is still in the processor's cache.
      TextDictionary.Entry entry = sharing.texts.entryOf((String) value);
      if (entry != null) {
        sharing.ids[id] = entry.id();
        cache[id] = entry.text();
        return entry.text();
      }
      sharing = null;
    }
    if (reserve(bytes)) {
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

  synchronized void close() {
    if (reserved > 0) {
      sharing = null;
      sharedIds = null;
      cache = null;
      numbers = null;
      budget.giveBack(reserved);
    }
    reserved = 0;
    used = 0;
  }
}

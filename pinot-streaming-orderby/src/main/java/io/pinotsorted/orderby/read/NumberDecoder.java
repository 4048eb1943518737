package io.pinotsorted.orderby.read;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Sequences;
import io.pinotsorted.core.vector.Vector;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Decodes numbers, from the stored dictionary or from a copy of it on the heap. */
final class NumberDecoder extends DictionaryDecoder {
  private static final int MANY_IDS = 64;

  /** A smaller one stays in the processor's cache, where it is quick to read at random. */
  private static final int LARGE_DICTIONARY = 1 << 16;

  private final DataType storedType;
  private final boolean mayCache;
  private volatile @Nullable DecodedNumbers numbers;
  private volatile @Nullable Buffer stored;
  private long decodesUntilCache;

  NumberDecoder(
      Dictionary dictionary,
      DataType storedType,
      int numDocs,
      boolean idsAscend,
      CacheLease budget) {
    super(dictionary, budget);
    this.storedType = storedType;
    // Numbers are far quicker to read in sequence, all at once, than at random.
    boolean scattered =
        dictionary.length() >= LARGE_DICTIONARY && !idsAscend && budget.servesWholeScan();
    this.decodesUntilCache =
        scattered ? dictionary.length() / 32 : decodesBeforeCache(dictionary, numDocs);
    this.mayCache =
        decodesUntilCache < Long.MAX_VALUE && !(idsAscend && storedType == DataType.LONG);
  }

  @Override
  long decode(int[] ids, int count, Vector into, int[] places, long maxBytes) {
    decodeNumbers(ids, count, ((NumberVector) into).values(), places, 0);
    return 0;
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

  @Override
  void dropCaches() {
    numbers = null;
  }
}

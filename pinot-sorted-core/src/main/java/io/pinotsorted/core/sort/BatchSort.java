package io.pinotsorted.core.sort;

import io.pinotsorted.core.order.LongSort;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;

/** Sorts a batch that is already in order on its first {@code sortedKeys} keys. */
public final class BatchSort {
  private static final int SHORT_RANGE = 24;
  private static final int COUNTS_PER_ROW = 2;

  private final Batch batch;
  private final KeyOrder order;
  private final Vector[] keys;
  private final int[] rows;
  private final long[][] prefixes;

  private BatchSort(Batch batch, KeyOrder order) {
    this.batch = batch;
    this.order = order;
    this.keys = new Vector[order.size()];
    Arrays.setAll(keys, key -> batch.column(order.key(key).column()));
    this.rows = new int[batch.size()];
    this.prefixes = new long[order.size()][];
    Arrays.setAll(rows, row -> row);
  }

  /** The numbers of all rows in order, for a batch that is in none. */
  public static int[] all(Batch batch, KeyOrder order) {
    return top(batch, order, 0, Long.MAX_VALUE, Long.MAX_VALUE);
  }

  /** The numbers of the first {@code limit} rows in order, with only {@code perRun} of each run. */
  static int[] top(Batch batch, KeyOrder order, int sortedKeys, long limit, long perRun) {
    BatchSort sort = new BatchSort(batch, order);
    int size = (int) Math.min(limit, batch.size());
    int dropped = 0;
    for (int start = 0, end; start < size && sortedKeys < order.size(); start = end) {
      end = sortedKeys == 0 ? batch.size() : sort.endOfTie(start, sortedKeys);
      int run = Math.min(end, size) - start;
      int kept = (int) Math.min(run, perRun);
      if (end - start > 1) {
        sort.sort(start, end, sortedKeys, start + kept);
      }
      for (int i = start; dropped > 0 && i < start + kept; i++) {
        sort.rows[i - dropped] = sort.rows[i];
      }
      dropped += run - kept;
    }
    return size - dropped == batch.size() ? sort.rows : Arrays.copyOf(sort.rows, size - dropped);
  }

  private int compare(int fromKey, int toKey, int row, int otherRow) {
    for (int key = fromKey; key < toKey; key++) {
      int result = keys[key].compare(order.key(key), row, keys[key], otherRow);
      if (result != 0) {
        return result;
      }
    }
    return 0;
  }

  private int endOfTie(int start, int sortedKeys) {
    long[] leading = prefixes(0);
    boolean prefixDecides = sortedKeys == 1 && prefixDecides(0);
    int end = start + 1;
    while (end < rows.length
        && leading[end] == leading[start]
        && (prefixDecides || compare(0, sortedKeys, start, end) == 0)) {
      end++;
    }
    return end;
  }

  private long[] prefixes(int key) {
    if (prefixes[key] == null) {
      prefixes[key] = keys[key].prefixes(order.key(key), rows.length);
    }
    return prefixes[key];
  }

  /** Orders rows that tie on the keys before {@code key}, as far as position {@code limit}. */
  private void sort(int from, int to, int key, int limit) {
    if (to - from <= SHORT_RANGE) {
      insertionSort(from, to, key);
      return;
    }
    if (sortByCounting(from, to, key, limit)) {
      return;
    }
    int rowBits = Integer.SIZE - Integer.numberOfLeadingZeros(batch.size());
    long[] packed = pack(from, to, key, rowBits);
    LongSort.byBits(packed, rowBits);
    for (int i = 0; i < packed.length; i++) {
      rows[from + i] = (int) (packed[i] & ((1L << rowBits) - 1));
    }
    int start = 0;
    while (start < packed.length && from + start < limit) {
      int end = start + 1;
      while (end < packed.length && (packed[end] ^ packed[start]) >>> rowBits == 0) {
        end++;
      }
      if (end - start > 1) {
        sortTies(from + start, from + end, key, limit);
      }
      start = end;
    }
  }

  /** One pass, for numbers that are dense. Returns false if they are not. */
  private boolean sortByCounting(int from, int to, int key, int limit) {
    if (!prefixDecides(key)) {
      return false;
    }
    long[] prefix = prefixes(key);
    int[] unsorted = Arrays.copyOfRange(rows, from, to);
    long min = prefix[unsorted[0]];
    long max = min;
    long varying = 0;
    for (int row : unsorted) {
      min = Math.min(min, prefix[row]);
      max = Math.max(max, prefix[row]);
      varying |= prefix[row] ^ prefix[unsorted[0]];
    }
    int shift = Long.numberOfTrailingZeros(varying);
    long last = (max - min) >>> shift;
    if (last < 0 || last > (long) COUNTS_PER_ROW * unsorted.length) {
      return false;
    }
    int[] next = new int[(int) last + 2];
    next[0] = from;
    for (int row : unsorted) {
      next[(int) ((prefix[row] - min) >>> shift) + 1]++;
    }
    for (int i = 1; i <= last; i++) {
      next[i] += next[i - 1];
    }
    for (int row : unsorted) {
      rows[next[(int) ((prefix[row] - min) >>> shift)]++] = row;
    }
    for (int i = 0, start = from;
        i <= last && start < limit && key + 1 < keys.length;
        start = next[i++]) {
      if (next[i] - start > 1) {
        sort(start, next[i], key + 1, limit);
      }
    }
    return true;
  }

  private boolean prefixDecides(int key) {
    return keys[key] instanceof NumberVector numbers && !numbers.mayHoldNulls();
  }

  /**
   * For each row one long: as much of its prefix as fits, spread over the top bits, then the row.
   */
  private long[] pack(int from, int to, int key, int rowBits) {
    long[] prefix = prefixes(key);
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = from; i < to; i++) {
      min = Math.min(min, prefix[rows[i]]);
      max = Math.max(max, prefix[rows[i]]);
    }
    int spareBits = Long.numberOfLeadingZeros((max - min) | 1);
    long[] packed = new long[to - from];
    for (int i = from; i < to; i++) {
      long spread = ((prefix[rows[i]] - min) << spareBits) ^ Long.MIN_VALUE;
      packed[i - from] = (spread & (-1L << rowBits)) | rows[i];
    }
    return packed;
  }

  /** Rows whose packed prefixes tie: on to the next key if they really are equal on this one. */
  private void sortTies(int from, int to, int key, int limit) {
    for (int i = from + 1; i < to; i++) {
      if (compare(key, key + 1, rows[from], rows[i]) != 0) {
        IntArrays.quickSort(rows, from, to, (a, b) -> compare(key, order.size(), a, b));
        return;
      }
    }
    if (key + 1 < order.size()) {
      sort(from, to, key + 1, limit);
    }
  }

  private void insertionSort(int from, int to, int key) {
    long[] prefix = prefixes(key);
    for (int i = from + 1; i < to; i++) {
      int row = rows[i];
      long own = prefix[row];
      int place = i;
      while (place > from
          && own <= prefix[rows[place - 1]]
          && (own < prefix[rows[place - 1]]
              || compare(key, order.size(), row, rows[place - 1]) < 0)) {
        rows[place] = rows[place - 1];
        place--;
      }
      rows[place] = row;
    }
  }
}

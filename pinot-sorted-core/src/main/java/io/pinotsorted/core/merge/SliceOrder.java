package io.pinotsorted.core.merge;

import io.pinotsorted.core.order.LongSort;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.vector.NumberVector;
import java.util.List;

/**
 * Merges the slices of a {@link Selection}: it gives the number of each row's slice, in sequence.
 */
final class SliceOrder {
  /** Keys that are spread wider take too many passes. */
  private static final int MOST_KEY_BITS = 40;

  private SliceOrder() {}

  /**
   * Whether a radix sort can order the keys between two prefixes. It is several times the quicker.
   */
  static boolean sortsByRadix(KeyOrder order, long lowest, long highest) {
    return order.isWholeKey(lowest)
        && order.isWholeKey(highest)
        && (highest - lowest) >>> MOST_KEY_BITS == 0;
  }

  static int[] of(List<Selection.Slice> slices, int size, KeyOrder order) {
    long[][] prefixes = new long[slices.size()][];
    long lowest = Long.MAX_VALUE;
    long highest = Long.MIN_VALUE;
    for (int i = 0; i < prefixes.length; i++) {
      Selection.Slice slice = slices.get(i);
      prefixes[i] = slice.batch().prefixes(order.key(0));
      lowest = Math.min(lowest, prefixes[i][slice.from()]);
      highest = Math.max(highest, prefixes[i][slice.from() + slice.size() - 1]);
    }
    return sortsByRadix(order, lowest, highest)
        ? byRadix(slices, prefixes, size, lowest)
        : byTournament(slices, prefixes, size, order);
  }

  private static int[] byRadix(
      List<Selection.Slice> slices, long[][] prefixes, int size, long lowest) {
    int sliceBits = Integer.SIZE - Integer.numberOfLeadingZeros(slices.size());
    long[] entries = new long[size];
    for (int slice = 0, filled = 0; slice < prefixes.length; filled += slices.get(slice++).size()) {
      long[] own = prefixes[slice];
      int from = slices.get(slice).from();
      for (int row = 0, count = slices.get(slice).size(); row < count; row++) {
        entries[filled + row] = (own[from + row] - lowest) << sliceBits | slice;
      }
    }
    LongSort.byBits(entries, sliceBits);
    int[] sequence = new int[size];
    for (int row = 0; row < size; row++) {
      sequence[row] = (int) entries[row] & ((1 << sliceBits) - 1);
    }
    return sequence;
  }

  /**
   * Empty unless the first two keys are numbers with no nulls. Most ties are then broken by one
   * more long.
   */
  private static long[][] secondKeys(Batch[] batches, KeyOrder order) {
    long[][] values = new long[order.size() > 1 ? batches.length : 0][];
    for (int i = 0; i < values.length; i++) {
      if (!(batches[i].column(order.key(0).column()) instanceof NumberVector first
              && batches[i].column(order.key(1).column()) instanceof NumberVector second)
          || first.mayHoldNulls()
          || second.mayHoldNulls()) {
        return new long[0][];
      }
      values[i] = second.values();
    }
    return values;
  }

  private static int[] byTournament(
      List<Selection.Slice> slices, long[][] prefixes, int size, KeyOrder order) {
    Batch[] batches = slices.stream().map(Selection.Slice::batch).toArray(Batch[]::new);
    int[] heads = slices.stream().mapToInt(Selection.Slice::from).toArray();
    int[] ends = slices.stream().mapToInt(slice -> slice.from() + slice.size()).toArray();
    long[][] seconds = secondKeys(batches, order);
    MergeTree tree =
        new MergeTree(
            (a, b) -> {
              int result =
                  seconds.length == 0
                      ? 0
                      : Long.compare(seconds[a][heads[a]], seconds[b][heads[b]]);
              return result != 0
                  ? result * (order.key(1).ascending() ? 1 : -1)
                  : order.compare(batches[a], heads[a], batches[b], heads[b]);
            });
    for (int slice = 0; slice < heads.length; slice++) {
      tree.set(slice, prefixes[slice][heads[slice]]);
    }
    int[] sequence = new int[size];
    for (int row = 0; row < size; row++) {
      int slice = tree.winner();
      sequence[row] = slice;
      if (++heads[slice] < ends[slice]) {
        tree.set(slice, prefixes[slice][heads[slice]]);
      } else {
        tree.clear(slice);
      }
    }
    return sequence;
  }
}

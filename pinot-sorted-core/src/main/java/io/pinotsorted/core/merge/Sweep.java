package io.pinotsorted.core.merge;

import io.pinotsorted.core.sort.LongSort;
import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.core.stream.Gallop;
import java.util.List;

/**
 * Merges finely interleaved inputs in bulk, where the prefix is the whole key. It picks a horizon
 * that no input's unseen rows precede, and orders all rows before it by a radix sort, which is
 * several times quicker than a tournament for each.
 *
 * <pre>
 *   a: 1 4 6 │ 9        Every input keeps a row or a bound at or past the horizon,
 *   b: 2 3 7 │ 8        so a sweep never ends a batch.
 * </pre>
 */
final class Sweep {
  /** Fewer rows for each input do not repay finding where each ends. */
  private static final int ROWS_PER_INPUT = 8;

  private static final int FEWEST_ROWS = 128;

  /** Keys that are spread wider take too many passes. */
  private static final int MOST_KEY_BITS = 40;

  private Sweep() {}

  /** The fewest rows for which a sweep of so many inputs pays. */
  static int worthwhileRows(int numInputs) {
    return Math.max(FEWEST_ROWS, ROWS_PER_INPUT * numInputs);
  }

  /**
   * Selects rows, moves the cursors past them, and returns how many. No head is before {@code
   * lowest}.
   */
  static int run(List<Merger.Input> inputs, long lowest, Selection into) {
    long horizon = horizon(inputs, into.room() / inputs.size());
    int[] counts = new int[inputs.size()];
    int total = 0;
    int most = 0;
    for (int i = 0; i < counts.length; i++) {
      Cursor cursor = inputs.get(i).cursor();
      int from = cursor.row();
      counts[i] =
          Gallop.endOfRun(from, from + cursor.remaining(), row -> cursor.prefixAt(row) < horizon)
              - from;
      total += counts[i];
      most = Math.max(most, counts[i]);
    }
    if (most == total || (horizon - lowest) >>> MOST_KEY_BITS != 0) {
      return 0;
    }
    int sliceBits =
        Integer.SIZE - Integer.numberOfLeadingZeros(into.slices().size() + counts.length);
    long[] entries = new long[total];
    for (int i = 0, filled = 0; i < counts.length; filled += counts[i++]) {
      if (counts[i] > 0) {
        Cursor cursor = inputs.get(i).cursor();
        int slice = into.extend(inputs.get(i).sliceIn(into), counts[i]);
        long[] prefixes = cursor.prefixes();
        for (int row = 0, from = cursor.row(); row < counts[i]; row++) {
          entries[filled + row] = (prefixes[from + row] - lowest) << sliceBits | slice;
        }
        cursor.advance(counts[i]);
      }
    }
    LongSort.byBits(entries, sliceBits);
    into.place(entries, (1 << sliceBits) - 1);
    return total;
  }

  /** No input has more than {@code quota} rows before it. */
  private static long horizon(List<Merger.Input> inputs, int quota) {
    long horizon = Long.MAX_VALUE;
    for (Merger.Input input : inputs) {
      Cursor cursor = input.cursor();
      int last = cursor.row() + Math.min(quota, Math.max(0, cursor.remaining() - 1));
      horizon = Math.min(horizon, cursor.prefixAt(last));
    }
    return horizon;
  }
}

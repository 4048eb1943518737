package io.pinotsorted.core.merge;

import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Cuts a range from finely interleaved inputs. It picks a horizon that no input's unseen rows
 * precede, and takes each input's run before it, found by search. No two rows are compared.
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

  private Sweep() {}

  /** The fewest rows for which a sweep of so many inputs pays. */
  static int worthwhileRows(int numInputs) {
    return Math.max(FEWEST_ROWS, ROWS_PER_INPUT * numInputs);
  }

  /**
   * Selects rows, moves the cursors past them, and returns how many. No head is before {@code
   * lowest}.
   */
  static int run(List<Merger.Input> inputs, KeyOrder order, long lowest, Selection into) {
    int quota = into.room() / inputs.size();
    long horizon = Long.MAX_VALUE;
    for (Merger.Input input : inputs) {
      horizon = Math.min(horizon, input.cursor().prefixAt(lastRow(input.cursor(), quota)));
    }
    if (!into.sweepsAnyKey() && !SliceOrder.sortsByRadix(order, lowest, horizon)) {
      return 0;
    }
    long prefix = horizon;
    Key key = order.isWholeKey(prefix) ? Key.START : leastKeyAt(prefix, inputs, order, quota);
    int[] counts = new int[inputs.size()];
    int total = 0;
    int most = 0;
    for (int i = 0; i < counts.length; i++) {
      Cursor cursor = inputs.get(i).cursor();
      int from = cursor.row();
      IntPredicate precedes =
          row ->
              cursor.prefixAt(row) < prefix
                  || (cursor.prefixAt(row) == prefix
                      && key.size() > 0
                      && order.isBefore(cursor.batch(), row, key));
      counts[i] = Gallop.endOfRun(from, from + cursor.remaining(), precedes) - from;
      total += counts[i];
      most = Math.max(most, counts[i]);
    }
    if (most == total) {
      return 0;
    }
    for (int i = 0; i < counts.length; i++) {
      if (counts[i] > 0) {
        into.addSwept(inputs.get(i).sliceIn(into), counts[i]);
        inputs.get(i).cursor().advance(counts[i]);
      }
    }
    into.endRangeIfNearlyFull();
    return total;
  }

  /**
   * The horizon lies no later than this row, so that the input has at most {@code quota} before it.
   */
  private static int lastRow(Cursor cursor, int quota) {
    return cursor.row() + Math.min(quota, Math.max(0, cursor.remaining() - 1));
  }

  private static Key leastKeyAt(long prefix, List<Merger.Input> inputs, KeyOrder order, int quota) {
    return inputs.stream()
        .map(Merger.Input::cursor)
        .filter(cursor -> cursor.prefixAt(lastRow(cursor, quota)) == prefix)
        .map(
            cursor ->
                cursor.hasRow()
                    ? order.keyAt(cursor.batch(), lastRow(cursor, quota))
                    : cursor.headKey())
        .min(order::compare)
        .orElseThrow();
  }
}

package io.pinotsorted.core.stream;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import org.jspecify.annotations.Nullable;

/** Finds where a stream's rows stop tying on its first keys. It is shown each batch in turn. */
public final class RunStarts {
  private final KeyOrder order;
  private final int numKeys;
  private @Nullable Key last;
  private long runs;

  public RunStarts(KeyOrder order, int numKeys) {
    this.order = order;
    this.numKeys = numKeys;
  }

  public int numKeys() {
    return numKeys;
  }

  /** The keys of the latest row. */
  public Key last() {
    return last == null ? Key.START : last;
  }

  /** Whether no row from {@code bound} on ties with the latest. */
  public boolean endsBefore(Key bound) {
    return last != null && order.compare(last, bound.first(numKeys)) < 0;
  }

  /** A 1 for each row that starts a run, and a 0 for the others. The batch is not empty. */
  public int[] in(Batch batch) {
    int[] starts = new int[batch.size()];
    starts[0] = last == null || order.compare(last, order.keyAt(batch, 0, numKeys)) != 0 ? 1 : 0;
    for (int key = 0; key < numKeys; key++) {
      markChanges(batch.column(order.key(key).column()), order.key(key), starts);
    }
    last = order.keyAt(batch, batch.size() - 1, numKeys);
    return starts;
  }

  /** In place of {@link #in}: the number of each row's run, from 1. */
  public long[] numbersIn(Batch batch) {
    int[] starts = in(batch);
    long[] numbers = new long[starts.length];
    long run = runs;
    for (int row = 0; row < starts.length; row++) {
      run += starts[row];
      numbers[row] = run;
    }
    runs = run;
    return numbers;
  }

  private static void markChanges(Vector values, SortKey key, int[] changes) {
    if (values instanceof NumberVector numbers && !numbers.mayHoldNulls()) {
      long[] longs = numbers.values();
      for (int row = 1; row < changes.length; row++) {
        long difference = longs[row] ^ longs[row - 1];
        changes[row] |= (int) ((difference | -difference) >>> 63);
      }
    } else {
      for (int row = 1; row < changes.length; row++) {
        changes[row] |= values.compare(key, row, values, row - 1) == 0 ? 0 : 1;
      }
    }
  }
}

package io.pinotsorted.core.group;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchBuilder;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Numbers the distinct keys from 0, as they first appear. As in Pinot, 1.0 and 1.00 are two. */
public abstract class GroupKeys {
  private final int numKeys;
  private final IntArrayList newRows = new IntArrayList();
  private @Nullable BatchBuilder keys;
  private int size;

  GroupKeys(int numKeys) {
    this.numKeys = numKeys;
  }

  /** The group of each row. The keys are the first columns. */
  public final int[] assign(Batch batch) {
    int[] groups = number(batch);
    newRows.size(batch.size());
    int[] rows = newRows.elements();
    int before = size;
    int next = before;
    for (int row = 0; row < groups.length; row++) {
      rows[next - before] = row;
      next += groups[row] == next ? 1 : 0;
    }
    size = next;
    if (keys == null) {
      keys = new BatchBuilder(Arrays.copyOf(batch.storedTypes(), numKeys));
    }
    keys.addAll(batch, rows, size - before);
    return groups;
  }

  /** A key that is new gets the next number from {@link #size} on. */
  abstract int[] number(Batch batch);

  public final int size() {
    return size;
  }

  public long bytes() {
    return keys == null ? 0 : keys.bytes();
  }

  /** Gives the first keys. The rest are numbered from 0 again. */
  public Batch take(int count) {
    BatchBuilder held = requireNonNull(keys);
    Vector[] columns = held.take();
    int[] rest = IntStream.range(count, size).toArray();
    if (rest.length > 0) {
      held.addAll(new Batch(columns, size), rest, rest.length);
    }
    size = rest.length;
    return new Batch(columns, count);
  }
}

package io.pinotsorted.core.group;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchBuilder;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Numbers the distinct keys from 0, as they first appear. As in Pinot, 1.0 and 1.00 are two. */
public abstract class GroupKeys {
  private final int numKeys;

  private @Nullable BatchBuilder keys;
  private int size;

  GroupKeys(int numKeys) {
    this.numKeys = numKeys;
  }

  /** The group of each row. The keys are the first columns. */
  public final int[] assign(Batch batch) {
    int[] groups = number(batch);
    int before = size;
    size = sizeAfter(groups);
    int[] rows = KeyTable.firstRows(groups, before, size);
    if (keys == null) {
      keys = new BatchBuilder(Arrays.copyOf(batch.storedTypes(), numKeys));
    }
    if (rows.length > 0) {
      keys.addAll(batch.firstColumns(numKeys), rows, rows.length);
    }
    return groups;
  }

  /** A key that is new gets the next number from {@link #size} on. */
  abstract int[] number(Batch batch);

  /** How many keys there are, with those that have just been numbered. */
  abstract int sizeAfter(int[] groups);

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

package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/**
 * A hash table of one right row for each key. An entry points into the input's batch while that
 * lasts, so a key that recurs within a batch is copied only once.
 */
final class RowPerKey {
  static final int ABSENT = -1;

  private static final int MIN_ENTRIES = 8;
  private static final int COPIED = -1;

  /** Two slots, a hash and a row number. */
  private static final int INDEX_BYTES_PER_ENTRY = 4 * Integer.BYTES;

  private final JoinContext context;
  private final IntArrayList changed = new IntArrayList();

  /** Open-addressed and at most half full. A slot has its entry's number plus one. */
  private int[] slots = new int[2 * MIN_ENTRIES];

  private int[] hashes = new int[MIN_ENTRIES];
  private int[] openRows = new int[MIN_ENTRIES];
  private int size;
  private Batch open = Batch.EMPTY;
  private final Vector[] columns;
  private Batch copied = Batch.EMPTY;
  private long objectBytes;

  RowPerKey(JoinContext context) {
    this.context = context;
    this.columns = Vector.allocate(context.rightSchema.getStoredColumnDataTypes(), 0);
  }

  int size() {
    return size;
  }

  /** The entry with the key of a row, whose keys are the left ones of {@code pairs}. */
  int find(KeyPairs pairs, Batch batch, int row, int hash) {
    int mask = slots.length - 1;
    for (int slot = hash & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
      int entry = slots[slot] - 1;
      if (hashes[entry] == hash && pairs.areEqual(batch, row, batchOf(entry), rowOf(entry))) {
        return entry;
      }
      context.countWork();
    }
    return ABSENT;
  }

  Batch batchOf(int entry) {
    return openRows[entry] == COPIED ? copied : open;
  }

  int rowOf(int entry) {
    return openRows[entry] == COPIED ? entry : openRows[entry];
  }

  /** Replaces an entry's row, or adds an entry if it is {@link #ABSENT}. */
  void put(int known, Batch batch, int row, int hash) {
    int entry = known == ABSENT ? newEntry(hash) : known;
    if (openRows[entry] == COPIED) {
      changed.add(entry);
    }
    open = batch;
    openRows[entry] = row;
  }

  /**
   * Lets go of the input's batch, and gives every entry's row. It overwrites what it gave before.
   */
  Batch copyRowsIn() {
    for (int column = 0; column < columns.length; column++) {
      if (columns[column].capacity() < size) {
        columns[column] = columns[column].copyOf(0, copied.size(), hashes.length);
      }
      Vector values = columns[column];
      for (int i = 0; i < changed.size(); i++) {
        int entry = changed.getInt(i);
        if (values instanceof ObjectVector) {
          objectBytes +=
              ValueSize.of(open.column(column).get(openRows[entry]))
                  - ValueSize.of(values.get(entry));
        }
        values.copy(open.column(column), openRows[entry], entry, 1);
      }
    }
    changed.forEach(entry -> openRows[entry] = COPIED);
    changed.clear();
    long bytes =
        objectBytes
            + hashes.length * (INDEX_BYTES_PER_ENTRY + (long) ValueSize.SLOT * columns.length);
    copied = Batch.measured(columns, size, bytes, Math.max(copied.widestRow(), open.widestRow()));
    open = Batch.EMPTY;
    return copied;
  }

  private int newEntry(int hash) {
    if (size == hashes.length) {
      hashes = Arrays.copyOf(hashes, 2 * size);
      openRows = Arrays.copyOf(openRows, 2 * size);
      slots = new int[4 * size];
      for (int entry = 0; entry < size; entry++) {
        place(entry);
      }
    }
    hashes[size] = hash;
    openRows[size] = COPIED;
    place(size);
    return size++;
  }

  private void place(int entry) {
    int mask = slots.length - 1;
    int slot = hashes[entry] & mask;
    while (slots[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    slots[slot] = entry + 1;
  }
}

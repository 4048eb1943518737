package io.pinotsorted.core.hash;

import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Numbers distinct objects from 0, as they first appear. It keeps their hashes, so neither a search
 * nor growing has to reach an object that is not the one sought.
 */
final class ObjectIds {
  /** At most half full. Each is a hash and then an id plus one, or 0. */
  private long[] slots = {0};

  private @Nullable Object[] values = {};
  private int size;

  int size() {
    return size;
  }

  /** Without the objects. */
  long bytes() {
    return (long) Long.BYTES * slots.length + (long) Integer.BYTES * values.length;
  }

  int find(@Nullable Object value) {
    return (int) slots[slotOf(value, hashOf(value))] - 1;
  }

  /** Sets the ids of a vector's first values. */
  void add(Vector added, int[] ids) {
    int before = size;
    for (int row = 0; row < ids.length; row++) {
      if (size == values.length) {
        grow(KeyTable.roomAfter(size, size - before, row, ids.length - row));
      }
      ids[row] = add(added.get(row));
    }
  }

  int add(@Nullable Object value) {
    if (size == values.length) {
      grow(KeyTable.roomAfter(size, 0, 0, 0));
    }
    int hash = hashOf(value);
    int slot = slotOf(value, hash);
    if (slots[slot] == 0) {
      values[size++] = value;
      slots[slot] = (long) hash << Integer.SIZE | size;
    }
    return (int) slots[slot] - 1;
  }

  private static int hashOf(@Nullable Object value) {
    return HashCommon.mix(Objects.hashCode(value));
  }

  private int slotOf(@Nullable Object value, int hash) {
    int mask = slots.length - 1;
    int slot = hash & mask;
    while (slots[slot] != 0
        && (slots[slot] >> Integer.SIZE != hash
            || !Objects.equals(values[(int) slots[slot] - 1], value))) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private void grow(int room) {
    values = Arrays.copyOf(values, room);
    long[] old = slots;
    slots = new long[2 * values.length];
    int mask = slots.length - 1;
    for (long entry : old) {
      int slot = (int) (entry >> Integer.SIZE) & mask;
      while (entry != 0 && slots[slot] != 0) {
        slot = (slot + 1) & mask;
      }
      slots[slot] |= entry;
    }
  }
}

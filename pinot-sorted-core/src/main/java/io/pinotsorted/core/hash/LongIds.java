package io.pinotsorted.core.hash;

import io.pinotsorted.core.vector.NumberRun;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Numbers distinct longs from 0, as they first appear. While they are dense it indexes them
 * directly, and otherwise it hashes them.
 *
 * <pre>
 *   values  40 48 56 40     slot = (value - 40) / 8. A hash exchange leaves a worker keys with
 *   ids      0  1  2  0     the same low bits, so those bits do not count against density.
 * </pre>
 */
final class LongIds {
  /** A direct index is then at most a third larger than a hash table may be, and far quicker. */
  private static final int SLOTS_PER_VALUE = 16;

  private static final int FEWEST_SLOTS = 16;
  private static final int MOST_DIRECT_SLOTS = 1 << 24;

  /** Values that keep spreading are hashed, as each wider index is built from the start. */
  private static final int MOST_WIDENINGS = 8;

  /** Each is an id plus one, or 0. */
  private int[] slots = {};

  /** By id. Null while the index is direct. */
  private long @Nullable [] values;

  private long least;
  private int shift;
  private int widenings;
  private int size;

  int size() {
    return size;
  }

  long bytes() {
    return (long) Integer.BYTES * slots.length
        + (values == null ? 0L : (long) Long.BYTES * values.length);
  }

  /** An id that no long has. */
  int reserve() {
    return size++;
  }

  /** Sets the ids of some runs, end to end, and gives the next ones to values that are new. */
  void addAll(List<NumberRun> runs, int[] ids) {
    expect(runs);
    int at = 0;
    for (NumberRun run : runs) {
      add(run.values(), run.from(), run.to(), ids, at - run.from());
      at += run.to() - run.from();
    }
  }

  /** Call it before {@link #add}, with all the values that are to be added. No run is empty. */
  void expect(List<NumberRun> coming) {
    if (values != null) {
      return;
    }
    long origin = slots.length == 0 ? coming.get(0).values()[coming.get(0).from()] : least;
    long low = origin;
    long high = origin + ((long) Math.max(0, slots.length - 1) << shift);
    long varying = slots.length <= 1 ? 0 : 1L << shift;
    int count = 0;
    for (NumberRun run : coming) {
      long[] own = run.values();
      for (int i = run.from(), to = run.to(); i < to; i++) {
        low = Math.min(low, own[i]);
        high = Math.max(high, own[i]);
        varying |= own[i] ^ origin;
      }
      count += run.to() - run.from();
    }
    int newShift = varying == 0 ? 0 : Long.numberOfTrailingZeros(varying);
    long last = (high - low) >>> newShift;
    if (slots.length > 0 && last == slots.length - 1 && newShift == shift) {
      return;
    }
    long most = Math.min(MOST_DIRECT_SLOTS, FEWEST_SLOTS + SLOTS_PER_VALUE * ((long) size + count));
    if (last >= 0 && last < most && widenings++ < MOST_WIDENINGS) {
      widen(low, newShift, (int) last + 1);
    } else {
      startHashing();
    }
  }

  /**
   * As {@link #addAll}, for a range of values. The id of the one at i goes to {@code i + offset}.
   */
  void add(long[] added, int from, int to, int[] ids, int offset) {
    if (values == null) {
      addDirectly(added, from, to, ids, offset);
      return;
    }
    int before = size;
    for (int i = from; i < to; i++) {
      int slot = slotOf(added[i], values);
      if (slots[slot] == 0) {
        if (size >= values.length) {
          int room = KeyTable.roomAfter(size, size - before, i - from, to - i);
          rehash(Arrays.copyOf(values, room));
          slot = slotOf(added[i], values);
        }
        values[size] = added[i];
        slots[slot] = ++size;
      }
      ids[i + offset] = slots[slot] - 1;
    }
  }

  /** Sets the ids of the first values, and {@link KeyTable#ABSENT} where there is none. */
  void find(long[] sought, int count, int[] ids) {
    int[] table = slots;
    long[] known = values;
    if (known != null) {
      // A loop with no branch comes first, so that the processor fetches many slots at once.
      int mask = table.length - 1;
      for (int i = 0; i < count; i++) {
        ids[i] = table[(int) HashCommon.mix(sought[i]) & mask] - 1;
      }
      for (int i = 0; i < count; i++) {
        if (ids[i] >= 0 && known[ids[i]] != sought[i]) {
          ids[i] = table[slotOf(sought[i], known)] - 1;
        }
      }
      return;
    }
    long low = least;
    int bits = shift;
    for (int i = 0; i < count; i++) {
      // A value with other low bits is turned far past the end.
      long slot = Long.rotateRight(sought[i] - low, bits);
      ids[i] = slot >= 0 && slot < table.length ? table[(int) slot] - 1 : KeyTable.ABSENT;
    }
  }

  /** The ids by ascending value, if they are indexed directly. */
  int @Nullable [] ascending() {
    if (values != null) {
      return null;
    }
    int[] ids = new int[size];
    for (int slot = 0, count = 0; slot < slots.length && count < size; slot++) {
      ids[count] = slots[slot] - 1;
      count += -slots[slot] >>> 31;
    }
    return ids;
  }

  private void addDirectly(long[] added, int from, int to, int[] ids, int offset) {
    int[] table = slots;
    long low = least;
    int bits = shift;
    int count = size;
    // With no branch, as whether a value is new is as good as random.
    for (int i = from; i < to; i++) {
      int slot = (int) ((added[i] - low) >>> bits);
      int known = table[slot];
      int isNew = (known - 1) >> 31;
      count -= isNew;
      known |= count & isNew;
      table[slot] = known;
      ids[i + offset] = known - 1;
    }
    size = count;
  }

  private void widen(long low, int newShift, int length) {
    int[] wider = new int[length];
    for (int slot = 0; slot < slots.length; slot++) {
      wider[(int) ((least + ((long) slot << shift) - low) >>> newShift)] = slots[slot];
    }
    slots = wider;
    least = low;
    shift = newShift;
  }

  private void startHashing() {
    long[] byId = new long[Math.max(FEWEST_SLOTS, HashCommon.nextPowerOfTwo(size + 1))];
    for (int slot = 0; slot < slots.length; slot++) {
      if (slots[slot] != 0) {
        byId[slots[slot] - 1] = least + ((long) slot << shift);
      }
    }
    rehash(byId);
  }

  /** The table is then at most a quarter full, so that most searches end at their first slot. */
  private void rehash(long[] byId) {
    int[] old = slots;
    values = byId;
    slots = new int[4 * byId.length];
    for (int entry : old) {
      if (entry != 0) {
        slots[slotOf(byId[entry - 1], byId)] = entry;
      }
    }
  }

  /** The slot that has the value, or else the empty one where it belongs. */
  private int slotOf(long value, long[] known) {
    int[] table = slots;
    int mask = table.length - 1;
    int slot = (int) HashCommon.mix(value) & mask;
    while (table[slot] != 0 && known[table[slot] - 1] != value) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}

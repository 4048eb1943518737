package io.pinotsorted.orderby.narrow;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.stream.Batch;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** For each key, the least few of the prefixes that it has been offered. */
final class BestTimes {
  private final int count;
  private final MemoryLease memory;
  private final KeyTable keys = new KeyTable(1);

  /** A heap of {@link #count} for each key, with the greatest first. */
  private long[] heaps = {};

  private long keyBytes;
  private long held;

  BestTimes(int count, MemoryLease memory) {
    this.count = count;
    this.memory = memory;
  }

  /** The id of each row's key, which is its first column; or null if there is no room for them. */
  int @Nullable [] add(Batch rows) {
    int before = keys.size();
    int[] ids = keys.add(rows);
    keyBytes += rows.bytes() / rows.size() * (keys.size() - before);
    long slots = (long) keys.size() * count;
    long length = slots > heaps.length ? 2 * slots : heaps.length;
    long bytes = keys.bytes() + keyBytes + Long.BYTES * length;
    if (length > Integer.MAX_VALUE / 2 || (bytes > held && !memory.tryHold(bytes - held))) {
      return null;
    }
    held = Math.max(held, bytes);
    if (length > heaps.length) {
      int known = heaps.length;
      heaps = Arrays.copyOf(heaps, (int) length);
      Arrays.fill(heaps, known, heaps.length, Long.MAX_VALUE);
    }
    return ids;
  }

  int[] find(Batch rows) {
    return keys.find(rows);
  }

  /** A row of this key with a greater prefix is not among its first. The id may be absent. */
  long last(int id) {
    return id < 0 || (long) id * count >= heaps.length ? Long.MAX_VALUE : heaps[id * count];
  }

  void offer(int id, long prefix) {
    int root = id * count;
    if (prefix >= heaps[root]) {
      return;
    }
    int at = 0;
    for (int child = 1; child < count; child = 2 * at + 1) {
      child += child + 1 < count && heaps[root + child + 1] > heaps[root + child] ? 1 : 0;
      if (heaps[root + child] <= prefix) {
        break;
      }
      heaps[root + at] = heaps[root + child];
      at = child;
    }
    heaps[root + at] = prefix;
  }
}

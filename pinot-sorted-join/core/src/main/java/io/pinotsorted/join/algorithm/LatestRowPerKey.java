package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.spill.RowSize;
import org.jspecify.annotations.Nullable;

/**
 * The latest right row of each key, in an open-addressed table. When the table outgrows its budget,
 * all of its rows move to an indexed log on disk, which is searched for the keys that it lacks.
 */
final class LatestRowPerKey implements LatestRows {
  private static final String HOLDER = "the latest row of each key";
  private static final int MIN_SLOTS = 16;

  /** A row's share of the two arrays, when they are a quarter full. */
  private static final int SLOT_BYTES = 32;

  private final JoinContext context;
  private final KeyPairs keys;
  private final KeyPairs rightKeys;
  private final NearerRow nearer;
  private final MemoryLease lease;
  private final RowBuffer log;
  private final KeyIndex logIndex;
  private @Nullable Object[] @Nullable [] rows = new Object[MIN_SLOTS][];
  private int[] hashes = new int[MIN_SLOTS];
  private int size;

  /** The row that was being offered when rows last moved to disk. None there is later. */
  private @Nullable Object @Nullable [] lastSpilled;

  LatestRowPerKey(JoinContext context, NearerRow nearer) {
    this.context = context;
    this.keys = context.keys;
    this.rightKeys = keys.rightWithRight();
    this.nearer = nearer;
    this.lease = new MemoryLease(context.workspace);
    this.log = new RowBuffer(context.workspace, HOLDER, 0);
    this.logIndex = new KeyIndex(context, log);
  }

  @Override
  public boolean offer(@Nullable Object[] row) {
    int hash = keys.hashRight(row);
    int slot = slotOf(rightKeys, row, hash);
    @Nullable Object[] held = rows[slot];
    @Nullable Object[] rival = held;
    if (held == null && lastSpilled != null && nearer.haveSameTime(row, lastSpilled)) {
      rival = findOnDisk(rightKeys, row);
    }
    if (rival != null && !nearer.replaces(row, rival)) {
      return true;
    }
    if (held == null && !context.quota.allows(size + log.size() + 1)) {
      return false;
    }
    long growth = RowSize.of(row) + (held == null ? SLOT_BYTES : -RowSize.of(held));
    rows[slot] = row;
    hashes[slot] = hash;
    size += held == null ? 1 : 0;
    if (growth <= 0) {
      lease.giveBack(-growth);
    }
    if (size > context.quota.maxRowsInMemory() || (growth > 0 && !lease.tryTake(growth))) {
      spill();
      lastSpilled = row;
    } else if (2 * size > rows.length) {
      grow();
    }
    return true;
  }

  @Override
  public @Nullable Object @Nullable [] find(@Nullable Object[] leftRow) {
    @Nullable Object[] row = rows[slotOf(keys, leftRow, keys.hashLeft(leftRow))];
    return row != null || log.isEmpty() ? row : findOnDisk(keys, leftRow);
  }

  @Override
  public void clear() {
    emptyTable();
    log.close();
    logIndex.close();
    lastSpilled = null;
  }

  /** The slot that has the key, or the empty one where it belongs. */
  private int slotOf(KeyPairs pairs, @Nullable Object[] row, int hash) {
    int mask = rows.length - 1;
    for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
      @Nullable Object[] held = rows[slot];
      if (held == null || (hashes[slot] == hash && pairs.areEqual(row, held))) {
        return slot;
      }
      context.countWork();
    }
  }

  private @Nullable Object @Nullable [] findOnDisk(KeyPairs pairs, @Nullable Object[] row) {
    long number = logIndex.newestFor(pairs, row);
    return number == KeyIndex.NONE ? null : log.row(number);
  }

  private void spill() {
    context.workspace.requireSpill(HOLDER);
    @Nullable Object[] @Nullable [] full = rows;
    // First, so that the log's index can have the memory.
    emptyTable();
    for (@Nullable Object[] row : full) {
      if (row != null) {
        context.countWork();
        logIndex.add(row);
      }
    }
  }

  private void emptyTable() {
    rows = new Object[MIN_SLOTS][];
    hashes = new int[MIN_SLOTS];
    size = 0;
    lease.giveBackAll();
  }

  private void grow() {
    @Nullable Object[] @Nullable [] oldRows = rows;
    int[] oldHashes = hashes;
    rows = new Object[2 * oldRows.length][];
    hashes = new int[rows.length];
    for (int i = 0; i < oldRows.length; i++) {
      @Nullable Object[] row = oldRows[i];
      if (row != null) {
        int slot = slotOf(rightKeys, row, oldHashes[i]);
        rows[slot] = row;
        hashes[slot] = oldHashes[i];
      }
    }
  }
}

package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.stream.Batch;

/**
 * The latest right row of each key. When their table outgrows its budget, all of its rows move to
 * an indexed log on disk, which is searched for the keys that the table lacks.
 */
final class LatestRowPerKey implements LatestRows {
  private static final String HOLDER = "the latest row of each key";

  private final JoinContext context;
  private final KeyPairs keys;
  private final KeyPairs rightKeys;
  private final NearerRow nearer;
  private final MemoryLease memory;
  private final BuildBuffer log;
  private RowPerKey table;
  private long bytesHeld;
  private Batch found = Batch.EMPTY;
  private Batch offered = Batch.EMPTY;
  private int offeredRow;

  /** The row that had been offered last when rows last moved to disk. None there is later. */
  private Batch lastSpilled = Batch.EMPTY;

  LatestRowPerKey(JoinContext context, NearerRow nearer) {
    this.context = context;
    this.keys = context.keys;
    this.rightKeys = keys.rightWithRight();
    this.nearer = nearer;
    this.memory = new MemoryLease(context.workspace);
    this.log = new BuildBuffer(context, HOLDER, 0, true);
    this.table = new RowPerKey(context);
  }

  @Override
  public boolean offer(Batch batch, int row) {
    offered = batch;
    offeredRow = row;
    int entry = table.entryOfRight(batch, row);
    int rival = NO_MATCH;
    if (table.hasRow(entry)) {
      rival = seekInTable(entry);
    } else if (!lastSpilled.isEmpty() && nearer.haveSameTime(batch, row, lastSpilled, 0)) {
      rival = seekOnDisk(rightKeys, batch, row);
    }
    if (rival != NO_MATCH && !nearer.replaces(batch, row, found, rival)) {
      return true;
    }
    if (!table.hasRow(entry) && context.quota.grant(table.size() + log.size(), 1) == 0) {
      return false;
    }
    table.put(entry, batch, row);
    return true;
  }

  @Override
  public int seekMatch(Batch leftBatch, int leftRow) {
    int entry = table.findLeft(leftBatch, leftRow);
    return entry != RowPerKey.ABSENT ? seekInTable(entry) : seekOnDisk(keys, leftBatch, leftRow);
  }

  @Override
  public Batch batch() {
    return found;
  }

  @Override
  public void leaveBatch() {
    if (offered.isEmpty()) {
      return;
    }
    Batch rows = table.copyRowsIn();
    long growth = rows.bytes() - bytesHeld;
    if (table.size() <= context.quota.maxRowsInMemory()
        && (growth <= 0 || memory.tryHold(growth))) {
      bytesHeld = rows.bytes();
      memory.shrinkTo(bytesHeld);
    } else {
      context.workspace.requireSpill(HOLDER);
      // First, so that the log's index can have the memory.
      Batch keyed = table.rows();
      emptyTable();
      log.admit(keyed, 0, keyed.size());
      log.leaveBatch();
      lastSpilled = offered.slice(offeredRow, offeredRow + 1);
    }
    offered = Batch.EMPTY;
  }

  @Override
  public void clear() {
    emptyTable();
    log.close();
    lastSpilled = Batch.EMPTY;
    offered = Batch.EMPTY;
  }

  private int seekInTable(int entry) {
    found = table.batchOf(entry);
    return table.rowOf(entry);
  }

  private int seekOnDisk(KeyPairs pairs, Batch batch, int row) {
    long number = log.isEmpty() ? BuildBuffer.NONE : log.firstFor(pairs, batch, row);
    if (number == BuildBuffer.NONE) {
      return NO_MATCH;
    }
    int match = log.seek(number);
    found = log.batch();
    return match;
  }

  private void emptyTable() {
    table = new RowPerKey(context);
    bytesHeld = 0;
    memory.releaseAll();
  }
}

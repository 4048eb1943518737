package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.Batch;

/** The latest right row, where the inputs' order brings one key at a time. */
final class LatestRow implements LatestRows {
  private final NearerRow nearer;
  private Batch held = Batch.EMPTY;
  private int heldRow = NO_MATCH;

  LatestRow(NearerRow nearer) {
    this.nearer = nearer;
  }

  @Override
  public boolean offer(Batch batch, int row) {
    if (heldRow == NO_MATCH || nearer.replaces(batch, row, held, heldRow)) {
      held = batch;
      heldRow = row;
    }
    return true;
  }

  @Override
  public int seekMatch(Batch leftBatch, int leftRow) {
    return heldRow;
  }

  @Override
  public Batch batch() {
    return held;
  }

  @Override
  public void leaveBatch() {
    if (heldRow != NO_MATCH) {
      held = held.slice(heldRow, heldRow + 1);
      heldRow = 0;
    }
  }

  @Override
  public void clear() {
    held = Batch.EMPTY;
    heldRow = NO_MATCH;
  }
}

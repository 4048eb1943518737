package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.join.spec.Comparison;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ASOF join. Time is read in the direction that puts every right row which can match a left row
 * before it, so the match is the latest right row seen with the left row's key.
 */
final class AsofMatcher implements Matcher {
  private final JoinContext context;
  private final Cursor left;
  private final Cursor right;
  private final JoinOutput output;
  private final KeyPairs mergedKeys;
  private final SortKey leftTime;
  private final int rightTime;
  private final boolean strict;
  private final LatestRows latest;

  /**
   * A right row with the merged keys that all held rows have. Its batch is empty if none is held.
   */
  private Batch heldKey = Batch.EMPTY;

  private int heldKeyRow;

  AsofMatcher(JoinContext context, Comparison match) {
    SortKey time = context.spec.rightOrder().get(context.spec.mergedKeys());
    this.context = context;
    this.left = context.left;
    this.right = context.right;
    this.output = context.output;
    this.mergedKeys = context.mergedKeys;
    this.leftTime = context.spec.leftOrder().get(context.spec.mergedKeys());
    this.rightTime = time.column();
    this.strict = match.operator().isStrict();
    boolean oneKeyAtATime =
        context.keys.isEmpty() || (!mergedKeys.isEmpty() && mergedKeys.tieMeansEqual());
    NearerRow nearer = new NearerRow(time, List.of(context.rightSchema.getColumnNames()));
    this.latest = oneKeyAtATime ? new LatestRow(nearer) : new LatestRowPerKey(context, nearer);
  }

  @Override
  public @Nullable Cursor advance() {
    while (!output.isFull()) {
      if (!context.hasHead(left)) {
        return left;
      }
      Batch batch = left.batch();
      int row = left.row();
      if (holdsRows() && mergedKeys.compare(batch, row, heldKey, heldKeyRow) != 0) {
        release();
      }
      boolean hasTime = !batch.column(leftTime.column()).isNull(row);
      if (hasTime && !catchUp(batch, row)) {
        return right;
      }
      if (!left.hasRow()) {
        return left;
      }
      int match = hasTime ? latest.seekMatch(batch, row) : LatestRows.NO_MATCH;
      if (match == LatestRows.NO_MATCH) {
        output.passLeft(left, 1);
      } else {
        output.match(left, latest.batch(), match);
        left.advance(1);
      }
    }
    return null;
  }

  @Override
  public void leaveRightBatch() {
    if (holdsRows()) {
      heldKey = heldKey.slice(heldKeyRow, heldKeyRow + 1);
      heldKeyRow = 0;
      latest.leaveBatch();
    }
  }

  @Override
  public boolean holdsRows() {
    return !heldKey.isEmpty();
  }

  @Override
  public void release() {
    heldKey = Batch.EMPTY;
    latest.clear();
  }

  @Override
  public void close() {
    release();
  }

  /**
   * Reads the right rows that come before the left head. Returns false if it needs another batch.
   */
  private boolean catchUp(Batch leftBatch, int leftRow) {
    Vector time = leftBatch.column(leftTime.column());
    while (context.hasHead(right)) {
      Batch batch = right.batch();
      int row = right.row();
      int keyOrder = mergedKeys.compare(leftBatch, leftRow, batch, row);
      if (keyOrder < 0
          || (keyOrder == 0
              && time.compare(leftTime, leftRow, batch.column(rightTime), row)
                  < (strict ? 1 : 0))) {
        return true;
      }
      if (!right.hasRow()) {
        return false;
      }
      right.advance(1);
      if (keyOrder > 0) {
        output.countUnmatched(0, 1);
      } else {
        if (!holdsRows()) {
          heldKey = batch;
          heldKeyRow = row;
        }
        if (!latest.offer(batch, row)) {
          right.close();
        }
      }
    }
    return right.isEnded();
  }
}

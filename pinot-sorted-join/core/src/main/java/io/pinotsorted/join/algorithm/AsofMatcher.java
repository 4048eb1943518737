package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.OrderedCursor;
import io.pinotsorted.join.spec.Comparison;
import org.jspecify.annotations.Nullable;

/**
 * The ASOF join. Time is read in the direction that puts every right row which can match a left row
 * before it, so the match is the latest right row seen with the left row's key.
 */
final class AsofMatcher implements Matcher {
  private final OrderedCursor left;
  private final OrderedCursor right;
  private final JoinOutput output;
  private final KeyPairs mergedKeys;
  private final SortKey leftTime;
  private final SortKey rightTime;
  private final boolean strict;
  private final boolean prefixIsTime;
  private final LatestRows latest;

  /** A right row with the merged keys that all held rows have, or null if none is held. */
  private @Nullable Object @Nullable [] heldKey;

  AsofMatcher(JoinContext context, Comparison match) {
    this.left = context.left;
    this.right = context.right;
    this.output = context.output;
    this.mergedKeys = context.mergedKeys;
    this.leftTime = context.spec.leftOrder().get(context.spec.mergedKeys());
    this.rightTime = context.spec.rightOrder().get(context.spec.mergedKeys());
    this.strict = match.operator().isStrict();
    this.prefixIsTime = mergedKeys.isEmpty();
    boolean oneKeyAtATime =
        context.keys.isEmpty() || (!mergedKeys.isEmpty() && mergedKeys.tieMeansEqual());
    NearerRow nearer = new NearerRow(rightTime, context.rightColumns);
    this.latest = oneKeyAtATime ? new LatestRow(nearer) : new LatestRowPerKey(context, nearer);
  }

  @Override
  public void advance() {
    while (left.hasRow() && output.room() > 0) {
      @Nullable Object[] leftRow = left.row();
      Object time = leftRow[leftTime.column()];
      if (heldKey != null && mergedKeys.compare(leftRow, heldKey) != 0) {
        release();
      }
      if (time != null && !catchUp(leftRow, time)) {
        return;
      }
      @Nullable Object[] match = time == null ? null : latest.find(leftRow);
      if (match == null) {
        output.unmatchedLeft(leftRow);
      } else {
        output.match(leftRow, match);
      }
      left.advance(1);
    }
  }

  @Override
  public boolean holdsRows() {
    return heldKey != null;
  }

  @Override
  public void release() {
    heldKey = null;
    latest.clear();
  }

  @Override
  public void close() {
    release();
  }

  /** Reads the right rows that come before the left row. Returns false if it needs a new block. */
  private boolean catchUp(@Nullable Object[] leftRow, Object time) {
    while (right.hasRow()) {
      @Nullable Object[] rightRow = right.row();
      int keyOrder = mergedKeys.compare(leftRow, rightRow);
      if (keyOrder < 0 || (keyOrder == 0 && compareTime(time, rightRow) < (strict ? 1 : 0))) {
        return true;
      }
      right.advance(1);
      if (keyOrder == 0) {
        heldKey = heldKey == null ? rightRow : heldKey;
        if (!latest.offer(rightRow)) {
          right.close();
        }
      }
    }
    return right.isEnded();
  }

  private int compareTime(Object time, @Nullable Object[] rightRow) {
    if (prefixIsTime && left.prefix() != right.prefix()) {
      return Long.compare(left.prefix(), right.prefix());
    }
    return leftTime.compare(time, rightRow[rightTime.column()]);
  }
}

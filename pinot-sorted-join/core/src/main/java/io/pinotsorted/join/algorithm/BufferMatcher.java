package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinType;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The equi join and the interval join. For each left row in turn, a window over the right input is
 * brought to exactly the rows that match it on the merged keys and on time, and is then probed. An
 * equi join's window is one key's rows.
 *
 * <pre>
 *   right:  passed │ window │ ahead        A row that leaves the window unmatched is padded then,
 *   left:            ▲ row                 and a left row as soon as it has been probed.
 * </pre>
 */
final class BufferMatcher implements Matcher {
  private enum Place {
    PASSED,
    WITHIN,
    AHEAD
  }

  private final JoinContext context;
  private final Cursor left;
  private final Cursor right;
  private final JoinOutput output;
  private final KeyPairs mergedKeys;
  private final @Nullable TimeBounds bounds;
  private final BuildBuffer held;
  private final @Nullable BulkMatcher bulk;
  private final boolean firstMatchDecides;
  private final IntPredicate rightIsPassed;
  private final IntPredicate rightIsWithin;
  private final IntPredicate leftIsBeforeRight;

  /** The window row at which the current left row's probe paused, if it did. */
  private long resumeAt = BuildBuffer.NONE;

  private boolean leftRowMatched;

  BufferMatcher(JoinContext context) {
    Interval interval = context.spec.interval();
    this.context = context;
    this.left = context.left;
    this.right = context.right;
    this.output = context.output;
    this.mergedKeys = context.mergedKeys;
    this.bounds = interval == null ? null : new TimeBounds(interval);
    boolean indexed = mergedKeys.isEmpty() && !context.keys.isEmpty();
    this.held =
        new BuildBuffer(
            context,
            interval == null ? "a key group" : "a time window",
            context.quota.maxRowsInMemory(),
            indexed);
    this.firstMatchDecides =
        context.spec.type() == JoinType.SEMI && interval == null && context.everyPairMatches();
    this.bulk = interval == null ? new BulkMatcher(context) : null;
    this.rightIsPassed = row -> placeOf(right.batch(), row) == Place.PASSED;
    this.rightIsWithin = row -> placeOf(right.batch(), row) == Place.WITHIN;
    this.leftIsBeforeRight =
        row -> mergedKeys.compare(left.batch(), row, right.batch(), right.row()) < 0;
  }

  @Override
  public @Nullable Cursor advance() {
    Cursor starved = null;
    while (starved == null && !output.isFull()) {
      if (resumeAt != BuildBuffer.NONE) {
        probe(resumeAt);
      } else if (bulk == null || !held.isEmpty() || !bulk.advance()) {
        starved = context.hasHead(left) ? step() : left;
      }
    }
    return starved;
  }

  @Override
  public void leaveRightBatch() {
    held.leaveBatch();
  }

  @Override
  public boolean holdsRows() {
    return !held.isEmpty();
  }

  @Override
  public void release() {
    if (!context.spec.type().padsRightRows()) {
      held.clear();
    }
    while (!output.isFull() && !held.isEmpty()) {
      dropOldest();
    }
  }

  @Override
  public void close() {
    held.close();
  }

  /** Brings the window one step nearer to the left head's, or probes it once it is that. */
  private @Nullable Cursor step() {
    if (mergedKeys.leftHasNull(left.batch(), left.row())
        || (bounds != null && !bounds.moveTo(left.batch(), left.row()))) {
      return passLeft(1);
    }
    if (!held.isEmpty() && oldestIsPassed()) {
      dropPassed();
      return null;
    }
    if (!right.isEnded()) {
      Place place = context.hasHead(right) ? placeOf(right.batch(), right.row()) : Place.PASSED;
      if (place != Place.AHEAD) {
        return right.hasRow() ? takeRight(place) : right;
      }
    }
    if (!left.hasRow()) {
      return left;
    }
    if (held.isEmpty()) {
      return passLeft(right.isEnded() ? left.remaining() : runOf(left, leftIsBeforeRight));
    }
    leftRowMatched = false;
    probe(held.firstFor(context.keys, left.batch(), left.row()));
    return null;
  }

  private @Nullable Cursor passLeft(int count) {
    if (!left.hasRow()) {
      return left;
    }
    output.passLeft(left, count);
    return null;
  }

  private @Nullable Cursor takeRight(Place place) {
    if (place == Place.PASSED) {
      output.passRight(right, runOf(right, rightIsPassed));
    } else if (!firstMatchDecides) {
      int wanted = runOf(right, rightIsWithin);
      int admitted = held.admit(right.batch(), right.row(), wanted);
      right.advance(admitted);
      if (admitted < wanted) {
        right.close();
      }
    } else if (left.hasRow()) {
      output.match(left, right.batch(), right.row());
      left.advance(1);
    } else {
      return left;
    }
    return null;
  }

  private void probe(long from) {
    for (long number = from;
        number != BuildBuffer.NONE;
        number = held.nextFor(left.batch(), left.row(), number)) {
      if (output.isFull()) {
        resumeAt = number;
        return;
      }
      context.countWork();
      int row = held.seek(number);
      if (context.matches(held.batch(), row)) {
        leftRowMatched = true;
        held.markMatched(number);
        if (!output.match(left, held.batch(), row)) {
          break;
        }
      }
    }
    resumeAt = BuildBuffer.NONE;
    if (leftRowMatched) {
      left.advance(1);
    } else {
      output.passLeft(left, 1);
    }
  }

  /** Where a right row stands to the left head. */
  private Place placeOf(Batch batch, int row) {
    int keyOrder = mergedKeys.compare(left.batch(), left.row(), batch, row);
    if (keyOrder != 0) {
      return keyOrder < 0 ? Place.AHEAD : Place.PASSED;
    }
    if (bounds == null) {
      return Place.WITHIN;
    }
    return bounds.isAhead(batch, row)
        ? Place.AHEAD
        : bounds.isPassed(batch, row) ? Place.PASSED : Place.WITHIN;
  }

  private boolean oldestIsPassed() {
    int row = held.seekOldest();
    return placeOf(held.batch(), row) == Place.PASSED;
  }

  private void dropPassed() {
    if (bounds == null && !context.spec.type().padsRightRows()) {
      held.clear();
      return;
    }
    do {
      dropOldest();
    } while (!output.isFull() && !held.isEmpty() && oldestIsPassed());
  }

  private void dropOldest() {
    context.countWork();
    if (held.oldestNeedsPadding()) {
      int row = held.seekOldest();
      output.padRight(held.batch(), row);
    }
    held.dropOldest();
  }

  /** The current row, and those after it in the batch that pass. */
  private static int runOf(Cursor input, IntPredicate inRun) {
    return Gallop.endOfRun(input.row() + 1, input.row() + input.remaining(), inRun) - input.row();
  }
}

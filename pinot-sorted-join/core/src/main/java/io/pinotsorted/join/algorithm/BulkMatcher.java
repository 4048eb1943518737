package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Side;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The fast path of an equi join of sorted inputs. It gives a {@link HashJoin} every key whose rows
 * lie whole in the two batches at hand. A key that may go on in the next batch, or has more rows
 * than the join may hold, is left to the {@link BufferMatcher}.
 */
final class BulkMatcher {
  private final JoinContext context;
  private final Cursor left;
  private final Cursor right;
  private final KeyPairs leftKeys;
  private final KeyPairs rightKeys;
  private @Nullable HashJoin join;
  private int leftRows;
  private int rightRows;

  /** The left rows up to this many have been declined, and are not tried again. */
  private long declinedUpTo;

  BulkMatcher(JoinContext context) {
    this.context = context;
    this.left = context.left;
    this.right = context.right;
    this.leftKeys = new KeyPairs(context.spec.leftKeys(), context.spec.leftKeys());
    this.rightKeys = context.keys.rightWithRight();
  }

  /** No right row may be held. Returns whether it had rows to join. */
  boolean advance() {
    HashJoin running = join != null ? join : start();
    if (running == null) {
      return false;
    }
    join = running;
    if (running.hasNext()) {
      int room = Math.max(1, context.output.room(left.batch(), right.batch()));
      context.output.addAll(running.next(room, context::passing));
    }
    if (!running.hasNext()) {
      join = null;
      left.advance(leftRows);
      right.advance(rightRows);
    }
    return true;
  }

  private @Nullable HashJoin start() {
    if (left.remaining() < 2 || right.remaining() < 2 || left.rowsPassed() < declinedUpTo) {
      return null;
    }
    // A key's rows are whole only if another key's row follows them.
    int leftLast = left.row() + left.remaining() - 1;
    int rightLast = right.row() + right.remaining() - 1;
    leftRows =
        runOf(
            left,
            row ->
                leftKeys.compare(left.batch(), row, left.batch(), leftLast) < 0
                    && context.keys.compare(left.batch(), row, right.batch(), rightLast) < 0);
    rightRows =
        runOf(
            right,
            row ->
                rightKeys.compare(right.batch(), row, right.batch(), rightLast) < 0
                    && context.keys.compare(left.batch(), leftLast, right.batch(), row) > 0);
    if (leftRows == 0 || rightRows == 0) {
      return null;
    }
    HashJoin started =
        HashJoin.of(
            context.spec.hashed(),
            List.of(left.batch().slice(left.row(), left.row() + leftRows)),
            List.of(right.batch().slice(right.row(), right.row() + rightRows)),
            context.residual);
    int held = context.spec.type() == JoinType.RIGHT ? longestRightRun() : started.largestGroup();
    if (held > context.quota.maxRowsInMemory()) {
      declinedUpTo = left.rowsPassed() + leftRows;
      return null;
    }
    context.quota.grant(0, held);
    context.output.countUnmatched(unmatched(started, Side.LEFT), unmatched(started, Side.RIGHT));
    return started;
  }

  /** The cap is on right rows, even where the table is built of the left. */
  private int longestRightRun() {
    int longest = 0;
    for (int from = right.row(), end = from + rightRows, to; from < end; from = to) {
      int first = from;
      to =
          Gallop.endOfRun(
              from + 1,
              end,
              row -> rightKeys.compare(right.batch(), first, right.batch(), row) == 0);
      longest = Math.max(longest, to - from);
    }
    return longest;
  }

  private long unmatched(HashJoin started, Side side) {
    return context.spec.seeks(side) ? started.unmatched(side) : 0;
  }

  private static int runOf(Cursor input, IntPredicate inRun) {
    return Gallop.endOfRun(input.row(), input.row() + input.remaining(), inRun) - input.row();
  }
}

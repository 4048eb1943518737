package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.OrderedCursor;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * The equi join. It gallops over rows that cannot match, and joins a small key group where it lies
 * in the right input's block. A group that is large, or may go on in the next block, is a window
 * like any other and goes to a {@link WindowMatcher}.
 */
final class EquiMatcher implements Matcher {
  private final JoinContext context;
  private final OrderedCursor left;
  private final OrderedCursor right;
  private final JoinOutput output;
  private final KeyPairs keys;
  private final Comparator<@Nullable Object[]> leftToRight;
  private final Comparator<@Nullable Object[]> rightToLeft;
  private final WindowMatcher largeGroups;
  private final int maxSmallGroup;
  private final boolean keyDecides;

  /** The size of the small group that starts at the right cursor, or 0. */
  private int groupSize;

  /** One bit for each of its rows that has matched. */
  private long matchedRows;

  EquiMatcher(JoinContext context) {
    this.context = context;
    this.left = context.left;
    this.right = context.right;
    this.output = context.output;
    this.keys = context.keys;
    this.leftToRight = keys::compare;
    this.rightToLeft = (rightRow, leftRow) -> -Integer.signum(keys.compare(leftRow, rightRow));
    this.largeGroups = new WindowMatcher(context);
    this.maxSmallGroup =
        Math.min(Long.SIZE, Math.min(output.room(), context.quota.maxRowsInMemory()));
    this.keyDecides = context.spec.type() == JoinType.SEMI && context.residual == Residual.NONE;
  }

  @Override
  public void advance() {
    boolean more = true;
    while (more && left.hasRow() && output.room() > 0) {
      more = largeGroups.holdsRows() ? largeGroups.step() : right.hasRow() && step();
    }
  }

  @Override
  public boolean holdsRows() {
    return groupSize > 0 || largeGroups.holdsRows();
  }

  @Override
  public void release() {
    if (groupSize == 0) {
      largeGroups.release();
    } else if (right.isEnded()) {
      // Closed, because its rows need no padding.
      groupSize = 0;
    } else {
      leaveGroup();
    }
  }

  @Override
  public void close() {
    largeGroups.close();
  }

  /** Returns false to pause. */
  private boolean step() {
    long leftPrefix = left.prefix();
    long rightPrefix = right.prefix();
    int order = Long.compare(leftPrefix, rightPrefix);
    boolean nullKey = false;
    if (order == 0 && !right.isWholeKey(rightPrefix)) {
      order = keys.compare(left.row(), right.row());
      nullKey = order == 0 && keys.rightHasNull(right.row());
    }
    if (order < 0 || nullKey) {
      output.passLeft(left, left.countBefore(rightPrefix, right.row(), leftToRight, nullKey));
    } else if (order == 0) {
      return joinLeftRow();
    } else if (groupSize == 0) {
      output.passRight(right, right.countBefore(leftPrefix, left.row(), rightToLeft, false));
    } else if (output.room() >= groupSize) {
      leaveGroup();
    } else {
      return false;
    }
    return true;
  }

  private boolean joinLeftRow() {
    @Nullable Object[] leftRow = left.row();
    if (keyDecides) {
      output.match(leftRow, right.row());
      left.advance(1);
      return true;
    }
    if (groupSize == 0) {
      int size = right.countBefore(left.prefix(), leftRow, rightToLeft, true);
      if (size > maxSmallGroup || size == right.remaining() || !context.quota.allows(size)) {
        return largeGroups.step();
      }
      groupSize = size;
    }
    if (output.room() < groupSize) {
      return false;
    }
    long matches = 0;
    for (int i = 0; i < groupSize; i++) {
      @Nullable Object[] rightRow = right.row(i);
      if (context.residual.test(leftRow, rightRow)) {
        matches |= 1L << i;
        if (!output.match(leftRow, rightRow)) {
          break;
        }
      }
    }
    if (matches == 0) {
      output.unmatchedLeft(leftRow);
    }
    matchedRows |= matches;
    left.advance(1);
    return true;
  }

  private void leaveGroup() {
    for (int i = 0; i < groupSize; i++) {
      if ((matchedRows & (1L << i)) == 0) {
        output.unmatchedRight(right.row(i));
      }
    }
    right.advance(groupSize);
    groupSize = 0;
    matchedRows = 0;
  }
}

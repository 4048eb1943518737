package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.OrderedCursor;
import io.pinotsorted.join.spec.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Slides a window over the right input. For each left row in turn, the window is brought to exactly
 * the right rows that match it on the merged keys and on time, and is then probed.
 *
 * <pre>
 *   right:  passed │ window │ ahead        A row that leaves the window unmatched is padded then,
 *   left:            ▲ row                 and a left row as soon as it has been probed.
 * </pre>
 */
final class WindowMatcher implements Matcher {
  private final JoinContext context;
  private final OrderedCursor left;
  private final OrderedCursor right;
  private final JoinOutput output;
  private final KeyPairs mergedKeys;
  private final @Nullable TimeBounds bounds;
  private final Window window;

  /** The window row at which the current left row's probe paused, if it did. */
  private long resumeAt = Window.NONE;

  private boolean leftRowMatched;

  WindowMatcher(JoinContext context) {
    this.context = context;
    this.left = context.left;
    this.right = context.right;
    this.output = context.output;
    this.mergedKeys = context.mergedKeys;
    Interval interval = context.spec.interval();
    this.bounds = interval == null ? null : new TimeBounds(interval);
    this.window = new Window(context);
  }

  @Override
  public void advance() {
    boolean more = true;
    while (more && left.hasRow() && output.room() > 0) {
      more = step();
    }
  }

  /** Works on the current left row. Returns false if the right input needs its next block. */
  boolean step() {
    @Nullable Object[] leftRow = left.row();
    if (resumeAt != Window.NONE) {
      probe(leftRow, resumeAt);
    } else if (bounds != null && !bounds.moveTo(leftRow)) {
      output.passLeft(left, 1);
    } else if (!window.isEmpty() && isPassed(leftRow, window.oldest())) {
      do {
        dropOldest();
      } while (output.room() > 0 && !window.isEmpty() && isPassed(leftRow, window.oldest()));
    } else if (admit(leftRow)) {
      leftRowMatched = false;
      probe(leftRow, window.firstFor(leftRow));
    } else {
      return false;
    }
    return true;
  }

  @Override
  public boolean holdsRows() {
    return !window.isEmpty();
  }

  @Override
  public void release() {
    if (!context.spec.type().padsRightRows()) {
      window.close();
    }
    while (output.room() > 0 && !window.isEmpty()) {
      dropOldest();
    }
  }

  @Override
  public void close() {
    window.close();
  }

  /** Returns whether the window is now complete for this left row, with room left to probe it. */
  private boolean admit(@Nullable Object[] leftRow) {
    while (right.hasRow()) {
      @Nullable Object[] rightRow = right.row();
      int keyOrder = mergedKeys.compare(leftRow, rightRow);
      if (keyOrder < 0 || (keyOrder == 0 && bounds != null && bounds.isAhead(rightRow))) {
        return true;
      }
      if (keyOrder > 0
          || (bounds != null && bounds.isPassed(rightRow))
          || context.keys.rightHasNull(rightRow)) {
        output.passRight(right, 1);
        if (output.room() == 0) {
          return false;
        }
      } else if (context.quota.allows(window.size() + 1)) {
        window.add(rightRow);
        right.advance(1);
      } else {
        right.close();
      }
    }
    return right.isEnded();
  }

  private void probe(@Nullable Object[] leftRow, long from) {
    for (long index = from; index != Window.NONE; index = window.nextFor(leftRow, index)) {
      if (output.room() == 0) {
        resumeAt = index;
        return;
      }
      context.countWork();
      @Nullable Object[] rightRow = window.row(index);
      if (context.residual.test(leftRow, rightRow)) {
        leftRowMatched = true;
        window.markMatched(index);
        if (!output.match(leftRow, rightRow)) {
          break;
        }
      }
    }
    if (!leftRowMatched) {
      output.unmatchedLeft(leftRow);
    }
    resumeAt = Window.NONE;
    left.advance(1);
  }

  private boolean isPassed(@Nullable Object[] leftRow, @Nullable Object[] heldRow) {
    return mergedKeys.compare(leftRow, heldRow) > 0 || (bounds != null && bounds.isPassed(heldRow));
  }

  private void dropOldest() {
    context.countWork();
    if (window.oldestNeedsPadding()) {
      output.unmatchedRight(window.oldest());
    }
    window.dropOldest();
  }
}

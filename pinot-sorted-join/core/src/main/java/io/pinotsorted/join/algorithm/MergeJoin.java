package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.BlockStream;
import io.pinotsorted.core.stream.OrderedCursor;
import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins two sorted streams in one pass. A joined row is the left row's columns and then the
 * right's.
 *
 * <p>It holds a block of each input, an output block, and the right rows that the current left row
 * can match; those spill. It checks both inputs' order, hands over what it has before it waits for
 * either, and closes an input as soon as that can no longer affect the answer.
 *
 * <p>If the spec {@link JoinSpec#keepsLeftSequence}, all output for the left rows read so far has
 * been returned by the time that the next left block is asked for.
 */
public final class MergeJoin implements BlockStream {
  private final JoinContext context;
  private final Matcher matcher;
  private final OrderedCursor left;
  private final OrderedCursor right;
  private final JoinOutput output;
  private boolean matching = true;
  private boolean closed;

  private MergeJoin(JoinContext context) {
    this.context = context;
    this.left = context.left;
    this.right = context.right;
    this.output = context.output;
    Comparison asofMatch = context.spec.asofMatch();
    if (asofMatch != null) {
      matcher = new AsofMatcher(context, asofMatch);
    } else if (context.spec.interval() != null) {
      matcher = new WindowMatcher(context);
    } else {
      matcher = new EquiMatcher(context);
    }
  }

  /**
   * Reads nothing yet. The inputs must be in the spec's {@link JoinSpec#leftOrder} and {@link
   * JoinSpec#rightOrder}. An ASOF join takes only {@link Residual#NONE}.
   */
  public static MergeJoin open(
      JoinSpec spec,
      JoinInput left,
      JoinInput right,
      Residual residual,
      RowLimit rowLimit,
      Workspace workspace) {
    if (spec.asofMatch() != null && residual != Residual.NONE) {
      throw new IllegalArgumentException("An ASOF join takes no residual condition");
    }
    return new MergeJoin(new JoinContext(spec, left, right, residual, rowLimit, workspace));
  }

  @Override
  public @Nullable List<@Nullable Object[]> next() {
    while (!closed && output.isEmpty()) {
      context.workspace.checkpoint();
      if (matching) {
        match();
      } else {
        padTheRest();
      }
    }
    return closed ? null : output.take();
  }

  /** Whether {@link RowLimit#breaks} cut the right input short, so that the answer is partial. */
  public boolean rowLimitReached() {
    return context.quota.wasReached();
  }

  /** The most right rows that were held at once, in memory and on disk. */
  public long peakRowsHeld() {
    return context.quota.peak();
  }

  @Override
  public void close() {
    closed = true;
    matcher.close();
    left.close();
    right.close();
  }

  private void match() {
    matching = canStillMatch(left, context.leftLead) && rightCanStillMatch();
    if (matching) {
      matcher.advance();
      return;
    }
    if (!context.spec.type().padsLeftRows()) {
      left.close();
    }
    if (!context.spec.type().padsRightRows()) {
      right.close();
    }
  }

  private boolean rightCanStillMatch() {
    if (canStillMatch(right, context.rightLead)) {
      return true;
    }
    if (!context.spec.type().padsRightRows()) {
      right.close();
    }
    return matcher.holdsRows();
  }

  /** An input that has reached its trailing nulls is as good as ended, unless nulls match. */
  private boolean canStillMatch(OrderedCursor input, SortKey lead) {
    return input.fill()
        && (input.row()[lead.column()] != null
            || !lead.nullsLast()
            || (context.spec.asofMatch() != null && context.spec.mergedKeys() > 0));
  }

  private void padTheRest() {
    if (matcher.holdsRows()) {
      matcher.release();
    } else if (right.hasRow() || (!left.hasRow() && right.fill())) {
      output.passRight(right, right.remaining());
    } else if (left.fill()) {
      output.passLeft(left, left.remaining());
    } else {
      close();
    }
  }
}

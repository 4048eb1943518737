package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.join.spec.Side;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Joins two ordered streams in one pass. A joined row is the left row's columns and then the
 * right's.
 *
 * <p>It holds a batch of each input, an output batch, and the right rows that the current left row
 * can match; those spill. It hands over what it has before it waits for either input, and closes an
 * input as soon as that can no longer affect the answer. If its output has an order, it reports as
 * a bound how far the left input has come.
 */
public final class MergeJoin implements JoinStream {
  private final JoinContext context;
  private final JoinSpec spec;
  private final KeyOrder order;
  private final Matcher matcher;
  private final Cursor left;
  private final Cursor right;
  private final JoinOutput output;
  private final @Nullable Seeker leftSeeker;
  private final @Nullable Seeker rightSeeker;

  /** An inner join's residual, which is tested on whole batches of output. */
  private final Residual filter;

  private KeyRanges wantedAbove = KeyRanges.ALL;
  private @Nullable Consumer<KeyRanges> keysFirst;
  private @Nullable Cursor starved;
  private Key reported = Key.START;
  private boolean matching = true;
  private boolean closed;

  /** A join whose output is in the order of its left input if it can be, and otherwise in none. */
  public MergeJoin(
      JoinSpec spec,
      JoinInput left,
      JoinInput right,
      Residual residual,
      RowLimit rowLimit,
      Workspace workspace) {
    this(
        spec,
        left,
        right,
        residual,
        rowLimit,
        spec.keepsLeftSequence() ? left.rows().order() : KeyOrder.NONE,
        workspace);
  }

  /**
   * Reads nothing yet. An ASOF join takes only {@link Residual#NONE}.
   *
   * @param order none or, if the spec {@link JoinSpec#keepsLeftSequence}, one that the left input's
   *     implies
   */
  public MergeJoin(
      JoinSpec spec,
      JoinInput left,
      JoinInput right,
      Residual residual,
      RowLimit rowLimit,
      KeyOrder order,
      Workspace workspace) {
    Comparison asofMatch = spec.asofMatch();
    if (asofMatch != null && residual != Residual.NONE) {
      throw new IllegalArgumentException("An ASOF join takes no residual condition");
    }
    boolean inner = spec.type() == JoinType.INNER;
    this.filter = inner ? residual : Residual.NONE;
    this.context =
        new JoinContext(spec, left, right, inner ? Residual.NONE : residual, rowLimit, workspace);
    this.leftSeeker = spec.seeks(Side.LEFT) ? new Seeker(Side.LEFT, context) : null;
    this.rightSeeker = spec.seeks(Side.RIGHT) ? new Seeker(Side.RIGHT, context) : null;
    this.spec = spec;
    this.order = order;
    this.left = context.left;
    this.right = context.right;
    this.output = context.output;
    this.matcher =
        asofMatch != null ? new AsofMatcher(context, asofMatch) : new BufferMatcher(context);
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    while (!closed) {
      context.workspace.checkpoint();
      if (starved != null) {
        load(starved);
      }
      starved = matching ? match() : padTheRest();
      Key bound =
          order.isNone() || left.headKeys() < left.order().size()
              ? Key.START
              : order.keyAt(left.batch(), left.row());
      Batch rows = output.take();
      if (filter != Residual.NONE && !rows.isEmpty()) {
        rows = rows.where(context.passing(filter, rows));
      }
      if (!rows.isEmpty() || order.compare(bound, reported) > 0) {
        reported = bound;
        return rows.withBound(bound);
      }
    }
    return null;
  }

  /** Output follows the left rows, so to skip some of those skips their output and no other. */
  @Override
  public void skipTo(Key key) {
    // Only between left batches, when no row is half joined.
    if (!left.hasRow()) {
      left.skipTo(key.first(order.commonKeys(left.order())));
    }
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    if (order.commonKeys(left.order()) > 0) {
      wantedAbove = wantedAbove.and(wanted);
    }
  }

  /**
   * Has the join read its right input first and, if that is short, give the left input all its keys
   * before asking it for a row. It is for a left input that must otherwise sort all of its rows.
   */
  public MergeJoin withKeysFirst(Consumer<KeyRanges> leftScan) {
    keysFirst = leftScan;
    return this;
  }

  @Override
  public boolean rowLimitReached() {
    return context.quota.wasReached();
  }

  @Override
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

  /** Only here, between an input's batches, is no row half joined, so that it may skip. */
  @SuppressWarnings("ReferenceEquality")
  private void load(Cursor input) {
    if (input == right) {
      matcher.leaveRightBatch();
      if (matching && rightSeeker != null) {
        rightSeeker.beforeBatch(output.unmatched(Side.RIGHT));
      }
    } else {
      seekLeft();
    }
    input.load();
  }

  private void seekLeft() {
    if (keysFirst != null) {
      keysFirst.accept(leftSeeker == null ? KeyRanges.ALL : leftSeeker.beforeFirstBatch());
    } else if (matching && leftSeeker != null && !matcher.holdsRows()) {
      leftSeeker.beforeBatch(output.unmatched(Side.LEFT));
    }
    keysFirst = null;
    if (!wantedAbove.isAll()) {
      left.keepOnly(wantedAbove);
      wantedAbove = KeyRanges.ALL;
    }
  }

  private @Nullable Cursor match() {
    matching = canStillMatch(left) && rightCanStillMatch();
    if (matching) {
      return matcher.advance();
    }
    if (!spec.type().padsLeftRows()) {
      left.close();
    }
    if (!spec.type().padsRightRows()) {
      right.close();
    }
    return null;
  }

  private boolean rightCanStillMatch() {
    if (canStillMatch(right)) {
      return true;
    }
    if (!spec.type().padsRightRows()) {
      right.close();
    }
    return matcher.holdsRows();
  }

  /** An input that has reached its trailing nulls is as good as ended, unless nulls match. */
  private boolean canStillMatch(Cursor input) {
    SortKey lead = input.order().key(0);
    return !input.isEnded()
        && (input.headKeys() == 0
            || !input.batch().column(lead.column()).isNull(input.row())
            || !lead.nullsLast()
            || spec.nullSafeKeys().contains(0)
            || (spec.asofMatch() != null && spec.mergedKeys() > 0));
  }

  private @Nullable Cursor padTheRest() {
    if (matcher.holdsRows()) {
      matcher.release();
    } else if (right.hasRow()) {
      output.passRight(right, right.remaining());
    } else if (left.hasRow()) {
      output.passLeft(left, left.remaining());
    } else if (!right.isEnded()) {
      return right;
    } else if (!left.isEnded()) {
      return left;
    } else {
      close();
    }
    return null;
  }
}

package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchBuilder;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Residual;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * An outer interval join, replayed in order of event time. A row is an {@code op}, the left
 * columns, and then the right's.
 *
 * <pre>
 * time    0        5           8             9
 * left    order
 * right                        payment       payment
 * output           +I padded   -U padded     +I match      with a delay of 5
 *                              +U match
 * </pre>
 *
 * <p>At one instant, left rows arrive, then right rows, and then rows are padded. It holds each row
 * until nothing can match it and its delay has passed. The rows spill, and their index does not.
 */
public final class Changelog implements OrderedStream {
  private final ChangelogInput left;
  private final ChangelogInput right;
  private final TimeBounds bounds;
  private final Residual residual;
  private final BigDecimal delay;
  private final Workspace workspace;
  private final JoinedRow pair;
  private final BatchBuilder leftColumns;
  private final BatchBuilder rightColumns;
  private final List<String> ops = new ArrayList<>();

  /** The side whose head is being matched, and the next of the other side's rows to try. */
  private @Nullable ChangelogInput arriving;

  private long candidate;
  private boolean headMatched;
  private boolean retracted;
  private int steps;

  /**
   * {@code spec} is an interval join that merges on time. {@code delay} is in the time columns'
   * units, and not negative.
   */
  public Changelog(
      JoinSpec spec,
      JoinInput left,
      JoinInput right,
      Residual residual,
      BigDecimal delay,
      Workspace workspace) {
    Interval interval = Objects.requireNonNull(spec.interval());
    this.left =
        new ChangelogInput(
            left, spec.leftKeys(), interval.leftTime(), spec.type().padsLeftRows(), workspace);
    this.right =
        new ChangelogInput(
            right, spec.rightKeys(), interval.rightTime(), spec.type().padsRightRows(), workspace);
    this.bounds = new TimeBounds(interval);
    this.residual = residual;
    this.delay = delay;
    this.workspace = workspace;
    this.pair = new JoinedRow(left.schema().size(), left.schema().size() + right.schema().size());
    this.leftColumns = new BatchBuilder(left.schema().getStoredColumnDataTypes());
    this.rightColumns = new BatchBuilder(right.schema().getStoredColumnDataTypes());
  }

  @Override
  public KeyOrder order() {
    return KeyOrder.NONE;
  }

  @Override
  public @Nullable Batch next() {
    while (ops.size() < workspace.settings().blockSize()
        && leftColumns.bytes() + rightColumns.bytes() < workspace.batchBytes()) {
      if (++steps % 1024 == 0) {
        workspace.checkpoint();
      }
      ChangelogInput starved = left.isStarved() ? left : right.isStarved() ? right : null;
      if (starved != null && ops.isEmpty()) {
        starved.load();
      } else if (starved != null || !step()) {
        break;
      }
    }
    if (ops.isEmpty()) {
      return null;
    }
    Vector op = Vector.allocate(ColumnDataType.STRING, ops.size());
    Arrays.setAll(((ObjectVector) op).values(), ops::get);
    Batch rows =
        new Batch(new Vector[] {op}, ops.size())
            .withColumns(leftColumns.take())
            .withColumns(rightColumns.take());
    ops.clear();
    return rows;
  }

  @Override
  public void close() {
    left.close();
    right.close();
  }

  /** Tries one pair, pads one row, or lets one arrive. Returns false at the end. */
  private boolean step() {
    if (arriving != null) {
      probe(arriving);
      return true;
    }
    Number leftTime = left.headTime();
    Number rightTime = right.headTime();
    boolean leftArrives = isNoLater(leftTime, rightTime);
    Number now = leftArrives ? leftTime : rightTime;
    Number leftWaiting = left.longestWaiting();
    Number rightWaiting = right.longestWaiting();
    boolean leftIsDue = isNoLater(leftWaiting, rightWaiting);
    Number since = leftIsDue ? leftWaiting : rightWaiting;
    if (since != null && (now == null || hasWaitedTooLong(since, now))) {
      ChangelogInput due = leftIsDue ? left : right;
      emit("+I", due, due.pad(), null);
      return true;
    }
    left.dropWhile(row -> rightTime == null || isTooLate(row, right.head()));
    right.dropWhile(row -> leftTime == null || isTooEarly(left.head(), row));
    if (now == null) {
      return passTimeless(left) || passTimeless(right);
    }
    arriving = leftArrives ? left : right;
    candidate = otherThan(arriving).oldestWith(arriving.headKey());
    headMatched = false;
    return true;
  }

  private void probe(ChangelogInput side) {
    ChangelogInput other = otherThan(side);
    if (candidate == ChangelogInput.NONE) {
      side.holdHead(headMatched);
      arriving = null;
      return;
    }
    ChangelogInput.Row held = other.row(candidate);
    ChangelogInput.Row onLeft = side == left ? side.head() : held;
    ChangelogInput.Row onRight = side == left ? held : side.head();
    boolean late = isTooLate(onLeft, onRight);
    boolean early = isTooEarly(onLeft, onRight);
    if (!late
        && !early
        && residual.test(
            pair.of(onLeft.batch(), onLeft.index(), onRight.batch(), onRight.index()))) {
      if (other.match(candidate)) {
        // The pair is tried again, since the batch may be full now.
        emit("-U", other, held, null);
        retracted = true;
        return;
      }
      emit(retracted ? "+U" : "+I", other, held, side.head());
      retracted = false;
      headMatched = true;
    }
    // Younger rows are further still from the window.
    candidate =
        (side == left ? late : early) ? ChangelogInput.NONE : other.nextWithSameKey(candidate);
  }

  private boolean isTooLate(ChangelogInput.Row onLeft, ChangelogInput.Row onRight) {
    bounds.moveTo(onLeft.batch(), onLeft.index());
    return bounds.isAhead(onRight.batch(), onRight.index());
  }

  private boolean isTooEarly(ChangelogInput.Row onLeft, ChangelogInput.Row onRight) {
    bounds.moveTo(onLeft.batch(), onLeft.index());
    return bounds.isPassed(onRight.batch(), onRight.index());
  }

  /** Rows with a null time come last, and match nothing. */
  private boolean passTimeless(ChangelogInput side) {
    if (side.isEnded()) {
      return false;
    }
    if (side.isPreserved) {
      emit("+I", side, side.head(), null);
    }
    side.dropHead();
    return true;
  }

  private void emit(
      String op,
      ChangelogInput side,
      ChangelogInput.Row row,
      ChangelogInput.@Nullable Row partner) {
    ops.add(op);
    (side == left ? leftColumns : rightColumns).add(row.batch(), row.index());
    BatchBuilder others = side == left ? rightColumns : leftColumns;
    if (partner == null) {
      others.addNulls();
    } else {
      others.add(partner.batch(), partner.index());
    }
  }

  private ChangelogInput otherThan(ChangelogInput side) {
    return side == left ? right : left;
  }

  private boolean hasWaitedTooLong(Number since, Number now) {
    return (since instanceof Long from && now instanceof Long to)
        ? BigDecimal.valueOf(from).add(delay).compareTo(BigDecimal.valueOf(to)) < 0
        : Double.compare(since.doubleValue() + delay.doubleValue(), now.doubleValue()) < 0;
  }

  /** Null is later than any time. */
  private static boolean isNoLater(@Nullable Number a, @Nullable Number b) {
    if (a == null || b == null) {
      return b == null;
    }
    return (a instanceof Long x && b instanceof Long y)
        ? x <= y
        : Double.compare(a.doubleValue(), b.doubleValue()) <= 0;
  }
}

package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.Operand;

/** An {@link Interval}, placed at one left row at a time. */
final class TimeBounds {
  private final int leftColumn;
  private final int rightColumn;
  private final Bound lower;
  private final Bound upper;

  TimeBounds(Interval interval) {
    this.leftColumn = interval.leftTime().column();
    this.rightColumn = interval.rightTime().column();
    this.lower = new Bound(interval.lower());
    this.upper = new Bound(interval.upper());
  }

  /** Returns false if the row's time is null. */
  boolean moveTo(Batch left, int row) {
    NumberVector time = (NumberVector) left.column(leftColumn);
    if (time.isNull(row)) {
      return false;
    }
    lower.moveTo(time, row);
    upper.moveTo(time, row);
    return true;
  }

  /** Whether the row is too late for this left row. Null times come last. */
  boolean isAhead(Batch right, int row) {
    NumberVector time = (NumberVector) right.column(rightColumn);
    return time.isNull(row) || upper.compare(time, row) > (upper.strict ? -1 : 0);
  }

  /** Whether a row that is not ahead is too early for this left row, and so for every later one. */
  boolean isPassed(Batch right, int row) {
    return lower.compare((NumberVector) right.column(rightColumn), row) < (lower.strict ? 1 : 0);
  }

  /**
   * Compares {@code right + x} with {@code left + y}: exactly if all four are integers, and
   * otherwise as doubles, in the order of {@link Double#compare}.
   */
  private static final class Bound {
    private final boolean strict;
    private final boolean exact;
    private final Sum leftSum;
    private final Sum rightSum;
    private long leftHalf;
    private long leftLowBit;
    private double leftDouble;

    Bound(Comparison bound) {
      strict = bound.operator().isStrict();
      exact = bound.first().isInteger() && bound.second().isInteger();
      rightSum = new Sum(bound.first());
      leftSum = new Sum(bound.second());
    }

    void moveTo(NumberVector leftTime, int row) {
      if (exact) {
        leftHalf = leftSum.half(leftTime.values()[row]);
        leftLowBit = leftSum.lowBit(leftTime.values()[row]);
      } else {
        leftDouble = leftSum.asDouble(leftTime.getDouble(row));
      }
    }

    int compare(NumberVector rightTime, int row) {
      if (!exact) {
        return Double.compare(rightSum.asDouble(rightTime.getDouble(row)), leftDouble);
      }
      long time = rightTime.values()[row];
      int result = Long.compare(rightSum.half(time), leftHalf);
      return result != 0 ? result : Long.compare(rightSum.lowBit(time), leftLowBit);
    }
  }

  /** A value plus an offset. Two longs sum to 65 bits, which are kept as a half and a low bit. */
  private record Sum(long longOffset, double doubleOffset, boolean roundsToFloat) {
    Sum(Operand operand) {
      // Adding -0.0 changes nothing, where adding 0.0 would turn -0.0 into 0.0.
      this(
          operand.offset().longValue(),
          operand.hasOffset() ? operand.offset().doubleValue() : -0.0,
          operand.roundsToFloat());
    }

    long half(long value) {
      return (value & longOffset) + ((value ^ longOffset) >> 1);
    }

    long lowBit(long value) {
      return (value ^ longOffset) & 1;
    }

    double asDouble(double value) {
      double sum = value + doubleOffset;
      return roundsToFloat ? (float) sum : sum;
    }
  }
}

package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Operand;
import io.pinotsorted.join.spec.Side;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Where the partners of one side's rows lie, on the leading key of the other side. It may be too
 * wide, but is never too narrow.
 *
 * @param key the other side's leading key
 * @param from how far a partner's time is from a row's at the least; null if keys must be equal
 * @param to the same, at the most
 */
record SeekRange(SortKey key, @Nullable Distance from, @Nullable Distance to) {
  /** Far more than the few roundings of a sum can add up to. */
  private static final double DOUBLE_SLACK = 0x1p-48;

  private static final double FLOAT_SLACK = 0x1p-20;

  /**
   * The bound {@code own + ownOffset} against {@code partner + partnerOffset}, solved for the
   * partner.
   */
  record Distance(Operand own, Operand partner) {
    /** The prefix of the partner's time. {@code side} is -1 to err early, and 1 to err late. */
    long from(NumberVector times, int row, int side) {
      if (own.isInteger() && partner.isInteger()) {
        return sum(times.values()[row], own.offset().longValue(), partner.offset().longValue());
      }
      double time = times.getDouble(row);
      double added = own.offset().doubleValue();
      double taken = partner.offset().doubleValue();
      double size = Math.abs(time) + Math.abs(added) + Math.abs(taken);
      boolean whole = SortKey.widen(partner.storedType()) == DataType.LONG;
      if (!(size < Float.MAX_VALUE / 4)) {
        // A sum may be infinite or NaN, which is the greatest double.
        double edge = side < 0 ? Double.NEGATIVE_INFINITY : Double.NaN;
        return whole ? (side < 0 ? Long.MIN_VALUE : Long.MAX_VALUE) : KeyPrefix.ofDouble(edge);
      }
      double slack = own.roundsToFloat() || partner.roundsToFloat() ? FLOAT_SLACK : DOUBLE_SLACK;
      double edge = time + added - taken + side * (size * slack + Float.MIN_NORMAL);
      return whole
          ? (long) (side < 0 ? Math.floor(edge) : Math.ceil(edge))
          : KeyPrefix.ofDouble(edge);
    }

    /** {@code time + added - taken}, or the end of the range of LONG that it passes. */
    private static long sum(long time, long added, long taken) {
      double roughly = (double) time + (double) added - (double) taken;
      long wrapped = time + added - taken;
      return Math.abs(roughly - (double) wrapped) < 0x1p62
          ? wrapped
          : roughly < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
  }

  /** Of the rows of {@code side}, which {@link JoinSpec#seeks}. Null if no row limits it above. */
  static @Nullable SeekRange into(Side side, JoinSpec spec) {
    SortKey key = (side == Side.LEFT ? spec.leftOrder() : spec.rightOrder()).get(0);
    Interval interval = spec.interval();
    if (spec.mergedKeys() > 0) {
      return new SeekRange(key, null, null);
    }
    if (interval == null) {
      return null;
    }
    Comparison lower = interval.lower();
    Comparison upper = interval.upper();
    return side == Side.RIGHT
        ? new SeekRange(
            key,
            new Distance(lower.second(), lower.first()),
            new Distance(upper.second(), upper.first()))
        : new SeekRange(
            key,
            new Distance(upper.first(), upper.second()),
            new Distance(lower.first(), lower.second()));
  }

  /**
   * Adds the ranges for some rows' leading keys. They come in order, so a range that would start
   * before the last only lengthens it.
   */
  void addTo(KeyRanges.Builder ranges, Vector values, int first, int end) {
    if (from == null || to == null) {
      for (int row = first; row < end; row++) {
        ranges.add(values, row, values, row);
      }
      return;
    }
    NumberVector edges =
        new NumberVector(ColumnDataType.fromDataTypeSV(SortKey.widen(key.storedType())), 2);
    for (int row = first; row < end && !values.isNull(row); row++) {
      edges.values()[0] = from.from((NumberVector) values, row, -1);
      edges.values()[1] = Math.max(edges.values()[0], to.from((NumberVector) values, row, 1));
      ranges.add(edges, 0, edges, 1);
    }
  }
}

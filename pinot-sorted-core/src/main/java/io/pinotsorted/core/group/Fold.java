package io.pinotsorted.core.group;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.vector.Vector;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.segment.spi.AggregationFunctionType;
import org.jspecify.annotations.Nullable;

/** The functions whose state is one number, and which therefore run as loops over columns. */
enum Fold {
  COUNT(true),
  SUM_OF_INTS(true),
  SUM_OF_LONGS(true),
  LEAST_LONG(true),
  GREATEST_LONG(true),
  SUM(false),
  LEAST(false),
  GREATEST(false);

  private final boolean whole;

  Fold(boolean whole) {
    this.whole = whole;
  }

  static @Nullable Fold of(AggregationFunctionType type) {
    return switch (type) {
      case COUNT -> COUNT;
      case SUMINT -> SUM_OF_INTS;
      case SUMLONG -> SUM_OF_LONGS;
      case MINLONG -> LEAST_LONG;
      case MAXLONG -> GREATEST_LONG;
      case SUM -> SUM;
      case MIN -> LEAST;
      case MAX -> GREATEST;
      default -> null;
    };
  }

  /** Whether the state is a long, and not a double. */
  boolean isWhole() {
    return whole;
  }

  boolean picksOneValue() {
    return this == LEAST || this == GREATEST || this == LEAST_LONG || this == GREATEST_LONG;
  }

  /** Pinot's own function converts any other argument, or refuses it. */
  boolean takes(ColumnDataType argument) {
    ColumnDataType stored = argument.getStoredType();
    return switch (this) {
      case SUM_OF_INTS -> stored == ColumnDataType.INT;
      case SUM_OF_LONGS, LEAST_LONG, GREATEST_LONG ->
          stored == ColumnDataType.INT || stored == ColumnDataType.LONG;
      case COUNT, SUM, LEAST, GREATEST -> Vector.isPrimitive(stored);
    };
  }

  /** The fold that combines this one's results. */
  Fold ofPartials() {
    return this == COUNT ? SUM_OF_LONGS : this;
  }

  /**
   * The result for some whole numbers, of which there is one, in the form of a {@link
   * NumberVector}.
   */
  long ofWholeNumbers(long[] values, int from, int to) {
    return switch (this) {
      case COUNT -> to - from;
      case SUM_OF_INTS, SUM_OF_LONGS -> sum(values, from, to);
      case LEAST_LONG -> least(values, from, to);
      case GREATEST_LONG -> greatest(values, from, to);
      case SUM -> KeyPrefix.ofDouble(sumAsDoubles(values, from, to));
      case LEAST -> KeyPrefix.ofDouble((double) least(values, from, to));
      case GREATEST -> KeyPrefix.ofDouble((double) greatest(values, from, to));
    };
  }

  private static long sum(long[] values, int from, int to) {
    long sum = 0;
    for (int row = from; row < to; row++) {
      sum = ExactSum.add(sum, values[row]);
    }
    return sum;
  }

  private static double sumAsDoubles(long[] values, int from, int to) {
    long whole = 0;
    long bits = 0;
    for (int row = from; row < to; row++) {
      whole += values[row];
      bits |= values[row] ^ (values[row] >> 63);
    }
    // Doubles would not have rounded either, and are far slower to add.
    if (bits < (1L << 53) / (to - from)) {
      return (double) whole;
    }
    double sum = 0;
    for (int row = from; row < to; row++) {
      sum += (double) values[row];
    }
    return sum;
  }

  private static long least(long[] values, int from, int to) {
    long least = Long.MAX_VALUE;
    for (int row = from; row < to; row++) {
      least = Math.min(least, values[row]);
    }
    return least;
  }

  private static long greatest(long[] values, int from, int to) {
    long greatest = Long.MIN_VALUE;
    for (int row = from; row < to; row++) {
      greatest = Math.max(greatest, values[row]);
    }
    return greatest;
  }
}

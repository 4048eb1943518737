package io.pinotsorted.join.spec;

import io.pinotsorted.core.order.KeyPrefix;
import java.math.BigDecimal;
import java.util.function.IntUnaryOperator;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * A column of one side, plus a constant.
 *
 * @param column the position in that side's own rows
 * @param offset a {@code Long}, added exactly to an integer column, or a {@code Double}
 * @param roundsToFloat whether the engine rounds the sum to FLOAT before it compares
 */
public record Operand(
    Side side, int column, DataType storedType, Number offset, boolean roundsToFloat) {
  private static final BigDecimal MIN_LONG = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal MAX_LONG = BigDecimal.valueOf(Long.MAX_VALUE);

  public Operand {
    if (offset instanceof Double || offset instanceof Float) {
      offset = offset.doubleValue();
    } else if (!(offset instanceof Long)) {
      BigDecimal exact = new BigDecimal(offset.toString());
      if (exact.stripTrailingZeros().scale() <= 0
          && exact.compareTo(MIN_LONG) >= 0
          && exact.compareTo(MAX_LONG) <= 0) {
        offset = exact.longValue();
      } else {
        offset = exact.doubleValue();
      }
    }
  }

  public Operand(Side side, int column, DataType storedType, Number offset) {
    this(side, column, storedType, offset, false);
  }

  /** The column alone. */
  public Operand(Side side, int column, DataType storedType) {
    this(side, column, storedType, 0L);
  }

  public boolean hasOffset() {
    return !offset.equals(0L);
  }

  /** Whether the sum is a whole number that can be worked out exactly. */
  public boolean isInteger() {
    return (storedType == DataType.INT || storedType == DataType.LONG)
        && offset instanceof Long
        && !roundsToFloat;
  }

  /** Whether the sum is a number that never falls as the column rises. */
  boolean isMonotonic() {
    return KeyPrefix.isExact(storedType) && Double.isFinite(offset.doubleValue());
  }

  Operand at(IntUnaryOperator newColumn) {
    return new Operand(side, newColumn.applyAsInt(column), storedType, offset, roundsToFloat);
  }

  boolean hasSameColumn(Operand other) {
    return side == other.side && column == other.column;
  }
}

package io.pinotsorted.client.sql;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.join.spec.Operand;
import io.pinotsorted.join.spec.Side;
import java.math.BigDecimal;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/**
 * What a join's conditions compare: a constant, or a column plus an optional constant.
 *
 * @param position the column's place in its side's rows
 * @param constant a number is a {@code Long}, a {@code BigDecimal} or a {@code Double}
 * @param roundsToFloat whether the value is rounded to FLOAT before it is compared
 */
record Value(
    Scope.@Nullable Column column, int position, @Nullable Object constant, boolean roundsToFloat) {
  Value(Scope.@Nullable Column column, int position, @Nullable Object constant) {
    this(column, position, constant, false);
  }

  static Value of(@Nullable Object constant) {
    return new Value(null, -1, constant instanceof BigDecimal exact ? narrow(exact) : constant);
  }

  boolean isPlainColumn() {
    return column != null && constant == null;
  }

  boolean isNumber() {
    return column == null
        ? constant instanceof Number
        : column.type().isNumber() || column.type() == ColumnDataType.TIMESTAMP;
  }

  /** Whether its constant can move across a comparison with no rounding. */
  boolean isInteger() {
    return isNumber()
        && (column == null || column.type().getStoredType().isWholeNumber())
        && (constant == null || constant instanceof Long);
  }

  /** As in Pinot, a FLOAT plus a whole number is a FLOAT, and a fraction is added as a double. */
  Value plus(Number offset) {
    Number sum = constant == null ? offset : add((Number) constant, offset);
    if (column != null && sum instanceof BigDecimal exact) {
      sum =
          holds(ColumnDataType.FLOAT)
              ? (Number) exact.doubleValue()
              : narrow(exact.stripTrailingZeros());
    }
    return new Value(column, position, sum, holds(ColumnDataType.FLOAT) && sum instanceof Long);
  }

  boolean isFloat() {
    return holds(ColumnDataType.FLOAT) && !isDouble();
  }

  boolean isDouble() {
    return holds(ColumnDataType.DOUBLE) || constant instanceof Double;
  }

  private boolean holds(ColumnDataType type) {
    return column != null && column.type() == type;
  }

  /** Only for a number that is no DOUBLE, which SQL would not round. */
  Value asFloat() {
    if (column == null) {
      return constant instanceof Number number ? of((double) number.floatValue()) : this;
    }
    return isNumber() && !holds(ColumnDataType.FLOAT)
        ? new Value(column, position, constant, true)
        : this;
  }

  /** {@code rightStart} is where the right side's columns begin in the joined row. */
  @Nullable Object read(List<@Nullable Object> row, int rightStart) {
    if (column == null) {
      return constant;
    }
    Object stored = row.get(column.side() == 0 ? position : rightStart + position);
    Object sum =
        stored == null || constant == null ? stored : shift((Number) stored, (Number) constant);
    return roundsToFloat && sum != null ? (Object) ((Number) sum).floatValue() : sum;
  }

  Operand toOperand() {
    Scope.Column own = requireNonNull(column);
    return new Operand(
        own.side() == 0 ? Side.LEFT : Side.RIGHT,
        position,
        Scan.storedType(own.type()),
        constant == null ? 0L : (Number) constant,
        roundsToFloat);
  }

  private static Number shift(Number stored, Number offset) {
    boolean fraction =
        offset instanceof BigDecimal exact && exact.scale() > 0 && !(stored instanceof BigDecimal);
    return add(stored, fraction ? (Number) offset.doubleValue() : offset);
  }

  /** Exact, unless one of the two is floating. */
  static Number add(Number a, Number b) {
    if (isFloating(a) || isFloating(b)) {
      return a.doubleValue() + b.doubleValue();
    }
    if (!(a instanceof BigDecimal) && !(b instanceof BigDecimal)) {
      long sum = a.longValue() + b.longValue();
      if (((a.longValue() ^ sum) & (b.longValue() ^ sum)) >= 0) {
        return sum;
      }
    }
    return narrow(exact(a).add(exact(b)));
  }

  static Number multiply(Number a, Number b) {
    if (isFloating(a) || isFloating(b)) {
      return a.doubleValue() * b.doubleValue();
    }
    return narrow(exact(a).multiply(exact(b)));
  }

  /** Both are numbers, both text or both bytes. */
  static int compare(Object a, Object b) {
    if (a instanceof Number x && b instanceof Number y) {
      if (isFloating(x) || isFloating(y)) {
        return Double.compare(x.doubleValue(), y.doubleValue());
      }
      return x instanceof BigDecimal || y instanceof BigDecimal
          ? exact(x).compareTo(exact(y))
          : Long.compare(x.longValue(), y.longValue());
    }
    return a instanceof String text
        ? text.compareTo((String) b)
        : ((ByteArray) a).compareTo((ByteArray) b);
  }

  private static boolean isFloating(Number number) {
    return number instanceof Double || number instanceof Float;
  }

  private static BigDecimal exact(Number number) {
    return number instanceof BigDecimal decimal ? decimal : BigDecimal.valueOf(number.longValue());
  }

  /** A number that was written with a point keeps it, as that decides the type of a sum. */
  private static Number narrow(BigDecimal number) {
    long whole = number.longValue();
    return number.scale() <= 0 && number.compareTo(BigDecimal.valueOf(whole)) == 0
        ? Long.valueOf(whole)
        : number;
  }
}

package io.pinotsorted.core.order;

import java.math.BigDecimal;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/**
 * One term of an order, over values of Pinot's stored types.
 *
 * @param column the position of the value in a row
 * @param nullsLast where nulls go in the output, whatever the direction
 */
public record SortKey(int column, DataType storedType, boolean ascending, boolean nullsLast) {
  public SortKey {
    if (!isComparable(storedType)) {
      throw new IllegalArgumentException("Values of type " + storedType + " have no order");
    }
  }

  /** The same direction and null order, on another column. */
  public SortKey at(int otherColumn, DataType type) {
    return new SortKey(otherColumn, type, ascending, nullsLast);
  }

  /** The order in which these rows are read backwards. */
  public SortKey reversed() {
    return new SortKey(column, storedType, !ascending, !nullsLast);
  }

  /** An order, once its columns have moved. */
  public static List<SortKey> moved(List<SortKey> order, IntUnaryOperator newColumn) {
    return order.stream()
        .map(key -> key.at(newColumn.applyAsInt(key.column), key.storedType))
        .toList();
  }

  /** UNKNOWN is the type of a null literal, so its values all tie. */
  public static boolean isComparable(DataType storedType) {
    return switch (storedType) {
      case INT, LONG, FLOAT, DOUBLE, BIG_DECIMAL, STRING, BYTES, UNKNOWN -> true;
      default -> false;
    };
  }

  /** The widest type whose values compare with this type's as they are. */
  public static DataType widen(DataType storedType) {
    return switch (storedType) {
      case INT -> DataType.LONG;
      case FLOAT -> DataType.DOUBLE;
      default -> storedType;
    };
  }

  /** Negative if {@code a} comes out before {@code b}. */
  public int compare(@Nullable Object a, @Nullable Object b) {
    if (a == null || b == null) {
      return compareNullness(a == null, b == null);
    }
    return ascending ? compareAscending(a, b) : compareAscending(b, a);
  }

  /** As {@link #compare}, when at least one side is null. */
  public int compareNullness(boolean aIsNull, boolean bIsNull) {
    return nullsLast ? Boolean.compare(aIsNull, bIsNull) : Boolean.compare(bIsNull, aIsNull);
  }

  /**
   * A long that ascends in output order. Equal prefixes decide nothing: even for an exact type,
   * null shares its prefix with one end of the range of LONG.
   */
  public long prefix(@Nullable Object value) {
    return value == null ? nullPrefix() : directed(KeyPrefix.of(storedType, value));
  }

  public long nullPrefix() {
    return nullsLast ? Long.MAX_VALUE : Long.MIN_VALUE;
  }

  /** Turns an ascending {@link KeyPrefix} into one in output order, and back. */
  public long directed(long prefix) {
    return ascending ? prefix : ~prefix;
  }

  private int compareAscending(Object a, Object b) {
    return switch (storedType) {
      case INT, LONG -> Long.compare(((Number) a).longValue(), ((Number) b).longValue());
      case FLOAT, DOUBLE -> Double.compare(((Number) a).doubleValue(), ((Number) b).doubleValue());
      case BIG_DECIMAL -> ((BigDecimal) a).compareTo((BigDecimal) b);
      case STRING -> ((String) a).compareTo((String) b);
      case BYTES -> ((ByteArray) a).compareTo((ByteArray) b);
      default -> 0;
    };
  }
}

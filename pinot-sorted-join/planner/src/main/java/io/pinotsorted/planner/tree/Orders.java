package io.pinotsorted.planner.tree;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.join.spec.JoinSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** How orders pass through nodes. An empty list is no order. */
public final class Orders {
  private Orders() {}

  /** The type that values of a column are compared as, if they have an order. */
  public static Optional<DataType> comparableType(ColumnDataType type) {
    return switch (type.getStoredType()) {
      case INT, LONG, FLOAT, DOUBLE, BIG_DECIMAL, STRING, BYTES ->
          Optional.of(type.getStoredType().toDataType());
      default -> Optional.empty();
    };
  }

  /** Its type is UNKNOWN if the column has no order. */
  public static SortKey key(DataSchema schema, int column, boolean ascending, boolean nullsLast) {
    return new SortKey(
        column,
        comparableType(schema.getColumnDataType(column)).orElse(DataType.UNKNOWN),
        ascending,
        nullsLast);
  }

  public static List<SortKey> ascending(DataSchema schema, List<Integer> columns) {
    return columns.stream().map(column -> key(schema, column, true, true)).toList();
  }

  /** The first {@code count} columns. */
  public static List<SortKey> ascending(DataSchema schema, int count) {
    return ascending(schema, IntStream.range(0, count).boxed().toList());
  }

  public static boolean areComparable(List<SortKey> keys) {
    return keys.stream().allMatch(key -> key.storedType() != DataType.UNKNOWN);
  }

  /**
   * The same directions, on other columns of some node; or nothing if one has no place or order.
   */
  public static Optional<List<SortKey>> moved(
      List<SortKey> order, IntUnaryOperator place, DataSchema schema) {
    if (order.stream().anyMatch(key -> place.applyAsInt(key.column()) < 0)) {
      return Optional.empty();
    }
    return Optional.of(
            order.stream()
                .map(
                    it ->
                        key(schema, place.applyAsInt(it.column()), it.ascending(), it.nullsLast()))
                .toList())
        .filter(Orders::areComparable);
  }

  /** Whether a bound in one is also a bound in the other. A cast may have changed a key's kind. */
  public static boolean haveSameBounds(List<SortKey> order, List<SortKey> other) {
    return order.size() == other.size()
        && IntStream.range(0, order.size())
            .allMatch(
                key ->
                    JoinSpec.canCompare(order.get(key).storedType(), other.get(key).storedType()));
  }
}

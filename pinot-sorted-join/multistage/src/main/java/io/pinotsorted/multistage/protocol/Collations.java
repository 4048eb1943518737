package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.order.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelFieldCollation.Direction;
import org.apache.calcite.rel.RelFieldCollation.NullDirection;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Converts between Calcite's collations and the plugin's sort keys. */
public final class Collations {
  private Collations() {}

  /** The type that values of a column are compared as, if they have an order. */
  public static Optional<DataType> comparableType(ColumnDataType type) {
    return switch (type.getStoredType()) {
      case INT, LONG, FLOAT, DOUBLE, BIG_DECIMAL, STRING, BYTES ->
          Optional.of(type.getStoredType().toDataType());
      default -> Optional.empty();
    };
  }

  /** No keys at all if one of the columns has no order. */
  public static List<SortKey> toKeys(List<RelFieldCollation> collations, DataSchema schema) {
    List<SortKey> keys = new ArrayList<>();
    for (RelFieldCollation collation : collations) {
      int column = collation.getFieldIndex();
      Optional<DataType> type = comparableType(schema.getColumnDataType(column));
      if (type.isEmpty()) {
        return List.of();
      }
      boolean ascending = collation.direction == Direction.ASCENDING;
      boolean nullsLast =
          collation.nullDirection == NullDirection.UNSPECIFIED
              ? ascending
              : collation.nullDirection == NullDirection.LAST;
      keys.add(new SortKey(column, type.get(), ascending, nullsLast));
    }
    return keys;
  }

  public static List<RelFieldCollation> of(List<SortKey> keys) {
    return keys.stream()
        .map(
            key ->
                new RelFieldCollation(
                    key.column(),
                    key.ascending() ? Direction.ASCENDING : Direction.DESCENDING,
                    key.nullsLast() ? NullDirection.LAST : NullDirection.FIRST))
        .toList();
  }

  /** As in an {@code ORDER BY}: {@code [symbol, ts DESC NULLS LAST]}. */
  static String describe(List<SortKey> keys, DataSchema schema) {
    StringJoiner terms = new StringJoiner(", ", "[", "]");
    for (SortKey key : keys) {
      String nulls = key.nullsLast() ? " NULLS LAST" : " NULLS FIRST";
      terms.add(
          schema.getColumnName(key.column())
              + (key.ascending() ? "" : " DESC")
              + (key.nullsLast() == key.ascending() ? "" : nulls));
    }
    return terms.toString();
  }
}

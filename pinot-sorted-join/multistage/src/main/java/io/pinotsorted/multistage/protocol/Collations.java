package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.planner.tree.Orders;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.pinot.common.utils.DataSchema;

/** Converts between Calcite's collations and the plugin's sort keys. */
public final class Collations {
  private Collations() {}

  public static List<SortKey> toKeys(List<RelFieldCollation> collations, DataSchema schema) {
    List<SortKey> keys = new ArrayList<>();
    for (RelFieldCollation collation : collations) {
      boolean ascending = collation.direction == RelFieldCollation.Direction.ASCENDING;
      boolean nullsLast =
          collation.nullDirection == RelFieldCollation.NullDirection.UNSPECIFIED
              ? ascending
              : collation.nullDirection == RelFieldCollation.NullDirection.LAST;
      keys.add(Orders.key(schema, collation.getFieldIndex(), ascending, nullsLast));
    }
    return keys;
  }

  public static List<RelFieldCollation> of(List<SortKey> keys) {
    return keys.stream()
        .map(
            key ->
                new RelFieldCollation(
                    key.column(),
                    key.ascending()
                        ? RelFieldCollation.Direction.ASCENDING
                        : RelFieldCollation.Direction.DESCENDING,
                    key.nullsLast()
                        ? RelFieldCollation.NullDirection.LAST
                        : RelFieldCollation.NullDirection.FIRST))
        .toList();
  }
}

package io.pinotsorted.client.catalog;

import java.util.List;
import java.util.Set;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.Schema;

/**
 * A table and where its segments are.
 *
 * @param name without a table type
 * @param sortedColumns the columns that its segments are believed to be sorted on. They guide the
 *     choice of a plan, and no answer depends on them
 */
public record Table(
    String name,
    Schema schema,
    Set<String> sortedColumns,
    List<Route> routes,
    ScriptPolicy scriptPolicy) {
  /** A table that no broker routes. */
  public Table(String name, Schema schema, Set<String> sortedColumns, List<Route> routes) {
    this(name, schema, sortedColumns, routes, ScriptPolicy.WITHOUT_BROKER);
  }

  /** What {@code *} stands for, in Pinot's order. */
  public List<String> visibleColumns() {
    return schema.getColumnNames().stream().filter(name -> !name.startsWith("$")).sorted().toList();
  }

  public ColumnDataType typeOf(String column) {
    FieldSpec field = schema.getFieldSpecFor(column);
    return ColumnDataType.fromDataType(field.getDataType(), field.isSingleValueField());
  }
}

package io.pinotsorted.bench.data;

import io.pinotsorted.it.table.Table;
import java.util.List;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** A table whose rows follow from its description alone. */
public interface Dataset {
  /** A column that is not {@code raw} has a dictionary, which is Pinot's default. */
  record Column(String name, DataType type, boolean raw) {}

  /** The name in SQL. */
  String tableName();

  /** A folder name that differs whenever the rows or their encoding do. */
  String id();

  List<Column> columns();

  int segments();

  /** One segment's rows in stored order, the same on every call. */
  List<@Nullable Object[]> rows(int segment);

  /** On a cluster, so many of its last segments are consuming, and it is a realtime table. */
  default int consuming() {
    return 0;
  }

  /** Adds what else the table's config has on a cluster. */
  default void configure(Table table) {}

  default List<String> columnNames() {
    return columns().stream().map(Column::name).toList();
  }
}

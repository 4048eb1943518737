package io.pinotsorted.bench.data;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.commons.collections4.IterableUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * One of TPC-H's tables, from Trino's generator, in order of its key and cut by it. Dates are
 * timestamps and money is doubles.
 */
public record Tpch(TpchTable<?> table, double scale) implements Dataset {
  /** Starts each table's name, as other cases have an {@code orders} too. */
  public static final String PREFIX = "tpch_";

  private static final Map<String, Integer> SEGMENTS =
      Map.of("lineitem", 10, "orders", 4, "partsupp", 2, "part", 2, "customer", 2);

  public static List<Dataset> all(double scale) {
    return TpchTable.getTables().stream().<Dataset>map(table -> new Tpch(table, scale)).toList();
  }

  @Override
  public String tableName() {
    return PREFIX + table.getTableName();
  }

  @Override
  public String id() {
    return tableName() + "-" + scale;
  }

  @Override
  public List<Column> columns() {
    return table.getColumns().stream()
        .map(column -> new Column(column.getColumnName(), typeOf(column), false))
        .toList();
  }

  @Override
  public int segments() {
    return SEGMENTS.getOrDefault(table.getTableName(), 1);
  }

  @Override
  public List<@Nullable Object[]> rows(int segment) {
    return rows(table, segment);
  }

  /** A view, because a cluster's loader holds every segment's rows at once. */
  private <E extends TpchEntity> List<@Nullable Object[]> rows(TpchTable<E> of, int segment) {
    List<E> entities = IterableUtils.toList(of.createGenerator(scale, segment + 1, segments()));
    return new AbstractList<>() {
      @Override
      public @Nullable Object[] get(int doc) {
        return of.getColumns().stream().map(column -> valueOf(column, entities.get(doc))).toArray();
      }

      @Override
      public int size() {
        return entities.size();
      }
    };
  }

  private static DataType typeOf(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> DataType.LONG;
      case INTEGER -> DataType.INT;
      case DATE -> DataType.TIMESTAMP;
      case DOUBLE -> DataType.DOUBLE;
      case VARCHAR -> DataType.STRING;
    };
  }

  private static <E extends TpchEntity> Object valueOf(TpchColumn<E> column, E row) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(row);
      case INTEGER -> column.getInteger(row);
      case DATE -> TimeUnit.DAYS.toMillis(column.getDate(row));
      case DOUBLE -> column.getDouble(row);
      case VARCHAR -> column.getString(row);
    };
  }
}

package io.pinotsorted.client.sql;

import com.google.common.primitives.Ints;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.KeyOrder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Picks the output columns from a row of stored values, and converts them for the caller. */
public final class OutputColumns {
  private final String[] names;
  private final ColumnDataType[] types;
  private final int[] positions;

  /** A repeated name gains a number, or it would hide a column in JSON. */
  OutputColumns(List<String> names, List<ColumnDataType> types, int[] positions) {
    Set<String> unique = new LinkedHashSet<>();
    for (String name : names) {
      String candidate = name;
      for (int n = 2; unique.contains(candidate) || (n > 2 && names.contains(candidate)); n++) {
        candidate = name + "_" + n;
      }
      unique.add(candidate);
    }
    this.names = unique.toArray(String[]::new);
    this.types = types.toArray(ColumnDataType[]::new);
    this.positions = positions;
  }

  /** The first columns of {@code schema}, one for each name. */
  public static OutputColumns leading(List<String> names, DataSchema schema) {
    return of(names, IntStream.range(0, names.size()).boxed().toList(), schema);
  }

  /** These columns of {@code schema}, one for each name. */
  public static OutputColumns of(List<String> names, List<Integer> columns, DataSchema schema) {
    return new OutputColumns(
        names, columns.stream().map(schema::getColumnDataType).toList(), Ints.toArray(columns));
  }

  public DataSchema schema() {
    return new DataSchema(names.clone(), types.clone());
  }

  /** For rows that have gained a first column, which is output too. */
  OutputColumns afterText(String name) {
    return new OutputColumns(
        List.of(ArrayUtils.addFirst(names, name)),
        List.of(ArrayUtils.addFirst(types, ColumnDataType.STRING)),
        IntStream.concat(IntStream.of(0), IntStream.of(positions).map(position -> position + 1))
            .toArray());
  }

  /** The positions of the output columns, and then those of the keys that are not among them. */
  public int[] positionsWith(KeyOrder order) {
    IntStream keys =
        order.keys().stream()
            .mapToInt(SortKey::column)
            .filter(it -> !ArrayUtils.contains(positions, it));
    return IntStream.concat(IntStream.of(positions), keys).toArray();
  }

  /** New rows, from the first columns of a batch, with the types that a caller expects. */
  public static @Nullable Object[][] toExternal(Batch batch, DataSchema schema) {
    @Nullable Object[][] rows = BatchRows.toRows(batch.firstColumns(schema.size()));
    for (int column = 0; column < schema.size(); column++) {
      ColumnDataType type = schema.getColumnDataType(column);
      if (!type.isNumber() && type != ColumnDataType.STRING) {
        for (@Nullable Object[] row : rows) {
          Object value = row[column];
          row[column] = value == null ? null : type.toExternal(value);
        }
      }
    }
    return rows;
  }
}

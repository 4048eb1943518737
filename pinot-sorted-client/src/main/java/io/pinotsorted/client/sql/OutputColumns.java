package io.pinotsorted.client.sql;

import io.pinotsorted.core.stream.Batch;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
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
    return new OutputColumns(
        names,
        List.of(schema.getColumnDataTypes()).subList(0, names.size()),
        IntStream.range(0, names.size()).toArray());
  }

  public DataSchema schema() {
    return new DataSchema(names.clone(), types.clone());
  }

  public @Nullable Object[] rowAt(Batch batch, int index) {
    @Nullable Object[] row = new Object[positions.length];
    for (int i = 0; i < row.length; i++) {
      Object value = batch.column(positions[i]).get(index);
      row[i] = value == null ? null : types[i].toExternal(value);
    }
    return row;
  }
}

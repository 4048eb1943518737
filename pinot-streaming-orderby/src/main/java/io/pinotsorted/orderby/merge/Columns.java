package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/** A block's values as they were read, with each row's place among them. It owns all its data. */
final class Columns {
  private final DataSchema schema;
  private final Vector[] vectors;
  private final int numKeys;
  private final int[] keyIndexes;
  private final int[] valueIndexes;

  Columns(DataSchema schema, Vector[] vectors, int numKeys, int[] keyIndexes, int[] valueIndexes) {
    this.schema = schema;
    this.vectors = vectors;
    this.numKeys = numKeys;
    this.keyIndexes = keyIndexes;
    this.valueIndexes = valueIndexes;
  }

  DataSchema schema() {
    return schema;
  }

  int numRows() {
    return keyIndexes.length;
  }

  Vector vector(int column) {
    return vectors[column];
  }

  /** For each row, its index in {@link #vector}. */
  int[] indexes(int column) {
    return column < numKeys ? keyIndexes : valueIndexes;
  }

  List<@Nullable Object[]> toRows() {
    @Nullable Object[][] rows = new Object[numRows()][];
    for (int row = 0; row < rows.length; row++) {
      rows[row] = new Object[vectors.length];
    }
    for (int column = 0; column < vectors.length; column++) {
      vectors[column].fillRows(rows, column, indexes(column));
    }
    return Arrays.asList(rows);
  }
}

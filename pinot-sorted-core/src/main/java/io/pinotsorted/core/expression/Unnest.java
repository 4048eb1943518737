package io.pinotsorted.core.expression;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.lang.reflect.Array;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * Repeats each row once for each element of its longest array. Shorter arrays give nulls, and a
 * null is an empty array.
 *
 * @param elementTypes the stored type of each array's elements
 */
public record Unnest(List<ColumnFunction> arrays, List<ColumnDataType> elementTypes) {
  /** The batch's columns, then each array's element, then its position from 1 as an INT. */
  public Batch apply(Batch batch) {
    List<Vector> values = arrays.stream().map(array -> array.apply(batch)).toList();
    IntArrayList rows = new IntArrayList();
    LongArrayList positions = new LongArrayList();
    for (int row = 0; row < batch.size(); row++) {
      int longest = 0;
      for (Vector array : values) {
        longest = Math.max(longest, lengthOf(array.get(row)));
      }
      for (int position = 1; position <= longest; position++) {
        rows.add(row);
        positions.add(position);
      }
    }
    Vector[] added = new Vector[values.size() + 1];
    for (int i = 0; i < values.size(); i++) {
      added[i] = Vector.allocate(elementTypes.get(i), rows.size());
      for (int out = 0; out < rows.size(); out++) {
        added[i].set(
            out, elementOf(values.get(i).get(rows.getInt(out)), (int) positions.getLong(out) - 1));
      }
    }
    added[values.size()] = new NumberVector(ColumnDataType.INT, positions.toLongArray());
    return batch.pick(rows.toIntArray()).withColumns(added);
  }

  private static int lengthOf(@Nullable Object array) {
    if (array instanceof List<?> list) {
      return list.size();
    }
    return array == null ? 0 : Array.getLength(array);
  }

  private static @Nullable Object elementOf(@Nullable Object array, int index) {
    if (index >= lengthOf(array)) {
      return null;
    }
    return array instanceof List<?> list ? list.get(index) : Array.get(array, index);
  }
}

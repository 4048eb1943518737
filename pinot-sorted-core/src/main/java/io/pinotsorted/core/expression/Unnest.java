package io.pinotsorted.core.expression;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * Repeats each row once for each element of its longest array. Shorter arrays give nulls, and a
 * null is an empty array.
 *
 * @param elementTypes the stored type of each array's elements
 */
public record Unnest(List<ColumnFunction> arrays, List<ColumnDataType> elementTypes) {
  /**
   * The batch's columns, then each array's element, then its position from 1 as an INT, in batches
   * of up to {@code maxRows}.
   */
  public Iterator<Batch> apply(Batch batch, int maxRows) {
    List<Vector> values = arrays.stream().map(array -> array.apply(batch)).toList();
    int[] lengths = new int[batch.size()];
    for (Vector array : values) {
      Arrays.setAll(lengths, row -> Math.max(lengths[row], lengthOf(array.get(row))));
    }
    return new Iterator<>() {
      private long left = IntStream.of(lengths).asLongStream().sum();
      private int row;
      private int position;

      @Override
      public boolean hasNext() {
        return left > 0;
      }

      @Override
      public Batch next() {
        int[] rows = new int[(int) Math.min(left, maxRows)];
        long[] positions = new long[rows.length];
        for (int out = 0; out < rows.length; out++) {
          for (; position == lengths[row]; row++) {
            position = 0;
          }
          rows[out] = row;
          positions[out] = ++position;
        }
        left -= rows.length;
        return batch.pick(rows).withColumns(elements(values, rows, positions));
      }
    };
  }

  private Vector[] elements(List<Vector> values, int[] rows, long[] positions) {
    Vector[] added = new Vector[values.size() + 1];
    for (int i = 0; i < values.size(); i++) {
      added[i] = Vector.allocate(elementTypes.get(i), rows.length);
      for (int out = 0; out < rows.length; out++) {
        added[i].set(out, elementOf(values.get(i).get(rows[out]), (int) positions[out] - 1));
      }
    }
    added[values.size()] = new NumberVector(ColumnDataType.INT, positions);
    return added;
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

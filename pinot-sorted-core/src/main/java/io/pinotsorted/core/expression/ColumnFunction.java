package io.pinotsorted.core.expression;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.RowView;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * An expression, worked out for all the rows of a batch at once. True is the INT 1, and false 0.
 */
@FunctionalInterface
public interface ColumnFunction {
  /** The batch is not empty. The vector may be shared, and longer. */
  Vector apply(Batch batch);

  /** For each row, 1 if its value is null, and otherwise 0. */
  default long[] nullFlags(Batch batch) {
    return apply(batch).nullFlags(batch.size());
  }

  static ColumnFunction column(int index) {
    return new ColumnFunction() {
      @Override
      public Vector apply(Batch batch) {
        return batch.column(index);
      }

      @Override
      public long[] nullFlags(Batch batch) {
        return batch.nullFlags(index);
      }
    };
  }

  /** For one thread. */
  static ColumnFunction constant(ColumnDataType storedType, @Nullable Object value) {
    return new ColumnFunction() {
      private Vector filled = Vector.allocate(storedType, 0);

      @Override
      public Vector apply(Batch batch) {
        if (filled.capacity() < batch.size()) {
          filled = Vector.allocate(storedType, batch.size());
          filled.set(0, value);
          for (int done = 1; done < batch.size(); done *= 2) {
            filled.copy(filled, 0, done, Math.min(done, batch.size() - done));
          }
        }
        return filled;
      }
    };
  }

  /** Anything else. No row is made, but each value that it reads becomes an object. */
  static ColumnFunction byRow(
      ColumnDataType storedType, Function<List<@Nullable Object>, @Nullable Object> expression) {
    return batch -> {
      Vector values = Vector.allocate(storedType, batch.size());
      RowView view = new RowView(batch);
      for (int row = 0; row < batch.size(); row++) {
        values.set(row, expression.apply(view.at(row)));
      }
      return values;
    };
  }

  /** As {@link #holdsFor}, in one loop. */
  default int[] rowsOf(Batch batch) {
    NumberVector truth = (NumberVector) apply(batch);
    long[] values = truth.values();
    int[] rows = new int[batch.size()];
    int count = 0;
    for (int row = 0; row < rows.length; row++) {
      rows[count] = row;
      count += (values[row] == 1 ? 1 : 0) & (truth.isNull(row) ? 0 : 1);
    }
    return count == rows.length ? rows : Arrays.copyOf(rows, count);
  }

  /** The rows for which this is true, and neither false nor null. */
  default IntPredicate holdsFor(Batch batch) {
    NumberVector truth = (NumberVector) apply(batch);
    return row -> truth.values()[row] == 1 && !truth.isNull(row);
  }
}

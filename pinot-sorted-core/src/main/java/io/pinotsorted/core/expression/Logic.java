package io.pinotsorted.core.expression;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Comparisons, and SQL's logic of true, false and null. Every operand is worked out for every row.
 */
public final class Logic {
  private Logic() {}

  /** {@code accepts} is given the sign of comparing two values of {@code storedType}. */
  public static ColumnFunction compare(
      ColumnFunction first, ColumnFunction second, DataType storedType, IntPredicate accepts) {
    SortKey key = new SortKey(0, storedType, true, true);
    long[] bySign = IntStream.of(-1, 0, 1).mapToLong(sign -> accepts.test(sign) ? 1 : 0).toArray();
    return batch -> {
      Vector a = first.apply(batch);
      Vector b = second.apply(batch);
      int size = batch.size();
      NumberVector result = truths(size).withNullsOf(a, size).withNullsOf(b, size);
      long[] values = result.values();
      for (int i = 0; i < size; i++) {
        values[i] = bySign[1 + Integer.signum(a.compare(key, i, b, i))];
      }
      return result;
    };
  }

  public static ColumnFunction and(List<ColumnFunction> terms) {
    return decidedBy(0, terms);
  }

  public static ColumnFunction or(List<ColumnFunction> terms) {
    return decidedBy(1, terms);
  }

  public static ColumnFunction not(ColumnFunction term) {
    return batch -> {
      NumberVector truth = (NumberVector) term.apply(batch);
      NumberVector result = truths(batch.size()).withNullsOf(truth, batch.size());
      Arrays.setAll(result.values(), row -> 1 - truth.values()[row]);
      return result;
    };
  }

  public static ColumnFunction isNull(ColumnFunction input) {
    return batch -> where(batch, input.apply(batch)::isNull);
  }

  public static ColumnFunction isTrue(ColumnFunction term) {
    return batch -> where(batch, term.holdsFor(batch));
  }

  /** {@code decisive} if any term is; else null if any term is; else the other truth. */
  private static ColumnFunction decidedBy(int decisive, List<ColumnFunction> terms) {
    return batch -> {
      NumberVector result = truths(batch.size());
      long[] values = result.values();
      boolean[] unknown = new boolean[values.length];
      Arrays.fill(values, 1 - decisive);
      for (ColumnFunction term : terms) {
        NumberVector truth = (NumberVector) term.apply(batch);
        for (int row = 0; row < values.length; row++) {
          unknown[row] |= truth.isNull(row);
          values[row] =
              truth.values()[row] == decisive && !truth.isNull(row) ? decisive : values[row];
        }
      }
      for (int row = 0; row < values.length; row++) {
        if (unknown[row] && values[row] != decisive) {
          result.setNull(row);
        }
      }
      return result;
    };
  }

  private static NumberVector where(Batch batch, IntPredicate holds) {
    NumberVector result = truths(batch.size());
    Arrays.setAll(result.values(), row -> holds.test(row) ? 1 : 0);
    return result;
  }

  private static NumberVector truths(int size) {
    return new NumberVector(ColumnDataType.INT, size);
  }
}

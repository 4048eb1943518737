package io.pinotsorted.core.expression;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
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
      if (a instanceof NumberVector x && b instanceof NumberVector y) {
        long[] xs = x.values();
        long[] ys = y.values();
        for (int i = 0; i < size; i++) {
          values[i] = bySign[(xs[i] >= ys[i] ? 1 : 0) + (xs[i] > ys[i] ? 1 : 0)];
        }
      } else {
        for (int i = 0; i < size; i++) {
          values[i] = bySign[1 + Integer.signum(a.compare(key, i, b, i))];
        }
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
      long[] values = result.values();
      for (int row = 0; row < values.length; row++) {
        values[row] = 1 - truth.values()[row];
      }
      return result;
    };
  }

  public static ColumnFunction isNull(ColumnFunction input) {
    return batch -> new NumberVector(ColumnDataType.INT, input.nullFlags(batch));
  }

  public static ColumnFunction isTrue(ColumnFunction term) {
    return batch ->
        new NumberVector(
            ColumnDataType.INT, flagsWhere(1, (NumberVector) term.apply(batch), batch.size()));
  }

  /** The value of the first condition that is true. There is one more value, for where none is. */
  public static ColumnFunction firstOf(
      List<ColumnFunction> conditions, List<ColumnFunction> values) {
    return batch -> {
      Vector result = values.get(conditions.size()).apply(batch);
      for (int i = conditions.size() - 1; i >= 0; i--) {
        int[] rows = conditions.get(i).rowsOf(batch);
        Vector chosen = values.get(i).apply(batch);
        result = rows.length == 0 ? result : result.copyOf(0, batch.size(), batch.size());
        for (int row : rows) {
          result.put(row, chosen, row);
        }
      }
      return result;
    };
  }

  /** {@code decisive} if any term is; else null if any term is; else the other truth. */
  private static ColumnFunction decidedBy(int decisive, List<ColumnFunction> terms) {
    return batch -> {
      int size = batch.size();
      NumberVector unknown = truths(size);
      long[] decided = unknown.values();
      for (ColumnFunction term : terms) {
        NumberVector truth = (NumberVector) term.apply(batch);
        unknown.withNullsOf(truth, size);
        long[] flags = flagsWhere(decisive, truth, size);
        for (int row = 0; row < size; row++) {
          decided[row] |= flags[row];
        }
      }
      NumberVector result = new NumberVector(ColumnDataType.INT, decided);
      for (int row = 0; row < size; row++) {
        if (unknown.isNull(row) && decided[row] == 0) {
          result.setNull(row);
        }
        decided[row] ^= 1 - decisive;
      }
      return result;
    };
  }

  /** A 1 where the truth is {@code wanted}, and a 0 where it is the other or null. */
  private static long[] flagsWhere(int wanted, NumberVector truth, int size) {
    long[] flags = new long[size];
    long[] values = truth.values();
    for (int row = 0; row < size; row++) {
      flags[row] = values[row] == wanted && !truth.isNull(row) ? 1 : 0;
    }
    return flags;
  }

  private static NumberVector truths(int size) {
    return new NumberVector(ColumnDataType.INT, size);
  }
}

package io.pinotsorted.core.group;

import io.pinotsorted.core.expression.Arithmetic;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Counts, sums, minimums and maximums of runs of rows. A run is counted without reading a row. */
public final class RunFolds {
  /** Shorter runs do not repay a loop of their own. */
  private static final int LONG_RUN = 16;

  private final List<FoldCollector> collectors;

  private RunFolds(List<FoldCollector> collectors) {
    this.collectors = collectors;
  }

  /** Null if some aggregate is of another kind. {@code sample} tells the types of the arguments. */
  public static @Nullable RunFolds of(List<Aggregate> aggregates, Arguments sample) {
    List<FoldCollector> collectors = new ArrayList<>();
    for (Aggregate aggregate : aggregates) {
      if (!(aggregate.newCollector(sample) instanceof FoldCollector collector)) {
        return null;
      }
      collectors.add(collector);
    }
    return new RunFolds(collectors);
  }

  /** For each aggregate, the partial result of each run. {@code ends} ascend. */
  public Vector[] fold(int[] ends, Arguments arguments) {
    boolean areLong = ends[ends.length - 1] / ends.length >= LONG_RUN;
    int[] runOfRow = null;
    Vector[] partials = new Vector[collectors.size()];
    for (int i = 0; i < partials.length; i++) {
      FoldCollector collector = collectors.get(i);
      ExpressionContext argument = collector.argument();
      if (argument == null) {
        partials[i] = lengths(ends);
        continue;
      }
      NumberVector values = (NumberVector) arguments.values(argument);
      if (areLong && values.isWhole() && !values.mayHoldNulls()) {
        partials[i] = ofWholeNumbers(collector.fold(), ends, values.values());
      } else {
        runOfRow = runOfRow == null ? Arguments.spread(ends) : runOfRow;
        collector.add(runOfRow, ends.length, arguments);
        partials[i] = collector.take(ends.length);
      }
    }
    return partials;
  }

  /**
   * For each aggregate, each of so many rows as a partial result of its own. It suits keys that
   * seldom repeat.
   */
  public Vector[] ofEachRow(int count, Arguments arguments) {
    Vector[] partials = new Vector[collectors.size()];
    for (int i = 0; i < partials.length; i++) {
      FoldCollector collector = collectors.get(i);
      ExpressionContext argument = collector.argument();
      NumberVector values = argument == null ? null : (NumberVector) arguments.values(argument);
      if (values != null && (!values.isWhole() || values.mayHoldNulls())) {
        collector.add(IntStream.range(0, count).toArray(), count, arguments);
        partials[i] = collector.take(count);
      } else if (values == null || collector.fold() == Fold.COUNT) {
        partials[i] = DictionaryVector.ones(count);
      } else {
        partials[i] =
            Arithmetic.convert(
                values,
                collector.fold().isWhole() ? ColumnDataType.LONG : ColumnDataType.DOUBLE,
                count);
      }
    }
    return partials;
  }

  private static Vector lengths(int[] ends) {
    long[] lengths = new long[ends.length];
    lengths[0] = ends[0];
    for (int run = 1; run < ends.length; run++) {
      lengths[run] = (long) ends[run] - ends[run - 1];
    }
    return new NumberVector(ColumnDataType.LONG, lengths);
  }

  private static Vector ofWholeNumbers(Fold fold, int[] ends, long[] values) {
    long[] results = new long[ends.length];
    for (int run = 0, from = 0; run < ends.length; from = ends[run++]) {
      results[run] = fold.ofWholeNumbers(values, from, ends[run]);
    }
    return new NumberVector(fold.isWhole() ? ColumnDataType.LONG : ColumnDataType.DOUBLE, results);
  }
}

package io.pinotsorted.core.group;

import io.pinotsorted.core.error.SortedError;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.core.common.BlockValSet;
import org.apache.pinot.core.query.aggregation.AggregationResultHolder;
import org.apache.pinot.core.query.aggregation.function.AggregationFunction;
import org.apache.pinot.core.query.aggregation.function.SumLongAggregationFunction;
import org.apache.pinot.core.query.aggregation.groupby.GroupByResultHolder;
import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/** Pinot's sum of longs, which fails where Pinot's own wraps round. */
public final class ExactSum extends SumLongAggregationFunction {
  private ExactSum(List<ExpressionContext> arguments, boolean handlesNulls) {
    super(arguments, handlesNulls);
  }

  /** Puts one in the place of each of Pinot's. The two keep their results in the same holders. */
  @SuppressWarnings("rawtypes") // As in Pinot's signatures.
  public static void replaceIn(AggregationFunction[] functions, boolean handlesNulls) {
    for (int i = 0; i < functions.length; i++) {
      if (functions[i] instanceof SumLongAggregationFunction pinots) {
        functions[i] = new ExactSum(pinots.getInputExpressions(), handlesNulls);
      }
    }
  }

  public static long add(long a, long b) {
    try {
      return Math.addExact(a, b);
    } catch (ArithmeticException e) {
      throw overflow();
    }
  }

  @Override
  public void aggregate(
      int length, AggregationResultHolder holder, Map<ExpressionContext, BlockValSet> blocks) {
    BlockValSet block = Objects.requireNonNull(blocks.get(_expression));
    long[] values = valuesOf(block, length);
    forEachNotNull(
        length,
        block,
        (from, to) -> {
          long sum = _nullHandlingEnabled ? orZero(holder.getResult()) : holder.getLongResult();
          for (int row = from; row < to; row++) {
            sum = add(sum, values[row]);
          }
          if (_nullHandlingEnabled) {
            holder.setValue((Object) sum);
          } else {
            holder.setValue(sum);
          }
        });
  }

  @Override
  public void aggregateGroupBySV(
      int length,
      int[] groups,
      GroupByResultHolder holder,
      Map<ExpressionContext, BlockValSet> blocks) {
    BlockValSet block = Objects.requireNonNull(blocks.get(_expression));
    long[] values = valuesOf(block, length);
    forEachNotNull(
        length,
        block,
        (from, to) -> {
          for (int row = from; row < to; row++) {
            addTo(holder, groups[row], values[row]);
          }
        });
  }

  @Override
  public void aggregateGroupByMV(
      int length,
      int[][] groups,
      GroupByResultHolder holder,
      Map<ExpressionContext, BlockValSet> blocks) {
    BlockValSet block = Objects.requireNonNull(blocks.get(_expression));
    long[] values = valuesOf(block, length);
    forEachNotNull(
        length,
        block,
        (from, to) -> {
          for (int row = from; row < to; row++) {
            for (int group : groups[row]) {
              addTo(holder, group, values[row]);
            }
          }
        });
  }

  @Override
  @SuppressWarnings("NullAway") // Pinot's takes and gives nulls, but does not declare so.
  public @Nullable Long merge(@Nullable Long a, @Nullable Long b) {
    return a == null || b == null ? super.merge(a, b) : (Long) add(a, b);
  }

  private void addTo(GroupByResultHolder holder, int group, long value) {
    if (_nullHandlingEnabled) {
      holder.setValueForKey(group, (Object) add(orZero(holder.getResult(group)), value));
    } else {
      holder.setValueForKey(group, add(holder.getLongResult(group), value));
    }
  }

  /** A row with several values counts as their sum. */
  private static long[] valuesOf(BlockValSet block, int length) {
    return block.isSingleValue()
        ? block.getLongValuesSV()
        : Arrays.stream(block.getLongValuesMV(), 0, length)
            .mapToLong(row -> LongStream.of(row).reduce(0, ExactSum::add))
            .toArray();
  }

  private static long orZero(@Nullable Long sum) {
    return sum == null ? 0 : sum;
  }

  private static QueryException overflow() {
    return SortedError.SORTED_SUM_OVERFLOW.exception(
        "A sum, or the sum behind an AVG, has passed the range of a LONG. Cast its argument to DOUBLE, or use SUMPRECISION");
  }
}

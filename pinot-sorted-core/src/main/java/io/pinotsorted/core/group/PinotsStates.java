package io.pinotsorted.core.group;

import io.pinotsorted.core.error.SortedError;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.core.query.aggregation.function.AggregationFunction;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What a query's aggregation states take where Pinot holds them. Its plans and its reducer count
 * nothing, so this is asked before they run.
 */
public final class PinotsStates {
  private final List<StateSize> sizes;

  private PinotsStates(List<StateSize> sizes) {
    this.sizes = sizes;
  }

  public static PinotsStates of(QueryContext query) {
    return new PinotsStates(
        Stream.ofNullable(query.getAggregationFunctions())
            .flatMap(Stream::of)
            .map(it -> StateSizes.of(it, mayReadWholeNumbers(it, query.getSchema())))
            .toList());
  }

  public static PinotsStates of(List<AggregationFunction<?, ?>> functions) {
    return new PinotsStates(functions.stream().map(it -> StateSizes.of(it, true)).toList());
  }

  private static boolean mayReadWholeNumbers(
      AggregationFunction<?, ?> function, @Nullable Schema schema) {
    List<ExpressionContext> inputs = function.getInputExpressions();
    String name = inputs.isEmpty() ? null : inputs.get(0).getIdentifier();
    FieldSpec column = name == null || schema == null ? null : schema.getFieldSpecFor(name);
    return column == null
        || Set.of(DataType.INT, DataType.LONG).contains(column.getDataType().getStoredType());
  }

  /** Whether they may outweigh their rows, so that Pinot's caps on groups do not bound them. */
  public boolean areHeavy() {
    double many = Integer.MAX_VALUE;
    return bytes(many, many) >= many * Aggregate.HEAVY_STATE_BYTES;
  }

  /** Some states become a sketch past a number of values, which only so many groups can have. */
  public double bytes(double groups, double rows) {
    return sizes.stream()
        .mapToDouble(
            it ->
                groups * it.fixed()
                    + Math.min(groups, Math.floor(rows / (it.sketchAfter() + 1))) * it.sketch())
        .sum();
  }

  /**
   * Fails the query if these states, and the copies that write one out, would take half of the
   * heap.
   */
  public void requireRoom(double groups, double rows) {
    double bytes = bytes(groups, rows) + Aggregate.COPIES_TO_WRITE * bytes(1, rows);
    if (bytes > Runtime.getRuntime().maxMemory() / 2.0) {
      throw SortedError.SORTED_MEMORY_LIMIT.exception(
          "The states of this query's aggregation functions would take %s, which is over half of the heap. Give them smaller parameters, or ask for fewer groups"
              .formatted(FileUtils.byteCountToDisplaySize((long) bytes)));
    }
  }
}

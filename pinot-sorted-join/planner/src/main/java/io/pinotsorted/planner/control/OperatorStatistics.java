package io.pinotsorted.planner.control;

import io.pinotsorted.core.metrics.Usage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One of the plugin's operators in a response's {@code sortedOperators}. The components are the
 * names that a client sees.
 *
 * @param stage 0 in the single-stage engine
 * @param estimatedRows null where no planner made an estimate
 */
public record OperatorStatistics(
    int stage,
    String operator,
    @Nullable Long estimatedRows,
    long emittedRows,
    long executionTimeMs,
    long peakMemoryBytes,
    long spilledBytes) {
  public static OperatorStatistics of(
      int stage, String operator, @Nullable Long estimatedRows, Usage usage) {
    return new OperatorStatistics(
        stage,
        operator,
        estimatedRows,
        usage.rows(),
        TimeUnit.NANOSECONDS.toMillis(usage.nanos()),
        usage.peakMemoryBytes(),
        usage.spilledBytes());
  }
}

package io.pinotsorted.core.metrics;

import java.util.concurrent.TimeUnit;
import org.apache.commons.text.CaseUtils;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.spi.metrics.PinotMeter;
import org.apache.pinot.spi.metrics.PinotMetricUtils;
import org.apache.pinot.spi.utils.CommonConstants;

/** Meters in the server's own registry, named like {@code pinot.server.sortedSegmentsOpened}. */
public enum SortedMeter {
  SORTED_QUERIES_MERGED("queries"),
  SORTED_QUERIES_DECLINED("queries"),
  SORTED_SEGMENTS_OPENED("segments"),
  SORTED_SEGMENTS_SKIPPED("segments"),
  SORTED_ROWS_SKIPPED("rows"),
  SORTED_RECEIVES_MERGED("receives"),
  SORTED_JOINS_MERGED("joins"),
  SORTED_AGGREGATES_MERGED("aggregates"),
  SORTED_GROUPS_STREAMED("groups"),
  SORTED_WINDOWS_STREAMED("windows"),
  SORTED_SET_OPERATIONS_MERGED("operations"),
  SORTED_BYTES_SPILLED("bytes");

  private final String unit;
  private final String metricName;

  SortedMeter(String unit) {
    this.unit = unit;
    this.metricName =
        CommonConstants.Server.DEFAULT_METRICS_PREFIX + CaseUtils.toCamelCase(name(), false, '_');
  }

  public String metricName() {
    return metricName;
  }

  public void add(long amount) {
    meter().mark(amount);
  }

  public long count() {
    return meter().count();
  }

  /** Looked up each time, because the server may register its metrics after the plugin loads. */
  private PinotMeter meter() {
    return PinotMetricUtils.makePinotMeter(
        ServerMetrics.get().getMetricsRegistry(),
        PinotMetricUtils.makePinotMetricName(ServerMetrics.class, metricName),
        unit,
        TimeUnit.SECONDS);
  }
}

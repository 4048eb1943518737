package io.pinotsorted.core.metrics;

import it.unimi.dsi.fastutil.objects.ObjectArraySet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.CaseUtils;
import org.apache.pinot.common.metrics.AbstractMetrics;
import org.apache.pinot.common.metrics.BrokerMetrics;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.spi.metrics.PinotMeter;
import org.apache.pinot.spi.metrics.PinotMetricUtils;
import org.apache.pinot.spi.utils.CommonConstants;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/**
 * Meters in a node's own registry. Each counts for the node and for each table, named as Pinot's
 * are: {@code pinot.server.sortedSegmentsOpened} and {@code
 * pinot.server.events.sortedSegmentsOpened}.
 */
public enum SortedMeter {
  SORTED_QUERIES_MERGED("queries"),
  SORTED_QUERIES_DECLINED("queries"),
  SORTED_QUERIES_DISABLED("queries"),
  SORTED_QUERIES_RERUN("queries"),

  /**
   * On a broker: queries whose first answer was cut short, and that ran again on the exact path.
   */
  SORTED_QUERIES_MADE_EXACT("queries"),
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

  /**
   * The option in which a broker tells the workers of a merged plan its tables. It is not for
   * users.
   */
  public static final String TABLES_OPTION = "sortedMeterTables";

  private static final String SERVER = CommonConstants.Server.DEFAULT_METRICS_PREFIX;

  private final String unit;
  private final String shortName;

  SortedMeter(String unit) {
    this.unit = unit;
    this.shortName = CaseUtils.toCamelCase(name(), false, '_');
  }

  public static List<String> tablesIn(Map<String, String> options) {
    return List.of(StringUtils.split(options.getOrDefault(TABLES_OPTION, ""), ','));
  }

  public String metricName() {
    return SERVER + shortName;
  }

  /** On a server. A table's name may have its type. */
  public void add(Collection<String> tables, long amount) {
    for (String scope : scopes(tables)) {
      onServer(scope).mark(amount);
    }
  }

  public void countOnBroker(Collection<String> tables) {
    for (String scope : scopes(tables)) {
      meter(BrokerMetrics.get(), CommonConstants.Broker.DEFAULT_METRICS_NAME_PREFIX + scope).mark();
    }
  }

  public long count() {
    return onServer("").count();
  }

  public long count(String table) {
    return onServer(table + ".").count();
  }

  /** With no stream, which took a twentieth of a short query's time. */
  private static Set<String> scopes(Collection<String> tables) {
    Set<String> scopes = new ObjectArraySet<>(1 + tables.size());
    scopes.add("");
    for (String table : tables) {
      scopes.add(TableNameBuilder.extractRawTableName(table) + ".");
    }
    return scopes;
  }

  private PinotMeter onServer(String scope) {
    return meter(ServerMetrics.get(), SERVER + scope);
  }

  /** Looked up each time, because a node may register its metrics after the plugin loads. */
  private PinotMeter meter(AbstractMetrics<?, ?, ?, ?> metrics, String prefix) {
    return PinotMetricUtils.makePinotMeter(
        metrics.getMetricsRegistry(),
        PinotMetricUtils.makePinotMetricName(metrics.getClass(), prefix + shortName),
        unit,
        TimeUnit.SECONDS);
  }
}

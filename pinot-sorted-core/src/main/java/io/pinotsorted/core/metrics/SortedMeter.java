package io.pinotsorted.core.metrics;

import it.unimi.dsi.fastutil.objects.ObjectArraySet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.CaseUtils;
import org.apache.pinot.common.metrics.AbstractMetrics;
import org.apache.pinot.common.metrics.BrokerMetrics;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/**
 * The plugin's meters, in a node's own registry. Each counts for the node and for each table, under
 * Pinot's prefix and its settings for table-level metrics.
 */
public enum SortedMeter implements AbstractMetrics.Meter {
  SORTED_QUERIES_MERGED("queries", Role.BOTH),
  SORTED_QUERIES_DECLINED("queries", Role.BOTH),
  SORTED_QUERIES_DISABLED("queries", Role.BROKER),
  SORTED_QUERIES_RERUN("queries", Role.BROKER),
  /** Queries whose first answer was cut short, and that ran again on the exact path. */
  SORTED_QUERIES_MADE_EXACT("queries", Role.BROKER),
  SORTED_SEGMENTS_OPENED("segments", Role.SERVER),
  SORTED_SEGMENTS_SKIPPED("segments", Role.SERVER),
  SORTED_ROWS_READ("rows", Role.SERVER),
  SORTED_ROWS_SKIPPED("rows", Role.SERVER),
  SORTED_RECEIVES_MERGED("receives", Role.SERVER),
  SORTED_JOINS_MERGED("joins", Role.SERVER),
  SORTED_AGGREGATES_MERGED("aggregates", Role.SERVER),
  SORTED_GROUPS_STREAMED("groups", Role.SERVER),
  SORTED_WINDOWS_STREAMED("windows", Role.SERVER),
  SORTED_SET_OPERATIONS_MERGED("operations", Role.SERVER),
  SORTED_BYTES_SPILLED("bytes", Role.SERVER);

  /**
   * The option in which a broker tells the workers of a merged plan its tables. It is not for
   * users.
   */
  public static final String TABLES_OPTION = "sortedMeterTables";

  private static final String MEMORY_IN_USE = "sortedMemoryBytesInUse";
  private static final String DISK_IN_USE = "sortedDiskBytesInUse";

  private enum Role {
    SERVER,
    BROKER,
    BOTH
  }

  private final String unit;
  private final Role role;
  private final String meterName;

  SortedMeter(String unit, Role role) {
    this.unit = unit;
    this.role = role;
    this.meterName = CaseUtils.toCamelCase(name(), false, '_');
  }

  /** Registers a server's meters at zero, so that an alert on a rate sees the first count. */
  public static void startOnServer(LongSupplier memoryInUse, LongSupplier diskInUse) {
    start(ServerMetrics.get(), Role.BROKER, memoryInUse);
    ServerMetrics.get().setOrUpdateGauge(DISK_IN_USE, diskInUse);
  }

  /** The same for a broker, which spills nothing. */
  public static void startOnBroker(LongSupplier memoryInUse) {
    start(BrokerMetrics.get(), Role.SERVER, memoryInUse);
  }

  public static List<String> tablesIn(Map<String, String> options) {
    return List.of(StringUtils.split(options.getOrDefault(TABLES_OPTION, ""), ','));
  }

  /** On a server. A table's name may have its type. */
  public void add(Collection<String> tables, long amount) {
    add(ServerMetrics.get(), tables, amount);
  }

  public void countOnBroker(Collection<String> tables) {
    add(BrokerMetrics.get(), tables, 1);
  }

  public long count() {
    return widened(ServerMetrics.get()).getMeteredValue(this).count();
  }

  public long count(String table) {
    return widened(ServerMetrics.get()).getMeteredTableValue(table, this).count();
  }

  @Override
  public String getMeterName() {
    return meterName;
  }

  @Override
  public String getUnit() {
    return unit;
  }

  @Override
  public boolean isGlobal() {
    return true;
  }

  private static void start(
      AbstractMetrics<?, ?, ?, ?> metrics, Role other, LongSupplier memoryInUse) {
    for (SortedMeter meter : values()) {
      if (meter.role != other) {
        meter.add(metrics, List.of(), 0);
      }
    }
    metrics.setOrUpdateGauge(MEMORY_IN_USE, memoryInUse);
  }

  private void add(AbstractMetrics<?, ?, ?, ?> metrics, Collection<String> tables, long amount) {
    widened(metrics).addMeteredGlobalValue(this, amount);
    // A hybrid table's halves count once.
    Set<String> counted = new ObjectArraySet<>(tables.size());
    for (String table : tables) {
      String name = TableNameBuilder.extractRawTableName(table);
      if (counted.add(name)) {
        widened(metrics).addMeteredTableValue(name, this, amount);
      }
    }
  }

  /** Pinot's metrics are declared for its own enums, but only ask a meter for its name and unit. */
  @SuppressWarnings("unchecked")
  private static AbstractMetrics<?, SortedMeter, ?, ?> widened(
      AbstractMetrics<?, ?, ?, ?> metrics) {
    return (AbstractMetrics<?, SortedMeter, ?, ?>) metrics;
  }
}

package io.pinotsorted.planner.control;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlNode;
import org.apache.pinot.common.config.provider.TableCache;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableCustomConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the switch from the configs that a broker already keeps up to date. */
public final class LiveSettings {
  private static final Logger LOGGER = LoggerFactory.getLogger(QueryReport.LOGGER);

  private final TableCache tables;
  private final Supplier<Map<String, String>> cluster;
  private final Map<String, String> latestComplaints = new ConcurrentHashMap<>();

  /** A value, and the config that has it. */
  record Setting(LiveMode mode, String source) {}

  public LiveSettings(TableCache tables, Supplier<Map<String, String>> cluster) {
    this.tables = tables;
    this.cluster = cluster;
  }

  /** The tables, with their types, that a statement names. */
  List<String> tablesOf(SqlNode statement, @Nullable String database) {
    return StatementTables.of(statement, database, tables);
  }

  /**
   * Of the tables that have a value, the most cautious decides. Only {@code DISABLED} beats them.
   */
  Optional<Setting> forTables(List<String> typedNames, QueryReport report) {
    Optional<Setting> ofCluster =
        read(cluster.get(), LiveMode.CLUSTER_KEY, "the cluster config", report);
    Optional<Setting> ofTables =
        typedNames.stream()
            .flatMap(
                name ->
                    read(customConfigs(name), LiveMode.TABLE_KEY, "table " + name, report).stream())
            .max(Comparator.comparing(Setting::mode));
    return ofCluster
        .filter(it -> it.mode() == LiveMode.DISABLED)
        .or(() -> ofTables)
        .or(() -> ofCluster);
  }

  private Map<String, String> customConfigs(String table) {
    return Optional.ofNullable(tables.getTableConfig(table))
        .map(TableConfig::getCustomConfig)
        .map(TableCustomConfig::getCustomConfigs)
        .orElse(Map.of());
  }

  private Optional<Setting> read(
      Map<String, String> config, String key, String source, QueryReport report) {
    return LiveMode.read(
            config,
            key,
            complaint -> {
              String note = "ignored in " + source + ": " + complaint;
              report.warn(note);
              if (!complaint.equals(latestComplaints.put(source, complaint))) {
                LOGGER.warn("A setting is {}", note);
              }
            })
        .map(mode -> new Setting(mode, source));
  }
}

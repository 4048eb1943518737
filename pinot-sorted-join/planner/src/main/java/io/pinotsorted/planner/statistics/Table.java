package io.pinotsorted.planner.statistics;

import io.pinotsorted.core.protocol.SegmentColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.spi.config.table.StarTreeIndexConfig;
import org.apache.pinot.spi.config.table.TableConfig;

/**
 * What a broker believes of a table. A wrong belief costs time, never an answer.
 *
 * @param servers how many hold some of it
 * @param columns by name, in any case. One that is missing is {@link ColumnStatistics#UNKNOWN}
 * @param starTrees the dimensions of each
 * @param hybrid whether one worker may be given an offline and a realtime half
 */
public record Table(
    double rows,
    double segments,
    int servers,
    Map<String, ColumnStatistics> columns,
    List<List<String>> starTrees,
    boolean hybrid,
    Dimension dimension) {
  /** So many are assumed of a table until its servers have answered. */
  private static final double ASSUMED_ROWS = 1_000_000;

  private static final double ASSUMED_SEGMENTS = 10;

  public Table {
    Map<String, ColumnStatistics> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    anyCase.putAll(columns);
    columns = anyCase;
  }

  /** From the records of some of a table's {@code segments}, which stand for all. */
  public static Table sampled(List<SegmentColumn> sample, int segments, int servers) {
    double rows =
        segments
            * sample.stream()
                .collect(Collectors.toMap(SegmentColumn::segment, SegmentColumn::rows, Math::max))
                .values()
                .stream()
                .mapToInt(it -> it)
                .average()
                .orElse(0);
    Map<String, ColumnStatistics> columns =
        sample.stream()
            .collect(
                Collectors.groupingBy(
                    SegmentColumn::column,
                    Collectors.collectingAndThen(
                        Collectors.toList(), own -> ColumnStatistics.of(own, segments))));
    return new Table(rows, segments, servers, columns, List.of(), false, Dimension.NONE);
  }

  /** From its config alone: it is cut by time, and sorted on its sorted column or else on time. */
  public static Table assumed(TableConfig config) {
    Map<String, ColumnStatistics> columns = new HashMap<>();
    List<String> sorted = ListUtils.emptyIfNull(config.getIndexingConfig().getSortedColumn());
    String time = config.getValidationConfig().getTimeColumnName();
    if (time != null) {
      columns.put(
          time,
          ColumnStatistics.UNKNOWN.laidOut(
              sorted.isEmpty() || sorted.contains(time) ? 1 : 0, 1 / ASSUMED_SEGMENTS));
    }
    sorted.stream()
        .limit(1)
        .forEach(column -> columns.putIfAbsent(column, ColumnStatistics.UNKNOWN.laidOut(1, 1)));
    return new Table(ASSUMED_ROWS, ASSUMED_SEGMENTS, 1, columns, List.of(), false, Dimension.NONE);
  }

  /** The table that these make up, as the halves of a hybrid table do. */
  public static Table union(List<Table> parts, List<TableConfig> configs, Dimension dimension) {
    double rows = 0;
    Map<String, ColumnStatistics> columns = new HashMap<>();
    for (Table part : parts) {
      rows += part.rows;
      double share = part.rows / Math.max(1, rows);
      part.columns.forEach(
          (name, own) -> columns.merge(name, own, (known, more) -> known.with(more, share)));
    }
    return new Table(
        rows,
        parts.stream().mapToDouble(Table::segments).sum(),
        parts.stream().mapToInt(Table::servers).max().orElse(1),
        columns,
        configs.stream()
            .flatMap(
                config ->
                    ListUtils.emptyIfNull(config.getIndexingConfig().getStarTreeIndexConfigs())
                        .stream())
            .map(StarTreeIndexConfig::getDimensionsSplitOrder)
            .toList(),
        configs.stream().map(TableConfig::getTableType).distinct().count() > 1,
        dimension);
  }

  public ColumnStatistics column(String name) {
    ColumnStatistics known = columns.getOrDefault(name, ColumnStatistics.UNKNOWN);
    return known.withDistinct(Math.min(known.distinct(), rows));
  }
}

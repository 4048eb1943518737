package io.pinotsorted.it.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.pinot.spi.config.table.ColumnPartitionConfig;
import org.apache.pinot.spi.config.table.FieldConfig;
import org.apache.pinot.spi.config.table.RoutingConfig;
import org.apache.pinot.spi.config.table.SegmentPartitionConfig;
import org.apache.pinot.spi.config.table.StarTreeIndexConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.config.table.TimestampConfig;
import org.apache.pinot.spi.config.table.TimestampIndexGranularity;
import org.apache.pinot.spi.config.table.UpsertConfig;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.DimensionFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A table to load: its columns, its rows, and the server that each segment goes to. It is offline
 * if it has only segments, realtime if it has only stream partitions, and otherwise hybrid.
 */
public final class Table {
  /** Rows in stored order, for the server at index {@code server} of the cluster. */
  public record Segment(int server, int numRows, IntFunction<@Nullable Object[]> rowAt) {}

  private final String name;
  private final List<FieldSpec> columns = new ArrayList<>();
  private final List<String> rawColumns = new ArrayList<>();
  private final List<String> filterOnlyColumns = new ArrayList<>();
  private final List<FieldConfig> fieldConfigs = new ArrayList<>();
  private final List<Segment> segments = new ArrayList<>();
  private final List<List<@Nullable Object[]>> streamPartitions = new ArrayList<>();
  private final List<StarTreeIndexConfig> starTrees = new ArrayList<>();
  private int replicas = 1;
  private int committedRows = 100_000;
  private boolean uploadsAreRealtime;
  private @Nullable String primaryKey;
  private @Nullable UpsertConfig upserts;
  private @Nullable String sortedColumn;
  private @Nullable String timeColumn;
  private @Nullable SegmentPartitionConfig partitioning;

  public Table(String name) {
    this.name = name;
  }

  /** A column that may hold nulls. */
  public Table column(String column, DataType type) {
    return column(new DimensionFieldSpec(column, type, true));
  }

  public Table column(FieldSpec column) {
    columns.add(column);
    return this;
  }

  /** A column whose value in each row is an {@code Object[]}. */
  public Table multiValueColumn(String column, DataType type) {
    return column(new DimensionFieldSpec(column, type, false));
  }

  /** Whole days since the epoch. A hybrid table's boundary is its last offline day, less one. */
  public Table dayColumn(String column) {
    timeColumn = column;
    return column(new DateTimeFieldSpec(column, DataType.INT, "1:DAYS:EPOCH", "1:DAYS"));
  }

  /** Makes a LONG column the table's time, in milliseconds. */
  public Table timedBy(String column) {
    timeColumn = column;
    columns.set(
        columnNames().indexOf(column),
        new DateTimeFieldSpec(column, DataType.LONG, "1:MILLISECONDS:EPOCH", "1:MILLISECONDS"));
    return this;
  }

  /** A consuming segment is committed once it has so many rows. */
  public Table committingEvery(int rows) {
    committedRows = rows;
    return this;
  }

  /**
   * Its segments are those of its realtime table, as if their servers' partitions had made them.
   */
  public Table withRealtimeSegments() {
    uploadsAreRealtime = true;
    return this;
  }

  /** Stores a column without a dictionary. */
  public Table raw(String column) {
    rawColumns.add(column);
    return this;
  }

  /** Gives a column an inverted index and no forward index, so its values cannot be read. */
  public Table withoutForwardIndex(String column) {
    filterOnlyColumns.add(column);
    Map<String, String> disabled = Map.of(FieldConfig.FORWARD_INDEX_DISABLED, "true");
    fieldConfigs.add(new FieldConfig.Builder(column).withProperties(disabled).build());
    return this;
  }

  /** Stores the day of a TIMESTAMP column, which Pinot reads in place of its {@code DATETRUNC}. */
  public Table withTimestampIndex(String column) {
    TimestampConfig days = new TimestampConfig(List.of(TimestampIndexGranularity.DAY));
    fieldConfigs.add(new FieldConfig.Builder(column).withTimestampConfig(days).build());
    return this;
  }

  /** Declares the sorted column. Putting each segment's rows in that order is up to the caller. */
  public Table sortedOn(String column) {
    sortedColumn = column;
    return this;
  }

  /** Declares that each segment holds one remainder of {@code column}. */
  public Table partitionedByModulo(String column, int partitions) {
    partitioning =
        new SegmentPartitionConfig(Map.of(column, new ColumnPartitionConfig("Modulo", partitions)));
    return this;
  }

  /** A star-tree that counts the rows of each value of {@code column}. */
  public Table withStarTree(String column) {
    return withStarTree(List.of(column), "COUNT__*");
  }

  /** A star-tree that holds these functions, each written as {@code SUM__v}. */
  public Table withStarTree(List<String> dimensions, String... functions) {
    starTrees.add(new StarTreeIndexConfig(dimensions, null, List.of(functions), null, 1));
    return this;
  }

  /**
   * Queries see each key's row of the greatest {@code version}, unless that row is {@code deleted}.
   * A key's rows must be in one partition, so segments need {@link #partitionedByModulo}.
   */
  public Table withUpserts(String key, String version, String deleted) {
    primaryKey = key;
    upserts = new UpsertConfig(UpsertConfig.Mode.FULL);
    upserts.setComparisonColumn(version);
    upserts.setDeleteRecordColumn(deleted);
    return this;
  }

  /** A table for lookup joins, which every server holds. */
  public Table asDimension(String key) {
    primaryKey = key;
    return this;
  }

  /** Gives the second server a copy of each segment. All must be added for the first. */
  public Table onBothServers() {
    replicas = 2;
    return this;
  }

  public Table segment(int server, List<@Nullable Object[]> rows) {
    return segment(server, rows.size(), rows::get);
  }

  public Table segment(int server, int numRows, IntFunction<@Nullable Object[]> rowAt) {
    segments.add(new Segment(server, numRows, rowAt));
    return this;
  }

  /**
   * A stream partition with its first rows. Partitions go to the first two servers in turn. The
   * table needs a time column.
   */
  public Table consuming(List<@Nullable Object[]> rows) {
    streamPartitions.add(rows);
    return this;
  }

  public String name() {
    return name;
  }

  public List<FieldSpec> columns() {
    return List.copyOf(columns);
  }

  public List<String> columnNames() {
    return columns.stream().map(FieldSpec::getName).toList();
  }

  public List<Segment> segments() {
    return List.copyOf(segments);
  }

  public List<List<@Nullable Object[]>> streamPartitions() {
    return List.copyOf(streamPartitions);
  }

  int committedRows() {
    return committedRows;
  }

  boolean hasRealtimeSegments() {
    return uploadsAreRealtime;
  }

  int replicas() {
    return replicas;
  }

  Schema schema() {
    Schema schema = new Schema();
    schema.setSchemaName(name);
    schema.setEnableColumnBasedNullHandling(true);
    columns.forEach(schema::addField);
    if (primaryKey != null) {
      schema.setPrimaryKeyColumns(List.of(primaryKey));
    }
    return schema;
  }

  TableConfigBuilder config(TableType type) {
    TableConfigBuilder config =
        new TableConfigBuilder(type)
            .setTableName(name)
            .setNumReplicas(replicas)
            .setIsDimTable(primaryKey != null && upserts == null)
            .setNoDictionaryColumns(rawColumns)
            .setNullHandlingEnabled(true);
    if (!filterOnlyColumns.isEmpty()) {
      config.setInvertedIndexColumns(filterOnlyColumns);
    }
    if (!fieldConfigs.isEmpty()) {
      config.setFieldConfigList(fieldConfigs);
    }
    if (upserts != null) {
      String routing = RoutingConfig.STRICT_REPLICA_GROUP_INSTANCE_SELECTOR_TYPE;
      config
          .setUpsertConfig(upserts)
          .setRoutingConfig(new RoutingConfig(null, null, routing, false));
    }
    if (!starTrees.isEmpty()) {
      config.setStarTreeIndexConfigs(starTrees);
    }
    if (timeColumn != null) {
      config.setTimeColumnName(timeColumn);
    }
    if (sortedColumn != null) {
      config.setSortedColumn(sortedColumn);
    }
    if (partitioning != null) {
      config.setSegmentPartitionConfig(partitioning);
    }
    return config;
  }
}

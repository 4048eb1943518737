package io.pinotsorted.it.table;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Cluster;
import io.pinotsorted.it.cluster.Http;
import io.pinotsorted.it.cluster.Node;
import io.pinotsorted.it.node.FileStream;
import io.pinotsorted.it.table.Table.Segment;
import io.pinotsorted.segments.SegmentWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.common.utils.DatabaseUtils;
import org.apache.pinot.common.utils.TarCompressionUtils;
import org.apache.pinot.common.utils.UploadedRealtimeSegmentName;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;

/** Creates tables through the controller's REST API, and waits until the broker serves them. */
public final class TableLoader {
  private final Cluster cluster;
  private final Http controller;
  private final Path archives;

  public TableLoader(Cluster cluster) {
    this(cluster, cluster.sharedFolder().resolve("archives"));
  }

  /** A segment that is already in the folder {@code archives}, by name, is not written again. */
  public TableLoader(Cluster cluster, Path archives) {
    this.cluster = cluster;
    this.controller = cluster.controller();
    this.archives = archives;
  }

  public void load(Table... tables) throws IOException {
    load(List.of(tables));
  }

  public void load(List<Table> tables) throws IOException {
    for (Table table : tables) {
      controller.post("/schemas", table.schema().toSingleLineJsonString());
      if (!table.hasRealtimeSegments()
          && (!table.segments().isEmpty() || table.streamPartitions().isEmpty())) {
        createOffline(table);
      }
      if (!table.streamPartitions().isEmpty()) {
        createRealtime(table);
      }
    }
    for (Table table : tables) {
      long streamed = table.streamPartitions().stream().mapToLong(List::size).sum();
      if (table.hasRealtimeSegments()) {
        awaitStream(table, streamed + table.segments().stream().mapToLong(Segment::numRows).sum());
      } else {
        awaitSegments(table);
        awaitStream(table, streamed);
      }
    }
  }

  /** Adds a segment to a loaded table, or replaces the one of that name. Does not wait for it. */
  public void push(Table table, String segmentName, List<@Nullable Object[]> rows)
      throws IOException {
    Files.deleteIfExists(archives.resolve(segmentName + ".tar.gz"));
    upload(table, archive(table, segmentName, new Segment(0, rows.size(), rows::get)));
  }

  /** Adds rows to a partition of a table's stream. Does not wait for them. */
  public void append(Table table, int partition, List<@Nullable Object[]> rows) throws IOException {
    List<String> columns = table.columnNames();
    StringBuilder lines = new StringBuilder();
    for (@Nullable Object[] row : rows) {
      Map<String, @Nullable Object> fields = new HashMap<>();
      for (int i = 0; i < row.length; i++) {
        fields.put(columns.get(i), asText(row[i]));
      }
      lines.append(JsonUtils.objectToString(fields)).append('\n');
    }
    Files.writeString(
        FileStream.file(streamOf(table), partition),
        lines,
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  /** Waits until the realtime table has so many rows, counting those that upserts hide. */
  public void awaitStream(Table table, long rows) throws IOException {
    awaitRows(table.name() + "_REALTIME", rows);
  }

  /** Gives a loaded table one more segment, and waits until the broker serves it. */
  public void addSegment(
      Table table, int server, int numRows, IntFunction<@Nullable Object[]> rowAt)
      throws IOException {
    table.segment(server, numRows, rowAt);
    place(table, table.segments().size() - 1);
    awaitSegments(table);
  }

  /** Adds a column to a loaded table's schema. Its segments lack it until they are reloaded. */
  public void addColumn(Table table, String column, DataType type) throws IOException {
    table.column(column, type);
    controller.put("/schemas/" + table.name(), table.schema().toSingleLineJsonString());
    String sql = "SELECT COUNT(*) FROM %s WHERE %s IS NULL".formatted(table.name(), column);
    Await.until(table.name() + " has " + column, () -> !cluster.broker().query(sql).failed());
  }

  /** Reloads a table's segments, and waits until they match its schema. */
  public void reload(Table table) throws IOException {
    String segments = "/segments/" + table.name() + "_OFFLINE";
    controller.post(segments + "/reload", "");
    Await.until(
        table.name() + " is reloaded",
        () -> {
          JsonNode needed = controller.get(segments + "/needReload").required("needReload");
          return !needed.asBoolean();
        });
  }

  /** A logical table over loaded tables that have the columns of {@code shape}. */
  public void createLogical(Table shape, List<String> typedTableNames) throws IOException {
    Map<String, Object> config = new HashMap<>();
    Map<String, Object> physical = new HashMap<>();
    for (String name : typedTableNames) {
      physical.put(name, Map.of());
      config.put(name.endsWith("_OFFLINE") ? "refOfflineTableName" : "refRealtimeTableName", name);
    }
    if (config.size() > 1) {
      List<String> offline = typedTableNames.stream().filter(n -> n.endsWith("_OFFLINE")).toList();
      config.put(
          "timeBoundaryConfig",
          Map.of("boundaryStrategy", "min", "parameters", Map.of("includedTables", offline)));
    }
    config.put("tableName", shape.name());
    config.put("brokerTenant", "DefaultTenant");
    config.put("physicalTableConfigMap", physical);
    controller.post("/schemas", shape.schema().toSingleLineJsonString());
    controller.post("/logicalTables", JsonUtils.objectToString(config));
    Await.until(
        "the broker serves " + shape.name(),
        () -> {
          Answer answer = cluster.broker().query("SELECT * FROM " + shape.name() + " LIMIT 1");
          return !answer.failed() && !answer.rows().isEmpty();
        });
  }

  private void createOffline(Table table) throws IOException {
    controller.post("/tables", table.config(TableType.OFFLINE).build().toJsonString());
    for (int i = 0; i < table.segments().size(); i++) {
      place(table, i);
    }
  }

  private void place(Table table, int index) throws IOException {
    Segment segment = table.segments().get(index);
    Path archive = archive(table, table.name() + "_" + index, segment);
    sendNewSegmentsTo(
        table,
        "OFFLINE",
        cluster.servers().subList(segment.server(), segment.server() + table.replicas()));
    upload(table, archive);
  }

  private void upload(Table table, Path archive) throws IOException {
    controller.upload("/v2/segments?tableName=" + table.name(), archive);
  }

  /** The controller assigns new segments among a table's instance partitions, in turn. */
  private void sendNewSegmentsTo(Table table, String kind, List<Node> servers) throws IOException {
    controller.put(
        "/tables/" + table.name() + "/instancePartitions",
        JsonUtils.objectToString(
            Map.of(
                "instancePartitionsName",
                table.name() + "_" + kind,
                "partitionToInstancesMap",
                Map.of("0_0", servers.stream().map(Node::instanceId).toList()))));
  }

  private Path archive(Table table, String name, Segment segment) throws IOException {
    Path archive = Files.createDirectories(archives).resolve(name + ".tar.gz");
    if (Files.exists(archive)) {
      return archive;
    }
    Path scratch = Files.createTempDirectory(archives, "writing-");
    try {
      Path folder =
          new SegmentWriter(
                  table.config(TableType.OFFLINE).build(), table.schema(), table.columnNames())
              .write(scratch, name, segment.numRows(), segment.rowAt());
      Path whole = scratch.resolve(archive.getFileName());
      TarCompressionUtils.createCompressedTarFile(folder.toFile(), whole.toFile());
      return Files.move(whole, archive, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      FileUtils.deleteQuietly(scratch.toFile());
    }
  }

  private void createRealtime(Table table) throws IOException {
    List<List<@Nullable Object[]>> partitions = table.streamPartitions();
    for (int partition = 0; partition < partitions.size(); partition++) {
      append(table, partition, partitions.get(partition));
    }
    sendNewSegmentsTo(table, "CONSUMING", cluster.servers().subList(0, 2));
    Map<String, String> stream =
        FileStream.config(streamOf(table), partitions.size(), table.committedRows());
    controller.post(
        "/tables",
        table.config(TableType.REALTIME).setStreamConfigs(stream).build().toJsonString());
    for (int i = 0; table.hasRealtimeSegments() && i < table.segments().size(); i++) {
      Segment segment = table.segments().get(i);
      String name =
          new UploadedRealtimeSegmentName(
                  table.name(), segment.server(), 0, "uploaded", Integer.toString(i))
              .getSegmentName();
      controller.upload(
          "/v2/segments?tableType=REALTIME&tableName=" + table.name(),
          archive(table, name, segment));
    }
  }

  private Path streamOf(Table table) throws IOException {
    return Files.createDirectories(cluster.sharedFolder().resolve("stream-" + table.name()));
  }

  /** Pinot turns text into any type, which it does not do with JSON's numbers. */
  private static @Nullable String asText(@Nullable Object value) {
    return value instanceof byte[] bytes
        ? HexFormat.of().formatHex(bytes)
        : Objects.toString(value, null);
  }

  private void awaitSegments(Table table) throws IOException {
    awaitRows(
        table.name() + "_OFFLINE", table.segments().stream().mapToLong(Segment::numRows).sum());
  }

  private void awaitRows(String typedName, long rows) throws IOException {
    if (rows > 0) {
      String sql =
          "SET database = '%s'; SET skipUpsert = true; SELECT COUNT(*) FROM \"%s\""
              .formatted(
                  DatabaseUtils.extractDatabaseFromFullyQualifiedTableName(typedName),
                  typedName.substring(typedName.indexOf('.') + 1));
      Await.until(
          "the broker counts " + rows + " rows in " + typedName,
          () -> {
            // Only the single-stage engine reads a new segment before the external view lists it.
            Answer answer = cluster.broker().query(sql);
            return !answer.failed() && answer.rows().equals(List.of(List.of(rows)));
          });
    }
  }
}

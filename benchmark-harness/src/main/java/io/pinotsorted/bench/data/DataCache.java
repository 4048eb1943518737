package io.pinotsorted.bench.data;

import io.pinotsorted.bench.data.Dataset.Column;
import io.pinotsorted.segments.SegmentWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.builder.TableConfigBuilder;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** Writes each dataset once. A folder gets its name only when it is complete. */
public final class DataCache {
  /** Raise this when a generator changes, so that no run reads the old rows. */
  private static final String GENERATION = "v1";

  private static final String DUCKDB_FILE = "table.duckdb";

  private final Path root;
  private final Consumer<String> progress;

  public DataCache(Path folder, Consumer<String> progress) {
    this.root = folder.resolve(GENERATION);
    this.progress = progress;
  }

  /** The folder whose children are the dataset's segments. */
  public Path segments(Dataset dataset) throws IOException {
    return cached(dataset.id(), folder -> writeSegments(dataset, folder));
  }

  /** A DuckDB database with the dataset as its one table, loaded segment by segment. */
  public Path duckDb(Dataset dataset) throws IOException {
    return cached(dataset.id() + "-duckdb", folder -> writeDuckDb(dataset, folder))
        .resolve(DUCKDB_FILE);
  }

  /** Where a cluster's loader keeps the dataset's segments, packed for upload. */
  public Path archives(Dataset dataset) {
    return root.resolve(dataset.id() + "-archives");
  }

  public static Schema schema(Dataset dataset) {
    Schema.SchemaBuilder schema = new Schema.SchemaBuilder().setSchemaName(dataset.tableName());
    dataset
        .columns()
        .forEach(column -> schema.addSingleValueDimension(column.name(), column.type()));
    return schema.build();
  }

  private interface Writer {
    void write(Path folder) throws IOException;
  }

  private Path cached(String name, Writer writer) throws IOException {
    Path folder = root.resolve(name);
    if (!Files.isDirectory(folder)) {
      progress.accept("Writing " + folder);
      Path partial = Files.createTempDirectory(Files.createDirectories(root), "partial-");
      try {
        writer.write(partial);
        // Another run may have written the same rows meanwhile.
        if (!Files.isDirectory(folder)) {
          Files.move(partial, folder, StandardCopyOption.ATOMIC_MOVE);
        }
      } finally {
        FileUtils.deleteQuietly(partial.toFile());
      }
    }
    return folder;
  }

  private static void writeSegments(Dataset dataset, Path folder) {
    IntStream.range(0, dataset.segments())
        .parallel()
        .forEach(
            segment -> {
              try {
                new SegmentWriter(tableConfig(dataset), schema(dataset), dataset.columnNames())
                    .write(folder, dataset.tableName() + "_" + segment, dataset.rows(segment));
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  private static TableConfig tableConfig(Dataset dataset) {
    return new TableConfigBuilder(TableType.OFFLINE)
        .setTableName(dataset.tableName())
        .setNoDictionaryColumns(
            dataset.columns().stream().filter(Column::raw).map(Column::name).toList())
        .setNullHandlingEnabled(true)
        .build();
  }

  private static void writeDuckDb(Dataset dataset, Path folder) throws IOException {
    String url = "jdbc:duckdb:" + folder.resolve(DUCKDB_FILE);
    // DuckDB knows LONG and STRING as other names for BIGINT and VARCHAR.
    String columns =
        dataset.columns().stream()
            .map(column -> column.name() + " " + column.type())
            .collect(Collectors.joining(", "));
    try (DuckDBConnection connection = (DuckDBConnection) DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE " + dataset.tableName() + " (" + columns + ")");
      try (DuckDBAppender appender = connection.createAppender("main", dataset.tableName())) {
        for (int segment = 0; segment < dataset.segments(); segment++) {
          for (@Nullable Object[] row : dataset.rows(segment)) {
            append(appender, dataset.columns(), row);
          }
        }
      }
      statement.execute("CHECKPOINT");
    } catch (SQLException e) {
      throw new IOException("Cannot write " + dataset.id() + " for DuckDB", e);
    }
  }

  private static void append(DuckDBAppender appender, List<Column> columns, @Nullable Object[] row)
      throws SQLException {
    appender.beginRow();
    for (int column = 0; column < row.length; column++) {
      Object value = row[column];
      if (value instanceof Long millis && columns.get(column).type() == DataType.TIMESTAMP) {
        appender.append(LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC));
      } else if (value instanceof Integer number) {
        appender.append(number);
      } else if (value instanceof Long number) {
        appender.append(number);
      } else if (value instanceof Double number) {
        appender.append(number);
      } else if (value instanceof String text) {
        appender.append(text);
      } else {
        appender.appendNull();
      }
    }
    appender.endRow();
  }
}

package io.pinotsorted.bench.engine;

import io.pinotsorted.bench.data.DataCache;
import io.pinotsorted.bench.data.Dataset;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.function.IntFunction;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/** DuckDB in this process, on its own storage, read through its driver's fastest way: chunks. */
public final class DuckDb implements AutoCloseable {
  private static final Object[] UNREAD_ROW = {"unread"};

  private final DuckDBConnection database;

  DuckDb(List<Dataset> datasets, DataCache cache) throws SQLException, IOException {
    Properties settings = new Properties();
    settings.setProperty("threads", Integer.toString(Engines.CORES));
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("jdbc_stream_results", "true");
    database = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:", settings);
    try (Statement statement = database.createStatement()) {
      for (Dataset dataset : datasets) {
        String file = quoted(cache.duckDb(dataset));
        String table = dataset.tableName();
        statement.execute("ATTACH %s AS %s_file (READ_ONLY)".formatted(file, table));
        statement.execute("CREATE VIEW %s AS FROM %s_file.%s".formatted(table, table, table));
      }
    }
  }

  public static String quoted(Path file) {
    return "'" + file.toString().replace("'", "''") + "'";
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = database.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Unless {@code read}, the sink gets the right number of placeholder rows. */
  public Query prepare(String sql, boolean read) throws SQLException {
    Connection connection = database.duplicate();
    DuckDBPreparedStatement statement = (DuckDBPreparedStatement) connection.prepareStatement(sql);
    return new Query() {
      @Override
      public void run(Sink sink) throws SQLException {
        try (DuckDBChunkedResult result = statement.query()) {
          while (result.nextChunk()) {
            DuckDBDataChunkReader chunk = result.chunk();
            sink.accept(
                read ? rows(chunk) : Collections.nCopies((int) chunk.rowCount(), UNREAD_ROW));
          }
        }
      }

      @Override
      public void close() {
        disconnect(connection);
      }
    };
  }

  /** DuckDB 1.5.6 fails when a prepared range or ASOF join is run a second time. */
  public Query prepareOnEachRun(String sql) {
    return sink -> {
      try (Query once = prepare(sql, true)) {
        once.run(sink);
      }
    };
  }

  private static List<@Nullable Object[]> rows(DuckDBDataChunkReader chunk) {
    int width = (int) chunk.columnCount();
    @Nullable Object[][] rows = new Object[(int) chunk.rowCount()][];
    Arrays.setAll(rows, row -> new Object[width]);
    for (int column = 0; column < width; column++) {
      DuckDBReadableVector vector = chunk.vector(column);
      IntFunction<Object> values = values(vector);
      for (int row = 0; row < rows.length; row++) {
        rows[row][column] = vector.isNull(row) ? null : values.apply(row);
      }
    }
    return Arrays.asList(rows);
  }

  private static IntFunction<Object> values(DuckDBReadableVector vector) {
    return switch (vector.getType()) {
      case INTEGER -> vector::getInt;
      case BIGINT -> vector::getLong;
      // The type of a sum of whole numbers, which Pinot gives as a LONG.
      case HUGEINT -> row -> vector.getHugeInt(row).longValueExact();
      case DOUBLE -> vector::getDouble;
      // As a broker writes it.
      case TIMESTAMP -> row -> Timestamp.valueOf(vector.getLocalDateTime(row)).toString();
      default -> vector::getString;
    };
  }

  private static void disconnect(Connection connection) {
    try {
      connection.close();
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot close DuckDB", e);
    }
  }

  @Override
  public void close() {
    disconnect(database);
  }
}

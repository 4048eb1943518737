package io.pinotsorted.cli.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.duckdb.DuckDBConnection;

/** Reads exported files with DuckDB, which shares no code with their writers. */
public final class DuckDbFiles {
  private DuckDbFiles() {}

  /**
   * Runs {@code sql} with the file as the table {@code f}. Each row is its values as text, with a
   * bar between them.
   */
  public static List<String> query(Path file, String sql) throws IOException, SQLException {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    try (BufferAllocator memory = new RootAllocator();
        ArrowArrayStream stream = ArrowArrayStream.allocateNew(memory);
        DuckDBConnection database =
            (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:", settings);
        Statement statement = database.createStatement()) {
      String source = "'" + file + "'";
      if (file.toString().endsWith(".arrow")) {
        Data.exportArrayStream(
            memory, new ArrowFileReader(Files.newByteChannel(file), memory), stream);
        source = "arrow";
        database.registerArrowStream(source, stream);
      }
      statement.execute("CREATE TABLE f AS FROM " + source);
      List<String> rows = new ArrayList<>();
      try (ResultSet result = statement.executeQuery(sql)) {
        while (result.next()) {
          List<String> values = new ArrayList<>();
          for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            values.add(result.getString(column));
          }
          rows.add(String.join("|", values));
        }
      }
      return rows;
    }
  }
}

package io.pinotsorted.multistage;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** The same rows in H2, an engine that shares nothing with Pinot or the plugin. */
final class Oracle {
  private final Connection connection;

  Oracle() throws SQLException {
    connection = DriverManager.getConnection("jdbc:h2:mem:;DEFAULT_NULL_ORDERING=HIGH");
  }

  void add(String name, List<String> fields, List<Object[]> rows) throws SQLException {
    String columns =
        String.join(", ", fields)
            .replace("LONG", "BIGINT")
            .replace("STRING", "VARCHAR")
            .replace("FLOAT", "REAL")
            .replace("BYTES", "VARBINARY")
            .replace("BIG_DECIMAL", "DECFLOAT")
            .replace("TIMESTAMP", "BIGINT");
    try (Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE %s (%s)".formatted(name, columns));
    }
    String marks = String.join(", ", Collections.nCopies(fields.size(), "?"));
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO %s VALUES (%s)".formatted(name, marks))) {
      for (Object[] row : rows) {
        for (int i = 0; i < row.length; i++) {
          insert.setObject(i + 1, row[i]);
        }
        insert.execute();
      }
    }
  }

  List<Object[]> query(String sql) throws SQLException {
    List<Object[]> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        Object[] row = new Object[result.getMetaData().getColumnCount()];
        for (int i = 0; i < row.length; i++) {
          row[i] = result.getObject(i + 1);
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** Rows as text that is the same whichever engine gave them. */
  static List<String> lines(List<Object[]> rows) {
    return rows.stream()
        .map(row -> Arrays.stream(row).map(Oracle::text).collect(Collectors.joining(",")))
        .toList();
  }

  static List<String> sortedLines(List<Object[]> rows) {
    return lines(rows).stream().sorted().toList();
  }

  private static String text(Object value) {
    if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return new BigDecimal(number.toString()).stripTrailingZeros().toPlainString();
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }
}

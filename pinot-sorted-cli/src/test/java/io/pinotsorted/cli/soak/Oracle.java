package io.pinotsorted.cli.soak;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.cli.testing.TestTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.JsonUtils;

/** The same tables in H2, which shares no code with Pinot or the merge. */
final class Oracle implements AutoCloseable {
  private final Connection connection = DriverManager.getConnection("jdbc:h2:mem:");

  Oracle(List<TestTable> tables) throws SQLException {
    for (TestTable table : tables) {
      String columns =
          table.columns().stream()
              .map(name -> name + " " + sqlType(table.schema().getFieldSpecFor(name).getDataType()))
              .collect(Collectors.joining(", "));
      update("CREATE TABLE " + table.name() + "(" + columns + ")");
      String marks = String.join(", ", Collections.nCopies(table.columns().size(), "?"));
      for (Object[] row : table.rows()) {
        update("INSERT INTO " + table.name() + " VALUES (" + marks + ")", row);
      }
    }
  }

  List<List<String>> query(String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(sql);
        ResultSet result = statement.executeQuery()) {
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(canonical(result.getObject(i)));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** The command's JSON lines, in the form that {@link #query} gives. */
  static List<List<String>> parse(String jsonLines) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    for (String line : jsonLines.lines().toList()) {
      List<String> row = new ArrayList<>();
      for (JsonNode cell : JsonUtils.stringToJsonNode(line)) {
        boolean instant = cell.asText().startsWith("2023-");
        Object text = instant ? Instant.parse(cell.asText()).toEpochMilli() : cell.asText();
        row.add(canonical(cell.isNull() ? null : cell.isNumber() ? cell.numberValue() : text));
      }
      rows.add(row);
    }
    return rows;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private static String canonical(Object value) {
    return value instanceof Number
        ? new BigDecimal(value.toString()).stripTrailingZeros().toPlainString()
        : String.valueOf(value);
  }

  /** Whole numbers are wide, so that no sum overflows. Bytes are hex, which sorts as they do. */
  private static String sqlType(DataType type) {
    return switch (type) {
      case INT, LONG, TIMESTAMP -> "NUMERIC(30)";
      case FLOAT, DOUBLE, BIG_DECIMAL -> "NUMERIC(30, 2)";
      case BOOLEAN -> "BOOLEAN";
      default -> "VARCHAR";
    };
  }

  private void update(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      statement.executeUpdate();
    }
  }
}

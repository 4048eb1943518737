package io.pinotsorted.orderby.soak;

import io.pinotsorted.orderby.testing.Column;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** The same rows in H2: once with their nulls, and once with the placeholders that Pinot stores. */
final class H2Oracle implements AutoCloseable {
  private final Connection connection = DriverManager.getConnection("jdbc:h2:mem:");

  H2Oracle(RandomTable table) throws SQLException {
    load(table, true);
    load(table, false);
  }

  List<Object[]> answer(RandomSelection selection) throws SQLException {
    Sql sql = selection.withTies(name(selection.nullHandling()));
    List<Object[]> rows = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(sql.h2())) {
      for (int i = 0; i < sql.parameters().size(); i++) {
        statement.setObject(i + 1, sql.parameters().get(i));
      }
      ResultSet result = statement.executeQuery();
      int width = result.getMetaData().getColumnCount();
      while (result.next()) {
        Object[] row = new Object[width];
        for (int i = 0; i < width; i++) {
          row[i] = result.getObject(i + 1);
        }
        rows.add(row);
      }
    }
    return rows;
  }

  private void load(RandomTable table, boolean withNulls) throws SQLException {
    List<Column> columns = table.table().columns();
    String definitions =
        columns.stream().map(c -> c.name() + " " + sqlType(c)).collect(Collectors.joining(","));
    try (Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE %s (%s)".formatted(name(withNulls), definitions));
    }
    String marks = String.join(",", Collections.nCopies(columns.size(), "?"));
    try (PreparedStatement insert =
        connection.prepareStatement(
            "INSERT INTO %s VALUES (%s)".formatted(name(withNulls), marks))) {
      for (Object[] row : table.visibleRows()) {
        for (int i = 0; i < row.length; i++) {
          Object placeholder = columns.get(i).field().getDefaultNullValue();
          insert.setObject(i + 1, row[i] == null && !withNulls ? placeholder : row[i]);
        }
        insert.execute();
      }
    }
  }

  private static String name(boolean withNulls) {
    return withNulls ? "with_nulls" : "with_placeholders";
  }

  private static String sqlType(Column column) {
    return switch (column.type().getStoredType()) {
      case INT -> "INTEGER";
      case LONG -> "BIGINT";
      case FLOAT -> "REAL";
      case DOUBLE -> "DOUBLE PRECISION";
      case BIG_DECIMAL -> "DECFLOAT";
      case BYTES -> "VARBINARY";
      default -> "VARCHAR";
    };
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}

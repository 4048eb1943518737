package io.pinotsorted.it.suite;

import io.pinotsorted.it.table.Table;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** H2, holding the same rows as the cluster. */
final class Oracle {
  private final Connection h2;
  private int derivedTables;

  Oracle() throws SQLException {
    h2 = DriverManager.getConnection("jdbc:h2:mem:;DEFAULT_NULL_ORDERING=HIGH");
  }

  /** The rows that a query sees: of a hybrid table, those on each side of its time boundary. */
  static List<Object[]> visibleRows(Table table) {
    List<Object[]> offline = new ArrayList<>();
    table
        .segments()
        .forEach(s -> IntStream.range(0, s.numRows()).mapToObj(s.rowAt()).forEach(offline::add));
    List<Object[]> realtime = new ArrayList<>();
    table.streamPartitions().forEach(realtime::addAll);
    if (!offline.isEmpty() && !realtime.isEmpty()) {
      int day = table.columnNames().indexOf("d");
      int boundary = offline.stream().mapToInt(row -> (int) row[day]).max().orElseThrow() - 1;
      offline.removeIf(row -> (int) row[day] > boundary);
      realtime.removeIf(row -> (int) row[day] <= boundary);
    }
    offline.addAll(realtime);
    return offline;
  }

  void load(Table table) throws SQLException {
    List<FieldSpec> columns = table.columns();
    execute(
        columns.stream()
            .map(column -> column.getName() + " " + sqlType(column))
            .collect(Collectors.joining(", ", "CREATE TABLE " + table.name() + " (", ")")));
    String slots = String.join(",", Collections.nCopies(columns.size(), "?"));
    try (PreparedStatement insert =
        h2.prepareStatement("INSERT INTO " + table.name() + " VALUES (" + slots + ")")) {
      for (Object[] row : visibleRows(table)) {
        for (int i = 0; i < row.length; i++) {
          boolean time = columns.get(i).getDataType() == DataType.TIMESTAMP && row[i] != null;
          insert.setObject(i + 1, time ? new Timestamp((Long) row[i]) : row[i]);
        }
        insert.execute();
      }
    }
  }

  /** Stores a query's result and returns its name: H2 would run a subquery once for each row. */
  String derive(String select) throws SQLException {
    String name = "derived" + derivedTables++;
    execute("CREATE TABLE " + name + " AS " + select);
    return name;
  }

  void dropDerived() throws SQLException {
    while (derivedTables > 0) {
      execute("DROP TABLE IF EXISTS derived" + --derivedTables);
    }
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = h2.createStatement()) {
      statement.execute(sql);
    }
  }

  List<List<Object>> query(String sql) throws SQLException {
    try (Statement statement = h2.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<List<Object>> rows = new ArrayList<>();
      while (result.next()) {
        Object[] values = new Object[result.getMetaData().getColumnCount()];
        for (int i = 0; i < values.length; i++) {
          values[i] = result.getObject(i + 1);
        }
        rows.add(Rows.row(values));
      }
      return rows;
    }
  }

  private static String sqlType(FieldSpec column) {
    String type =
        switch (column.getDataType()) {
          case LONG -> "BIGINT";
          case FLOAT -> "REAL";
          case DOUBLE -> "DOUBLE PRECISION";
          case BIG_DECIMAL -> "NUMERIC(60, 20)";
          case STRING -> "VARCHAR";
          case BYTES -> "VARBINARY";
          default -> column.getDataType().name();
        };
    return column.isSingleValueField() ? type : type + " ARRAY";
  }
}

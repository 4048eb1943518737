package io.pinotsorted.testkit.oracle;

import io.pinotsorted.testkit.table.TestTable;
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
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * The same rows in H2, an engine that shares no code with Pinot or the plugin. As in Pinot, a null
 * sorts after every value unless a query says otherwise.
 */
public final class Oracle implements AutoCloseable {
  private final Connection connection =
      DriverManager.getConnection("jdbc:h2:mem:;DEFAULT_NULL_ORDERING=HIGH");
  private final UnaryOperator<DataType> heldAs;
  private int derivedTables;

  public Oracle() throws SQLException {
    this(type -> type);
  }

  /** {@code heldAs} changes the columns' types: {@code DataType::getStoredType}, for example. */
  public Oracle(UnaryOperator<DataType> heldAs) throws SQLException {
    this.heldAs = heldAs;
  }

  public void load(TestTable table) throws SQLException {
    load(table.name(), table.fields(), table.rows());
  }

  public void load(String name, List<FieldSpec> fields, List<Object[]> rows) throws SQLException {
    execute(
        fields.stream()
            .map(field -> field.getName() + " " + sqlType(field))
            .collect(Collectors.joining(", ", "CREATE TABLE " + name + " (", ")")));
    String marks = String.join(", ", Collections.nCopies(fields.size(), "?"));
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO %s VALUES (%s)".formatted(name, marks))) {
      for (Object[] row : rows) {
        for (int i = 0; i < row.length; i++) {
          boolean time = heldAs.apply(fields.get(i).getDataType()) == DataType.TIMESTAMP;
          insert.setObject(i + 1, time && row[i] != null ? new Timestamp((Long) row[i]) : row[i]);
        }
        insert.execute();
      }
    }
  }

  /** The rows in the form of {@link Answers}. Each parameter fills a {@code ?}. */
  public List<List<Object>> query(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      ResultSet result = statement.executeQuery();
      Object[] values = new Object[result.getMetaData().getColumnCount()];
      List<List<Object>> rows = new ArrayList<>();
      while (result.next()) {
        for (int i = 0; i < values.length; i++) {
          values[i] = result.getObject(i + 1);
        }
        rows.add(Answers.row(values));
      }
      return rows;
    }
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Stores a query's result and returns its name: H2 would run a subquery once for each row. */
  public String derive(String select) throws SQLException {
    String name = "derived" + derivedTables++;
    execute("CREATE TABLE " + name + " AS " + select);
    return name;
  }

  public void dropDerived() throws SQLException {
    while (derivedTables > 0) {
      execute("DROP TABLE IF EXISTS derived" + --derivedTables);
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private String sqlType(FieldSpec field) {
    DataType type = heldAs.apply(field.getDataType());
    String name =
        switch (type) {
          case LONG -> "BIGINT";
          case FLOAT -> "REAL";
          case DOUBLE -> "DOUBLE PRECISION";
          case BIG_DECIMAL -> "DECFLOAT";
          case STRING -> "VARCHAR";
          case BYTES -> "VARBINARY";
          default -> type.name();
        };
    return field.isSingleValueField() ? name : name + " ARRAY";
  }
}

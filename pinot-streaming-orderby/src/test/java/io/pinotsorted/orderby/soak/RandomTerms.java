package io.pinotsorted.orderby.soak;

import static io.pinotsorted.testkit.Seeds.pick;

import io.pinotsorted.testkit.random.ValueRange;
import io.pinotsorted.testkit.table.Column;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Random expressions, conditions and directions over a table's columns. */
final class RandomTerms {
  private static final Set<Object> TYPE_ENDS =
      Set.of(Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE);

  private final Random random;
  private final SelectionTable table;
  private final List<Column> columns;
  private final boolean nullHandling;

  RandomTerms(Random random, SelectionTable table, boolean nullHandling) {
    this.random = random;
    this.table = table;
    this.columns = table.table().columns();
    this.nullHandling = nullHandling;
  }

  Sql directed(Sql key) {
    String direction = pick(random, List.of(" ASC", " DESC"));
    String usual = direction.equals(" ASC") ? " NULLS LAST" : " NULLS FIRST";
    String stated = pick(random, List.of("", "", " NULLS FIRST", " NULLS LAST"));
    return new Sql(
        key.pinot() + direction + stated,
        key.h2() + direction + (stated.isEmpty() ? usual : stated),
        key.parameters());
  }

  Sql name(int column) {
    return Sql.same(columns.get(column).name());
  }

  Sql expression() {
    Column column = pick(random, columns);
    String name = column.name();
    if (random.nextInt(4) > 0) {
      return Sql.same(name);
    }
    return switch (column.type()) {
      case INT ->
          random.nextBoolean() ? difference(name) : Sql.same("CAST(" + name + " AS VARCHAR)");
      case STRING -> Sql.same(pick(random, List.of("LENGTH", "UPPER")) + "(" + name + ")");
      case DOUBLE -> Sql.same("ABS(" + name + ")");
      default -> Sql.same(name);
    };
  }

  /** Pinot subtracts as doubles. */
  static Sql difference(String column) {
    return new Sql("(7 - " + column + ")", "(7 - CAST(" + column + " AS DOUBLE PRECISION))");
  }

  Sql condition(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(8)) {
      case 4, 5 -> Sql.format("(%s AND %s)", condition(depth - 1), condition(depth - 1));
      case 6 -> Sql.format("(%s OR %s)", condition(depth - 1), condition(depth - 1));
      // Pinot's own NOT does not follow SQL for nulls.
      case 7 -> nullHandling ? predicate() : Sql.format("NOT (%s)", condition(depth - 1));
      default -> predicate();
    };
  }

  private Sql predicate() {
    int column = random.nextInt(columns.size());
    Sql name = name(column);
    if (nullHandling && random.nextInt(6) == 0) {
      return Sql.format(pick(random, List.of("%s IS NULL", "%s IS NOT NULL")), name);
    }
    if (columns.get(column).type() == DataType.STRING && random.nextInt(5) == 0) {
      return Sql.format(pick(random, List.of("LENGTH(%s) > 2", "%s LIKE 'key%%1'")), name);
    }
    return switch (random.nextInt(6)) {
      case 0 -> Sql.format("%s IN (%s, %s)", name, literal(column), literal(column));
      case 1 -> Sql.format("%s BETWEEN %s AND %s", name, literal(column), literal(column));
      default -> comparison(name, literal(column));
    };
  }

  private Sql comparison(Sql name, Sql literal) {
    String operator = pick(random, List.of("=", "<>", "<>", "<", "<=", ">", ">="));
    // On a raw column Pinot refuses a range that lies wholly past the end of the type.
    boolean pastTheEnd =
        operator.matches("[<>]") && TYPE_ENDS.contains(literal.parameters().get(0));
    return Sql.format("%s " + operator + (pastTheEnd ? "=" : "") + " %s", name, literal);
  }

  private Sql literal(int column) {
    List<Object[]> rows = table.visibleRows();
    Object value = rows.isEmpty() ? null : pick(random, rows)[column];
    ValueRange others =
        ValueRange.of(columns.get(column).type(), 0, 30).withEdges(SelectionTable.EDGE_SHARE);
    return Sql.literal(value == null ? others.next(random) : value);
  }
}

package io.pinotsorted.orderby.soak;

import static io.pinotsorted.testkit.Seeds.pick;

import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.oracle.Page;
import io.pinotsorted.testkit.random.ValueRange;
import io.pinotsorted.testkit.table.Column;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** A random ordered selection. Its first output columns are its keys, as a server sends them. */
final class RandomSelection {
  private static final Set<Object> TYPE_ENDS =
      Set.of(Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE);

  private static final List<Integer> LIMITS =
      List.of(1, 2, 10, 17, 100, 300, 1_500, 11_000, 1_000_000);

  private final Random random;
  private final SelectionTable table;
  private final List<Column> columns;
  private final List<Sql> orderBy = new ArrayList<>();
  private final Set<Sql> outputs = new LinkedHashSet<>();
  private final boolean nullHandling;
  private final boolean star;
  private final Sql filter;
  private final int limit;
  private final int offset;

  RandomSelection(Random random, SelectionTable table) {
    this.random = random;
    this.table = table;
    columns = table.table().columns();
    nullHandling = random.nextInt(3) > 0;
    addKey(random.nextInt(6) > 0 ? name(0) : expression());
    for (int more = pick(random, List.of(0, 0, 0, 1, 1, 2)); more > 0; more--) {
      addKey(random.nextBoolean() ? name(1) : expression());
    }
    star = random.nextInt(8) == 0;
    int numOthers = star ? columns.size() : random.nextInt(4);
    for (int i = 0; i < numOthers; i++) {
      outputs.add(star ? name(i) : expression());
    }
    if (table.isReadAhead() && !star) {
      outputs.add(difference("c1"));
    }
    filter = random.nextInt(3) == 0 ? Sql.same("") : Sql.format(" WHERE %s", condition(2));
    limit = pick(random, table.isReadAhead() ? List.of(10, 11_000, 35_000, 1_000_000) : LIMITS);
    offset = pick(random, List.of(0, 0, 0, 1, 50));
  }

  /** A server leaves the offset to the broker. */
  Page page() {
    return new Page(0, orderBy.size(), 0, limit + offset);
  }

  boolean nullHandling() {
    return nullHandling;
  }

  String pinot() {
    String selected = star ? "*" : Sql.list(List.copyOf(outputs)).pinot();
    return (nullHandling ? TestServer.NULLS : "")
        + "SELECT %s FROM t%s ORDER BY %s LIMIT %d OFFSET %d"
            .formatted(selected, filter.pinot(), Sql.list(orderBy).pinot(), limit, offset);
  }

  /** Which of the rows that tie at the limit are kept is the server's choice, so H2 gives all. */
  Sql withTies(String from) {
    return Sql.format(
        "SELECT %s FROM "
            + from
            + "%s ORDER BY %s FETCH FIRST "
            + page().limit()
            + " ROWS WITH TIES",
        Sql.list(List.copyOf(outputs)),
        filter,
        Sql.list(orderBy));
  }

  private void addKey(Sql key) {
    if (outputs.add(key)) {
      String direction = pick(random, List.of(" ASC", " DESC"));
      String usual = direction.equals(" ASC") ? " NULLS LAST" : " NULLS FIRST";
      String stated = pick(random, List.of("", "", " NULLS FIRST", " NULLS LAST"));
      orderBy.add(
          new Sql(
              key.pinot() + direction + stated,
              key.h2() + direction + (stated.isEmpty() ? usual : stated)));
    }
  }

  private Sql name(int column) {
    return Sql.same(columns.get(column).name());
  }

  private Sql expression() {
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
  private static Sql difference(String column) {
    return new Sql("(7 - " + column + ")", "(7 - CAST(" + column + " AS DOUBLE PRECISION))");
  }

  private Sql condition(int depth) {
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

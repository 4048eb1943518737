package io.pinotsorted.orderby.soak;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;

import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.oracle.Page;
import io.pinotsorted.testkit.table.Column;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** A random {@code GROUP BY} or {@code DISTINCT}. What it is ordered by is selected first. */
final class RandomGroups {
  private final Random random;
  private final List<Column> columns;
  private final RandomTerms terms;
  private final boolean nullHandling;
  private final List<Sql> keys;
  private final List<Sql> aggregates;
  private final List<Sql> orderBy = new ArrayList<>();
  private final Sql filter;
  private final Sql having;
  private final int limit;
  private final int offset;
  private boolean byAggregate;

  /** Only a broker that {@code checks} is right about every page and every {@code HAVING}. */
  RandomGroups(Random random, SelectionTable table, boolean checks) {
    this.random = random;
    this.columns = table.table().columns();
    nullHandling = random.nextInt(3) > 0;
    terms = new RandomTerms(random, table, nullHandling);
    Set<Sql> chosen = new LinkedHashSet<>();
    chosen.add(random.nextInt(6) == 0 ? terms.expression() : leadingKey());
    for (int more = oneOf(random, 0, 0, 1, 1, 2); more > 0; more--) {
      chosen.add(terms.expression());
    }
    keys = new ArrayList<>(chosen);
    if (random.nextInt(4) == 0) {
      Collections.shuffle(keys, random);
    }
    aggregates = Stream.generate(this::aggregate).limit(random.nextInt(4)).distinct().toList();
    keys.stream().limit(random.nextInt(keys.size() + 2)).map(terms::directed).forEach(orderBy::add);
    if (orderBy.size() == keys.size() && !aggregates.isEmpty() && random.nextBoolean()) {
      orderBy.add(terms.directed(aggregates.get(0)));
    }
    filter = random.nextBoolean() ? Sql.same("") : Sql.format(" WHERE %s", terms.condition(2));
    // With no order, any groups will do, and a broker may keep one that some server has left out.
    limit =
        orderBy.isEmpty() && !checks ? 1_000_000 : oneOf(random, 1, 2, 10, 100, 1_500, 1_000_000);
    offset = checks ? oneOf(random, 0, 0, 1, 30) : 0;
    having =
        Sql.same(
            checks ? oneOf(random, "", "", " HAVING COUNT(*) > 1", " HAVING COUNT(*) = 1") : "");
    if (checks && !aggregates.isEmpty() && orderBy.isEmpty() && random.nextBoolean()) {
      orderBy.add(terms.directed(aggregates.get(0)));
      byAggregate = true;
    }
  }

  Page page() {
    return new Page(byAggregate ? keys.size() : 0, orderBy.size(), offset, limit);
  }

  boolean nullHandling() {
    return nullHandling;
  }

  /** Pinot's parser turns a {@code GROUP BY} with no aggregate into a {@code DISTINCT}. */
  String pinot() {
    return (nullHandling ? TestServer.NULLS : "") + over("t").pinot() + page().sql();
  }

  /** With no limit. */
  Sql over(String table) {
    Sql outputs = Sql.list(Stream.concat(keys.stream(), aggregates.stream()).toList());
    Sql order = orderBy.isEmpty() ? Sql.same("") : Sql.format(" ORDER BY %s", Sql.list(orderBy));
    return Sql.format(
        "SELECT %s FROM " + table + "%s GROUP BY %s%s%s",
        outputs,
        filter,
        Sql.list(keys),
        having,
        order);
  }

  /** The column that segments are sorted on, or buckets of it. */
  private Sql leadingKey() {
    DataType type = columns.get(0).type();
    if (random.nextBoolean() || (type != DataType.INT && type != DataType.TIMESTAMP)) {
      return terms.name(0);
    }
    int width = oneOf(random, 2, 64, 1024);
    return type == DataType.TIMESTAMP || random.nextBoolean()
        ? new Sql(
            "ROUND(c0, %d)".formatted(width), "(CAST(c0 AS BIGINT) / %d * %<d)".formatted(width))
        : new Sql(
            "FLOOR(c0 / %d)".formatted(width),
            "CAST(FLOOR(CAST(c0 AS DOUBLE PRECISION) / %d) AS DOUBLE PRECISION)".formatted(width));
  }

  private Sql aggregate() {
    Column column = pick(random, columns);
    Sql count = Sql.same(random.nextBoolean() ? "COUNT(*)" : "COUNT(" + column.name() + ")");
    Sql call =
        switch (random.nextInt(3) == 0 ? DataType.UNKNOWN : column.type()) {
          case INT -> renamed(oneOf(random, "SUM", "MIN", "MAX"), "", column);
          case FLOAT, DOUBLE -> renamed(oneOf(random, "MIN", "MAX"), "", column);
          case LONG -> renamed(oneOf(random, "MIN", "MAX"), "LONG", column);
          case STRING ->
              random.nextBoolean()
                  ? renamed(oneOf(random, "MIN", "MAX"), "STRING", column)
                  : Sql.same("COUNT(DISTINCT " + column.name() + ")");
          default -> count;
        };
    // Without null handling, Pinot gives a number of its own for a group that has no rows.
    boolean mayBeEmpty = nullHandling || call.pinot().startsWith("COUNT");
    Sql filtered =
        mayBeEmpty && random.nextInt(4) == 0 && !call.pinot().contains("DISTINCT")
            ? Sql.format("%s FILTER (WHERE %s)", call, terms.condition(1))
            : call;
    return call.pinot().matches("(SUM|MIN|MAX)\\(.*")
        ? new Sql(
            filtered.pinot(),
            "CAST(" + filtered.h2() + " AS DOUBLE PRECISION)",
            filtered.parameters())
        : filtered;
  }

  private static Sql renamed(String function, String suffix, Column column) {
    return new Sql(
        function + suffix + "(" + column.name() + ")", function + "(" + column.name() + ")");
  }
}

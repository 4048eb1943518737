package io.pinotsorted.orderby.soak;

import static io.pinotsorted.testkit.Seeds.pick;

import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.oracle.Page;
import io.pinotsorted.testkit.table.Column;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** A random ordered selection. Its first output columns are its keys, as a server sends them. */
final class RandomSelection {
  private static final List<Integer> LIMITS =
      List.of(1, 2, 10, 17, 100, 300, 1_500, 11_000, 1_000_000);

  private final RandomTerms terms;
  private final List<Sql> orderBy = new ArrayList<>();
  private final Set<Sql> outputs = new LinkedHashSet<>();
  private final boolean nullHandling;
  private final boolean star;
  private final Sql filter;
  private final int limit;
  private final int offset;

  /** If it is {@code whole}, it has no limit and names its columns, as a stage's scan does. */
  RandomSelection(Random random, SelectionTable table, boolean whole) {
    List<Column> columns = table.table().columns();
    nullHandling = random.nextInt(3) > 0;
    terms = new RandomTerms(random, table, nullHandling);
    addKey(random.nextInt(6) > 0 ? terms.name(0) : terms.expression());
    for (int more = pick(random, List.of(0, 0, 0, 1, 1, 2)); more > 0; more--) {
      addKey(random.nextBoolean() ? terms.name(1) : terms.expression());
    }
    star = !whole && random.nextInt(8) == 0;
    int numOthers = star ? columns.size() : random.nextInt(4);
    for (int i = 0; i < numOthers; i++) {
      outputs.add(star ? terms.name(i) : terms.expression());
    }
    if (table.isReadAhead() && !star) {
      outputs.add(RandomTerms.difference("c1"));
    }
    filter = random.nextInt(3) == 0 ? Sql.same("") : Sql.format(" WHERE %s", terms.condition(2));
    limit =
        whole
            ? Integer.MAX_VALUE
            : pick(random, table.isReadAhead() ? List.of(10, 11_000, 35_000, 1_000_000) : LIMITS);
    offset = whole ? 0 : pick(random, List.of(0, 0, 0, 1, 50));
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
      orderBy.add(terms.directed(key));
    }
  }
}

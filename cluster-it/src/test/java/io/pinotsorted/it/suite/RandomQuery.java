package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;

import io.pinotsorted.it.suite.PromiseTest.Engine;
import io.pinotsorted.testkit.oracle.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Draws one query over the {@link FeatureTables}, in SQL that Pinot and H2 read alike. */
final class RandomQuery {
  /** What it is ordered by is selected first. {@code select} lacks the page's limit. */
  record Query(String options, String select, Page page) {
    String sql() {
      return options + select + page.sql();
    }

    String forOracle(Engine engine) {
      return select.replace(FeatureTables.DAY, FeatureTables.storedDay(engine));
    }
  }

  private final SplittableRandom random;
  private final String table;
  private final String other;

  RandomQuery(SplittableRandom random, String table) {
    this.random = random;
    this.table = table;
    this.other = pick(random, FeatureTables.ALL);
  }

  Query groups() {
    List<String> keys = keys();
    List<String> aggregates = Stream.of(aggregate(), aggregate()).distinct().toList();
    List<String> order =
        oneOf(
            random,
            keys,
            List.of(keys.get(0), aggregates.get(0)),
            List.of(aggregates.get(0)),
            List.<String>of());
    List<String> columns = new ArrayList<>(keys);
    if (random.nextInt(8) > 0) {
      columns.addAll(aggregates);
    }
    String having = oneOf(random, "", "", " HAVING COUNT(*) > 3", " HAVING SUM(v) > 150");
    String rest = from(table) + " GROUP BY " + String.join(", ", keys) + having;
    return oneTable("SELECT ", order, columns, rest);
  }

  Query distinct() {
    List<String> keys = keys();
    List<String> order = oneOf(random, keys, keys, keys.subList(0, 1), List.<String>of());
    return oneTable("SELECT DISTINCT ", order, keys, from(table));
  }

  Query selection() {
    return oneTable("SELECT ", keys(), List.of("id", "v"), from(table));
  }

  Query join() {
    String rest =
        " FROM (SELECT *%s) a %s JOIN (SELECT *%s) b ON %s"
            .formatted(
                from(table),
                oneOf(random, "INNER", "INNER", "LEFT", "RIGHT"),
                from(other),
                oneOf(
                    random,
                    "a.k = b.k",
                    "a.k = b.k",
                    "a.s = b.s",
                    "a.k = b.u AND a.j = b.j",
                    "a.u = b.u AND a.v < b.v",
                    "a.k > b.k + 50"));
    if (random.nextInt(3) == 0) {
      return anyOrder(List.of("a.k", "COUNT(*)", "SUM(b.v)"), rest + " GROUP BY a.k");
    }
    return anyOrder(List.of("a.k", "a.id", "b.v"), rest);
  }

  Query subquery() {
    String key = oneOf(random, "k", "k", "u", "s");
    String some = " FROM " + other + " b WHERE b.v < " + oneOf(random, -15, 20, 90);
    // Pinot's IN fails on a null from its subquery.
    String values = "(SELECT b.%s%s AND b.%1$s IS NOT NULL)".formatted(key, some);
    String condition =
        oneOf(
            random,
            "a.%s IN %s".formatted(key, values),
            "a.%s NOT IN %s".formatted(key, values),
            "a.%s NOT IN (SELECT b.%1$s%s)".formatted(key, some),
            "NOT EXISTS (SELECT 1%s AND b.%s = a.%2$s)".formatted(some, key));
    return anyOrder(List.of("a.k", "a.id"), " FROM " + table + " a WHERE " + condition);
  }

  Query window() {
    String partition = oneOf(random, "", "PARTITION BY k ", "PARTITION BY u ", "PARTITION BY j ");
    String order = "ORDER BY " + oneOf(random, "k", "k DESC", "v", "ts");
    String call =
        oneOf(
            random,
            "RANK() OVER (%s%s)",
            "SUM(v) OVER (%s%s)",
            "COUNT(*) OVER (%s)",
            "ROW_NUMBER() OVER (%s%s, id)",
            "LAG(v) OVER (%s%s, id)",
            "MAX(v) OVER (%s%s, id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING)");
    String rest =
        " FROM (SELECT k, id, %s n%s) w%s"
            .formatted(
                call.formatted(partition, order), from(table), oneOf(random, "", " WHERE n <= 2"));
    return anyOrder(List.of("k", "id", "n"), rest);
  }

  Query setOperation() {
    String columns = oneOf(random, "k", "u", "s", "k, j", "u, j");
    String rest =
        " FROM (SELECT %s%s %s SELECT %1$s%s) t"
            .formatted(
                columns,
                from(table),
                oneOf(random, "UNION", "UNION ALL", "INTERSECT", "EXCEPT"),
                from(other));
    return anyOrder(List.of(columns.split(", ")), rest);
  }

  private List<String> keys() {
    String first = oneOf(random, "k", "k", "u", "u", "s", "j");
    if (table.startsWith("stamped") && random.nextInt(3) > 0) {
      first = FeatureTables.DAY;
    } else if (table.startsWith("added") && random.nextBoolean()) {
      first = "extra";
    }
    return Stream.of(first, oneOf(random, first, first, first, "j", "u")).distinct().toList();
  }

  /** The first two are those that the star-trees hold. */
  private String aggregate() {
    return random.nextInt(3) > 0
        ? oneOf(random, "COUNT(*)", "SUM(v)")
        : oneOf(random, "MAX(v)", "MIN(id)", "COUNT(v)", "COUNT(DISTINCT id)");
  }

  /** The last filter leaves so few rows that they pass no cap. */
  private String from(String name) {
    return " FROM "
        + name
        + oneOf(random, "", "", "", " WHERE v < 60", " WHERE k BETWEEN 20 AND 22");
  }

  private Query oneTable(String select, List<String> order, List<String> columns, String rest) {
    boolean nulls = FeatureTables.hasNulls(table) || random.nextBoolean();
    return query(nulls ? ClusterTest.NULLS : "", select, order, columns, rest);
  }

  private Query anyOrder(List<String> columns, String rest) {
    List<String> order = oneOf(random, List.<String>of(), columns.subList(0, 1), columns);
    return query(ClusterTest.NULLS, "SELECT ", order, columns, rest);
  }

  private Query query(
      String options, String select, List<String> order, List<String> columns, String rest) {
    String list =
        Stream.concat(order.stream(), columns.stream())
            .distinct()
            .collect(Collectors.joining(", "));
    List<String> terms = new ArrayList<>();
    for (String term : order) {
      terms.add(term + oneOf(random, "", "", " DESC", " NULLS FIRST", " DESC NULLS LAST"));
    }
    String orderBy = terms.isEmpty() ? "" : " ORDER BY " + String.join(", ", terms);
    int offset = oneOf(random, 0, 0, 0, 1, 7);
    Page page = new Page(0, order.size(), offset, oneOf(random, 1, 2, 3, 12, 20_000, 20_000));
    return new Query(options, select + list + rest + orderBy, page);
  }
}

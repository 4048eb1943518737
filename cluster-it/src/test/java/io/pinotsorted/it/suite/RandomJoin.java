package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;

import io.pinotsorted.testkit.oracle.Oracle;
import java.sql.SQLException;
import java.util.SplittableRandom;

/** Draws joins over {@link KeyTables}, each written once for Pinot and once for H2. */
final class RandomJoin {
  /** Rows of {@code id, k, j, v}: a subquery for Pinot, and the table in which H2 has them. */
  record Input(String pinot, String h2) {}

  /** A SELECT whose text for Pinot goes on after the place for a hint. */
  record Select(String afterHint, String h2) {
    String pinot(String hint) {
      return "SELECT " + hint + " " + afterHint;
    }
  }

  static final String SEMI = "SEMI";

  private final SplittableRandom random;
  private final Oracle oracle;
  private final String key;
  private boolean nullSafe;

  RandomJoin(SplittableRandom random, Oracle oracle, String key) {
    this.random = random;
    this.oracle = oracle;
    this.key = key;
  }

  /** Pinot runs such a join as a nested loop, which it gets wrong if that is RIGHT or FULL. */
  RandomJoin withNullSafeKeys() {
    nullSafe = true;
    return this;
  }

  String type() {
    return oneOf(random, "INNER", "INNER", "LEFT", "RIGHT", "FULL", SEMI);
  }

  /** A table, or something that a stage above the leaves must compute. */
  Input input(boolean mayNest) throws SQLException {
    Input scan = scan(pick(random, KeyTables.ALL), "");
    return switch (random.nextInt(mayNest ? 10 : 8)) {
      case 0 ->
          over(
              scan,
              "SELECT CAST(COUNT(*) AS INT) AS id, k, j, CAST(COUNT(v) AS INT) AS v"
                  + " FROM %s s GROUP BY k, j");
      case 1 -> over(scan, "SELECT * FROM %s s ORDER BY id LIMIT " + random.nextInt(1, 30));
      case 2 -> {
        Input other = scan(pick(random, KeyTables.ALL), "");
        String union = "SELECT * FROM %s s UNION ALL SELECT * FROM %s u";
        yield new Input(
            "(" + union.formatted(scan.pinot(), other.pinot()) + ")",
            oracle.derive(union.formatted(scan.h2(), other.h2())));
      }
      case 3 ->
          over(
              scan,
              "SELECT id, k, j, CAST(ROW_NUMBER() OVER (PARTITION BY k ORDER BY id) AS INT) AS v FROM %s s");
      case 8, 9 -> nested(scan);
      default -> scan;
    };
  }

  Input scan(String table, String tableHint) throws SQLException {
    String select = "SELECT id, " + key + " AS k, j, v FROM " + table;
    String filter =
        oneOf(
            random,
            "",
            "",
            "",
            "",
            " WHERE v < 7",
            " WHERE j <> 1",
            " WHERE MOD(id, 3) = 0",
            " WHERE v IS NULL",
            " WHERE MOD(id, 2) = 5");
    return new Input("(" + select + tableHint + filter + ")", oracle.derive(select + filter));
  }

  /** The result has {@code a_id, a_k, a_v}, and unless it is a semi join {@code b_id, b_k, b_v}. */
  Select join(String type, Input left, Input right, boolean mayAddKey) {
    if (type.equals(SEMI)) {
      String sql =
          "a.id AS a_id, a.k AS a_k, a.v AS a_v FROM %s a WHERE a.k IN (SELECT k FROM %s b)";
      return new Select(
          sql.formatted(left.pinot(), right.pinot()),
          "SELECT " + sql.formatted(left.h2(), right.h2()));
    }
    String columns = "a.id AS a_id, a.k AS a_k, a.v AS a_v, b.id AS b_id, b.k AS b_k, b.v AS b_v";
    return join(type, columns, left, right, condition(mayAddKey));
  }

  private Input nested(Input left) throws SQLException {
    String type = oneOf(random, "INNER", "LEFT", "RIGHT", "FULL");
    String columns = "a.id AS id, %s.k AS k, b.j AS j, b.v AS v".formatted(oneOf(random, "a", "b"));
    Input right = scan(pick(random, KeyTables.ALL), "");
    // A second key keeps the product of several joins small.
    String on = "a.k = b.k AND a.j = b.j" + residual();
    Select join = join(type, columns, left, right, on);
    return new Input("(" + join.pinot("") + ")", oracle.derive(join.h2()));
  }

  /** {@code sql} reads the input in place of its {@code %s}. */
  Input over(Input input, String sql) throws SQLException {
    return new Input(
        "(" + sql.formatted(input.pinot()) + ")", oracle.derive(sql.formatted(input.h2())));
  }

  private String condition(boolean mayAddKey) {
    String keys =
        mayAddKey
            ? oneOf(
                random,
                "a.k = b.k",
                "b.k = a.k",
                "a.k = b.k AND a.j = b.j",
                "a.j = b.j AND a.k = b.k")
            : "a.k = b.k";
    boolean matchesNulls = nullSafe && random.nextInt(3) == 0;
    return (matchesNulls ? keys.replaceFirst("=", "IS NOT DISTINCT FROM") : keys) + residual();
  }

  private String residual() {
    return oneOf(
        random, "", "", "", " AND a.v < b.v", " AND a.v + b.v <> 9", " AND (a.v > 4 OR b.v > 4)");
  }

  /** H2 has no FULL JOIN: it gets the left join, and the right rows that matched nothing. */
  static Select join(String type, String columns, Input left, Input right, String on) {
    String sql = columns + " FROM %s a %s JOIN %s b ON " + on;
    String h2 = "SELECT " + sql.formatted(left.h2(), type.replace("FULL", "LEFT"), right.h2());
    if (type.equals("FULL")) {
      h2 +=
          " UNION ALL SELECT %s FROM %s b LEFT JOIN %s a ON FALSE"
                  .formatted(columns, right.h2(), left.h2())
              + " WHERE NOT EXISTS (SELECT 1 FROM %s a WHERE %s)".formatted(left.h2(), on);
    }
    return new Select(sql.formatted(left.pinot(), type, right.pinot()), h2);
  }
}

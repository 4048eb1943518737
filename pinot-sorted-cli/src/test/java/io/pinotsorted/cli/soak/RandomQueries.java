package io.pinotsorted.cli.soak;

import io.pinotsorted.testkit.Seeds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Draws selections and joins over {@link TablePair}. */
final class RandomQueries {
  private static final List<String> INEQUALITIES = List.of("<", "<=", ">", ">=");
  private static final List<String> COMPARISONS = List.of("<", "<=", ">", ">=", "=", "<>");

  private final Random random;
  private final TablePair tables;

  RandomQueries(Random random, TablePair tables) {
    this.random = random;
    this.tables = tables;
  }

  Trial selection() {
    List<String> keys = new ArrayList<>(some(qualified("a", TablePair.COLUMNS), 1, 3));
    if (random.nextInt(6) == 0) {
      keys.set(0, "a.v + a.j");
    }
    List<String> outputs = concat(keys, some(qualified("a", TablePair.COLUMNS), 0, 4));
    String select =
        "SELECT " + Trial.selectList(outputs) + " FROM a WHERE " + and(filters(List.of("a")));
    return Trial.of(random, select, select, keys);
  }

  Trial join() {
    return random.nextInt(4) == 0 ? asofJoin() : equiOrIntervalJoin();
  }

  private Trial equiOrIntervalJoin() {
    boolean interval = random.nextInt(5) < 2;
    List<String> merged = new ArrayList<>(some(List.of("k", "j"), interval ? 0 : 1, 2));
    if (random.nextInt(8) == 0) {
      merged.add("s");
    }
    List<String> on =
        new ArrayList<>(merged.stream().map(k -> compare("a." + k, "=", "b." + k)).toList());
    if (interval) {
      on.addAll(bounds());
      merged.add("t");
    }
    if (!keysCompare() && merged.remove("k")) {
      // INT against DOUBLE is merged as an interval, or is a residual: which, the planner decides.
      merged.remove("t");
    }
    for (int residuals = pick(List.of(0, 0, 1, 2)); residuals > 0; residuals--) {
      on.add(random.nextBoolean() ? acrossTables() : onOneTable(pick(List.of("a", "b"))));
    }
    Collections.shuffle(on, random);

    List<String> where = filters(List.of("a", "b"));
    if (random.nextInt(10) == 0) {
      where.add(acrossTables());
    }
    List<String> keys = some(concat(qualified("a", merged), qualified("b", merged)), 0, 2);
    List<String> columns =
        concat(qualified("a", TablePair.COLUMNS), qualified("b", TablePair.COLUMNS));
    String list = Trial.selectList(concat(keys, some(columns, 1, 5)));
    String type = pick(List.of("INNER", "LEFT", "RIGHT", "FULL"));
    String shape = "SELECT " + list + " FROM a %s JOIN b ON " + and(on) + " WHERE " + and(where);
    // H2 has no FULL JOIN.
    String oracle =
        type.equals("FULL")
            ? shape.formatted("LEFT")
                + " UNION ALL "
                + shape.formatted("RIGHT")
                + " AND a.id IS NULL"
            : shape.formatted(type);
    return Trial.of(random, hinted(shape.formatted(type)), oracle, keys);
  }

  /**
   * Which of several tied rows is taken must not show, so with ties only time and keys are read.
   */
  private Trial asofJoin() {
    String time = pick(List.of("t", "u"));
    List<String> equal = some(keysCompare() ? List.of("k", "j") : List.of("j"), 0, 2);
    List<String> merged = concat(equal, List.of(time));
    boolean ties = time.equals("t");
    String operator = pick(INEQUALITIES);
    List<String> keys = some(concat(qualified("a", merged), qualified("b", merged)), 0, 2);
    List<String> columns =
        concat(
            qualified("a", TablePair.COLUMNS), qualified("b", ties ? merged : TablePair.COLUMNS));
    String start =
        "SELECT "
            + Trial.selectList(concat(keys, some(columns, 1, 5)))
            + " FROM a "
            + pick(List.of("", "LEFT "));
    String where = " WHERE " + and(filters(ties ? List.of("a") : List.of("a", "b")));
    String ours =
        "ASOF JOIN b MATCH_CONDITION(%s) ON %s"
            .formatted(
                compare("a." + time, operator, "b." + time),
                and(equal.stream().map(k -> compare("a." + k, "=", "b." + k)).toList()));
    String theirs =
        "JOIN b ON b.id = (SELECT n.id FROM b n WHERE a.%s %s n.%s AND %s ORDER BY n.%s %s LIMIT 1)"
            .formatted(
                time,
                operator,
                time,
                and(equal.stream().map(k -> "a." + k + " IS NOT DISTINCT FROM n." + k).toList()),
                time,
                operator.startsWith(">") ? "DESC" : "ASC");
    return Trial.of(random, hinted(start + ours + where), start + theirs + where, keys);
  }

  private boolean keysCompare() {
    return tables.typeOf("k") != DataType.INT
        || tables.b().schema().getFieldSpecFor("k").getDataType() != DataType.DOUBLE;
  }

  private String hinted(String select) {
    String order = pick(List.of("", ", merge_order='key'", ", merge_order='time'"));
    return "SELECT /*+ joinOptions(join_strategy='sorted'"
        + order
        + ") */"
        + select.substring("SELECT".length());
  }

  /** Some windows are empty, and some lie wholly before or after the row. */
  private List<String> bounds() {
    int from = random.nextInt(9) - 6;
    int to = from + random.nextInt(7) - 1;
    boolean swapped = random.nextBoolean();
    String x = swapped ? "a.t" : "b.t";
    String y = swapped ? "b.t" : "a.t";
    boolean whole = tables.typeOf("t") == DataType.INT || tables.typeOf("t") == DataType.LONG;
    return switch (random.nextInt(whole ? 5 : 3)) {
      case 0 -> List.of(x + " BETWEEN " + shift(y, from) + " AND " + shift(y, to));
      case 1 ->
          List.of(
              compare(x, pick(List.of(">", ">=")), shift(y, from)),
              compare(x, pick(List.of("<", "<=")), shift(y, to)));
      case 2 -> List.of(compare(shift(x, -from), ">=", y), compare(shift(x, 1), "<", shift(y, to)));
      case 3 -> List.of(x + " - " + y + " BETWEEN " + from + " AND " + to);
      default -> List.of(compare("ABS(" + x + " - " + y + ")", pick(List.of("<", "<=")), "" + to));
    };
  }

  private String shift(String column, int steps) {
    String sign = steps < 0 ? " - " : " + ";
    int size = Math.abs(steps);
    return switch (tables.typeOf("t")) {
      case FLOAT, DOUBLE -> column + sign + size / 4.0;
      case TIMESTAMP ->
          "{%s|%s}"
              .formatted(
                  pick(
                      List.of(
                          "TIMESTAMPADD(SECOND, " + steps + ", " + column + ")",
                          column + sign + "INTERVAL '" + size + "' SECOND",
                          column + sign + size + " * 1000")),
                  column + sign + size * 1000);
      default -> steps == 0 ? column : column + sign + size;
    };
  }

  private String acrossTables() {
    return switch (random.nextInt(5)) {
      case 0 -> compare("a.s", pick(COMPARISONS), "b.s");
      case 1 -> "(" + compare("a.v", pick(COMPARISONS), "b.j") + " OR " + onOneTable("b") + ")";
      case 2 -> "NOT (" + compare("a.v + 1", pick(COMPARISONS), "b.v") + ")";
      default -> compare("a.v", pick(List.of("<", "<=", ">", ">=", "<>")), "b.v");
    };
  }

  private List<String> filters(List<String> sides) {
    return Stream.generate(() -> onOneTable(pick(sides)))
        .limit(pick(List.of(0, 0, 1, 1, 2)))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private String onOneTable(String table) {
    String v = table + ".v";
    int number = random.nextInt(7) - 2;
    String not = pick(List.of("", " NOT"));
    return switch (random.nextInt(11)) {
      case 0 -> table + "." + pick(TablePair.COLUMNS) + " IS" + not + " NULL";
      case 1 -> "(" + onOneTable(table) + " OR " + onOneTable(table) + ")";
      case 2 -> v + not + " IN (" + number + ", 0, 4)";
      case 3 -> v + not + " BETWEEN " + number + " AND 3";
      case 4 ->
          compare(table + ".s", pick(COMPARISONS), pick(List.of("'ab'", "'it''s'", "'none'")));
      case 5 -> compare(v, pick(COMPARISONS), table + pick(List.of(".j", ".j", ".v")));
      case 6 -> "NOT (" + onOneTable(table) + " AND " + onOneTable(table) + ")";
      case 7 -> compare(v, pick(COMPARISONS), pick(List.of("1.5", "-0.5", "3000000000")));
      default -> compare(v, pick(COMPARISONS), "" + number);
    };
  }

  /** Writes the comparison either way round. */
  private String compare(String first, String operator, String second) {
    if (random.nextBoolean()) {
      return first + " " + operator + " " + second;
    }
    String mirrored =
        operator.equals("<>") ? operator : StringUtils.replaceChars(operator, "<>", "><");
    return second + " " + mirrored + " " + first;
  }

  private static String and(List<String> terms) {
    return terms.isEmpty() ? "TRUE" : String.join(" AND ", terms);
  }

  private static List<String> qualified(String table, List<String> columns) {
    return columns.stream().map(column -> table + "." + column).toList();
  }

  private static List<String> concat(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private List<String> some(List<String> choices, int min, int max) {
    List<String> shuffled = new ArrayList<>(choices);
    Collections.shuffle(shuffled, random);
    return shuffled.subList(0, Math.min(shuffled.size(), min + random.nextInt(max - min + 1)));
  }

  private <T> T pick(List<T> choices) {
    return Seeds.pick(random, choices);
  }
}

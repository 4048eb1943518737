package io.pinotsorted.it.suite;

import static org.testng.Assert.fail;

import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Rows in the form in which a broker's answer has them, and comparisons of such rows. */
final class Rows {
  private static final int SHOWN = 12;

  private Rows() {}

  static List<Object> row(Object... values) {
    return Arrays.stream(values).map(Rows::asAnswered).toList();
  }

  /** Stored rows from text such as {@code "1,null 3,30"}. All values are whole numbers. */
  static List<Object[]> stored(String text) {
    return parse(text).stream().map(List::toArray).toList();
  }

  static List<List<Object>> parse(String text) {
    List<List<Object>> rows = new ArrayList<>();
    for (String row : text.split(" ")) {
      if (!row.isEmpty()) {
        rows.add(
            Arrays.stream(row.split(","))
                .<Object>map(cell -> cell.equals("null") ? null : Long.valueOf(cell))
                .toList());
      }
    }
    return rows;
  }

  static void assertSameInAnyOrder(
      List<List<Object>> actual, List<List<Object>> expected, String context) {
    List<List<Object>> extra = minus(actual, expected);
    List<List<Object>> missing = minus(expected, actual);
    if (!extra.isEmpty() || !missing.isEmpty()) {
      fail(
          "%s%n%d extra rows: %s%n%d missing rows: %s"
              .formatted(context, extra.size(), few(extra), missing.size(), few(missing)));
    }
  }

  /**
   * Checks a page of an order with ties: its keys are those of the same page of {@code all}, and
   * its rows are among {@code all}.
   */
  static void assertPage(
      List<List<Object>> actual, List<List<Object>> all, Page page, String context) {
    List<Object> keys = actual.stream().map(row -> row.get(page.keyColumn())).toList();
    List<Object> expectedKeys =
        all.stream()
            .skip(page.offset())
            .limit(page.limit())
            .map(row -> row.get(page.keyColumn()))
            .toList();
    if (!keys.equals(expectedKeys)) {
      fail("%s%nkeys     %s%nexpected %s".formatted(context, keys, expectedKeys));
    }
    List<List<Object>> extra = minus(actual, all);
    if (!extra.isEmpty()) {
      fail("%s%n%d extra rows: %s".formatted(context, extra.size(), few(extra)));
    }
  }

  /** The part of an ordered result that a query asks for. */
  record Page(int keyColumn, int offset, int limit) {
    String sql() {
      return " LIMIT " + limit + (offset == 0 ? "" : " OFFSET " + offset);
    }
  }

  private static List<List<Object>> minus(List<List<Object>> rows, List<List<Object>> removed) {
    Map<List<Object>, Integer> counts = new HashMap<>();
    removed.forEach(row -> counts.merge(row, 1, Integer::sum));
    return rows.stream().filter(row -> counts.merge(row, -1, Integer::sum) < 0).toList();
  }

  private static List<List<Object>> few(List<List<Object>> rows) {
    return rows.subList(0, Math.min(SHOWN, rows.size()));
  }

  private static Object asAnswered(Object value) {
    if (value instanceof Integer number) {
      return number.longValue();
    } else if (value instanceof Float number) {
      return number.doubleValue();
    } else if (value instanceof BigDecimal number) {
      return new BigDecimal(number.stripTrailingZeros().toPlainString());
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof Timestamp time) {
      return time.toString();
    }
    return value;
  }
}

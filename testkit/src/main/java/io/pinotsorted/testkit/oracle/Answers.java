package io.pinotsorted.testkit.oracle;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.fail;

import io.pinotsorted.testkit.table.TestTable;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.pinot.spi.utils.ByteArray;

/**
 * Rows in one form, whichever engine gave them, and comparisons of such rows. It is the form of a
 * broker's answer: whole numbers are {@code Long}, floating ones {@code Double}, decimals have no
 * trailing zeros, and bytes and timestamps are text. So 1 and 1.0 differ, as their types do.
 */
public final class Answers {
  private static final int SHOWN = 12;

  private Answers() {}

  public static List<Object> row(Object... values) {
    Object[] row = new Object[values.length];
    Arrays.setAll(row, i -> canonical(values[i]));
    return Arrays.asList(row);
  }

  public static List<List<Object>> of(List<Object[]> rows) {
    return rows.stream().map(Answers::row).toList();
  }

  /** Rows of whole numbers, written as {@code "1,null 3,30"}. */
  public static List<List<Object>> parse(String text) {
    return of(TestTable.numbers(text));
  }

  /** Makes every number a decimal, for engines that give a sum different types. */
  public static List<List<Object>> byValue(List<List<Object>> rows) {
    return rows.stream().map(row -> row(row.stream().map(Answers::asDecimal).toArray())).toList();
  }

  public static void assertSameInAnyOrder(List<List<Object>> actual, List<List<Object>> expected) {
    assertSameInAnyOrder(actual, expected, "The rows differ");
  }

  public static void assertSameInAnyOrder(
      List<List<Object>> actual, List<List<Object>> expected, String context) {
    List<List<Object>> extra = minus(actual, expected);
    List<List<Object>> missing = minus(expected, actual);
    if (!extra.isEmpty() || !missing.isEmpty()) {
      fail("%s%nextra: %s%nmissing: %s".formatted(context, describe(extra), describe(missing)));
    }
  }

  /**
   * Checks a page of an order with ties, where any of the rows that tie across its edges may be on
   * it. Its keys must be those of the same page of {@code all}, and no row may come more often than
   * it does in {@code all}.
   */
  public static void assertPage(
      List<List<Object>> actual, List<List<Object>> all, Page page, String context) {
    List<List<Object>> expected = all.stream().skip(page.offset()).limit(page.limit()).toList();
    assertEquals(actual.size(), expected.size(), context + "\nThe number of rows:");
    for (int i = 0; i < actual.size(); i++) {
      List<Object> keys = page.keysOf(expected.get(i));
      if (!page.keysOf(actual.get(i)).equals(keys)) {
        fail("%s%nRow %d is %s, where the keys are %s".formatted(context, i, actual.get(i), keys));
      }
    }
    List<List<Object>> extra = minus(actual, all);
    if (!extra.isEmpty()) {
      fail("%s%nextra: %s".formatted(context, describe(extra)));
    }
  }

  private static List<List<Object>> minus(List<List<Object>> rows, List<List<Object>> removed) {
    Map<List<Object>, Integer> counts = new HashMap<>();
    removed.forEach(row -> counts.merge(row, 1, Integer::sum));
    return rows.stream().filter(row -> counts.merge(row, -1, Integer::sum) < 0).toList();
  }

  private static String describe(List<List<Object>> rows) {
    return rows.size() + " rows " + rows.subList(0, Math.min(SHOWN, rows.size()));
  }

  private static Object asDecimal(Object value) {
    if (value instanceof Double number) {
      return Double.isFinite(number) ? new BigDecimal(number) : number;
    }
    return value instanceof Long number ? BigDecimal.valueOf(number) : value;
  }

  private static Object canonical(Object value) {
    if (value instanceof Integer number) {
      return number.longValue();
    } else if (value instanceof Float number) {
      return number.doubleValue();
    } else if (value instanceof BigDecimal number) {
      BigDecimal stripped = number.stripTrailingZeros();
      return stripped.scale() < 0 ? stripped.setScale(0) : stripped;
    } else if (value instanceof ByteArray bytes) {
      return canonical(bytes.getBytes());
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    return value instanceof Timestamp ? value.toString() : value;
  }
}

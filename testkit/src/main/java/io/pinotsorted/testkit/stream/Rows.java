package io.pinotsorted.testkit.stream;

import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.order.KeyOrder;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.BlockStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Builds, reads and orders rows with none of the code under test. */
public final class Rows {
  public static final SortKey FIRST_INT = intKey(0);
  public static final KeyOrder BY_FIRST_INT = new KeyOrder(List.of(FIRST_INT));

  private Rows() {}

  public static Object[] row(Object... values) {
    return values;
  }

  public static SortKey intKey(int column) {
    return new SortKey(column, DataType.INT, true, true);
  }

  /** Rows of integers, written as {@code "1,null 2,30"}. */
  public static List<Object[]> parse(String text) {
    return Arrays.stream(text.split(" "))
        .filter(row -> !row.isEmpty())
        .map(
            row ->
                Arrays.stream(row.split(","))
                    .map(value -> value.equals("null") ? null : Integer.valueOf(value))
                    .toArray())
        .toList();
  }

  /** Reads to the end, checking each block's size and then spoiling it, as its owner may. */
  public static List<Object[]> drain(BlockStream stream, int maxBlockSize) {
    List<Object[]> rows = new ArrayList<>();
    for (List<Object[]> block = stream.next(); block != null; block = stream.next()) {
      assertTrue(block.size() <= maxBlockSize, "a block of " + block.size());
      for (Object[] row : block) {
        rows.add(row.clone());
        Arrays.fill(row, "spoilt");
      }
    }
    assertNull(stream.next());
    return rows;
  }

  public static long count(BlockStream stream) {
    long count = 0;
    for (List<Object[]> block = stream.next(); block != null; block = stream.next()) {
      count += block.size();
    }
    return count;
  }

  public static void assertSameRows(List<Object[]> actual, List<Object[]> expected) {
    Map<List<Object>, Integer> surplus = new HashMap<>();
    actual.forEach(row -> surplus.merge(Arrays.asList(row), 1, Integer::sum));
    expected.forEach(row -> surplus.merge(Arrays.asList(row), -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    assertTrue(surplus.isEmpty(), "surplus: " + surplus.entrySet().stream().limit(5).toList());
  }

  public static void assertInOrder(List<Object[]> rows, List<SortKey> keys) {
    Comparator<Object[]> order = comparator(keys);
    for (int i = 1; i < rows.size(); i++) {
      if (order.compare(rows.get(i - 1), rows.get(i)) > 0) {
        throw new AssertionError("Row " + i + " is out of the order " + keys);
      }
    }
  }

  public static List<Object[]> sorted(List<Object[]> rows, List<SortKey> keys) {
    return rows.stream().sorted(comparator(keys)).toList();
  }

  @SuppressWarnings("unchecked")
  public static int compareValues(Object a, Object b) {
    return ((Comparable<Object>) widen(a)).compareTo(widen(b));
  }

  /** Makes an INT equal to its LONG, and a FLOAT to its DOUBLE. */
  public static Object widen(Object value) {
    if (value instanceof Integer number) {
      return Long.valueOf(number);
    }
    return value instanceof Float number ? Double.valueOf(number) : value;
  }

  private static Comparator<Object[]> comparator(List<SortKey> keys) {
    Comparator<Object[]> order = (a, b) -> 0;
    for (SortKey key : keys) {
      Comparator<Object> ascending = Rows::compareValues;
      Comparator<Object> values = key.ascending() ? ascending : ascending.reversed();
      order =
          order.thenComparing(
              row -> row[key.column()],
              key.nullsLast() ? Comparator.nullsLast(values) : Comparator.nullsFirst(values));
    }
    return order;
  }

  /** Column names that sort as the columns stand. */
  public static List<String> names(int width) {
    return IntStream.range(0, width).mapToObj("c%03d"::formatted).toList();
  }
}

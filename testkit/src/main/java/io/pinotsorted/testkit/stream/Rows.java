package io.pinotsorted.testkit.stream;

import static org.testng.Assert.assertTrue;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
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

  public static Batch ofInts(List<Object[]> rows) {
    return rows.isEmpty()
        ? Batch.EMPTY
        : BatchRows.toBatch(rows, ints(rows.get(0).length).getColumnDataTypes());
  }

  public static DataSchema ints(int width) {
    return schema(Collections.nCopies(width, DataType.INT));
  }

  /** The names sort as the columns stand. */
  public static DataSchema schema(List<DataType> types) {
    return new DataSchema(
        IntStream.range(0, types.size()).mapToObj("c%03d"::formatted).toArray(String[]::new),
        types.stream().map(ColumnDataType::fromDataTypeSV).toArray(ColumnDataType[]::new));
  }

  /** The rows of the next batch that has any, or null at the end. */
  public static List<Object[]> nextRows(OrderedStream stream) {
    for (Batch batch = stream.next(); batch != null; batch = stream.next()) {
      if (!batch.isEmpty()) {
        return new BatchRows(batch);
      }
    }
    return null;
  }

  /** Reads to the end and closes, checking the contract and each batch's size. */
  public static List<Object[]> drain(OrderedStream stream, int maxBatchSize) {
    List<Object[]> rows = new ArrayList<>();
    try (OrderedStream checked = AssertingStream.of(stream)) {
      for (List<Object[]> batch = nextRows(checked); batch != null; batch = nextRows(checked)) {
        assertTrue(batch.size() <= maxBatchSize, "a batch of " + batch.size());
        rows.addAll(batch);
      }
    }
    return rows;
  }

  public static long count(OrderedStream stream) {
    OrderedStream checked = AssertingStream.of(stream);
    long count = 0;
    for (Batch batch = checked.next(); batch != null; batch = checked.next()) {
      count += batch.size();
    }
    return count;
  }

  /**
   * Reads to the end, now and then skipping to the place of some later row or to some ranges, and
   * checks that the stream gave nothing but {@code expected} rows, and every one of them that was
   * still wanted.
   */
  public static void assertSkipsSafely(
      OrderedStream stream, List<Object[]> expected, Random random) {
    List<SortKey> keys = stream.order().keys();
    Comparator<Object[]> places = placeComparator(keys);
    Function<Object[], Object[]> placeOf =
        row -> keys.stream().map(key -> row[key.column()]).toArray();
    List<Object[]> inOrder = sorted(expected, keys);
    Multiset<List<Object>> owed =
        HashMultiset.create(inOrder.stream().map(Arrays::asList).toList());
    Multiset<List<Object>> optional = HashMultiset.create();
    int passed = 0;
    try (stream) {
      for (List<Object[]> batch = List.of(); batch != null; batch = nextRows(stream)) {
        for (Object[] row : batch) {
          assertTrue(
              owed.remove(Arrays.asList(row)) || optional.remove(Arrays.asList(row)),
              "a surplus row");
        }
        int target =
            Math.max(passed, inOrder.size() - owed.size()) + random.nextInt(1 + inOrder.size() / 4);
        if (random.nextInt(6) == 0 && !keys.isEmpty()) {
          KeyRanges wanted = randomRanges(keys.get(0), inOrder, random);
          stream.keepOnly(wanted);
          for (Object[] row : inOrder) {
            if (!isWanted(wanted, row[keys.get(0).column()])) {
              optional.add(Arrays.asList(row), owed.remove(Arrays.asList(row)) ? 1 : 0);
            }
          }
        } else if (random.nextInt(3) == 0 && target < inOrder.size()) {
          Object[] place =
              Arrays.copyOf(placeOf.apply(inOrder.get(target)), random.nextInt(keys.size() + 1));
          stream.skipTo(Key.of(place));
          for (; places.compare(placeOf.apply(inOrder.get(passed)), place) < 0; passed++) {
            List<Object> row = Arrays.asList(inOrder.get(passed));
            optional.add(row, owed.remove(row) ? 1 : 0);
          }
        }
      }
    }
    assertTrue(owed.isEmpty(), "lost: " + owed.stream().limit(5).toList());
  }

  /** Ranges and single values, from the keys of some rows that are in order. */
  public static KeyRanges randomRanges(SortKey key, List<Object[]> inOrder, Random random) {
    KeyRanges.Builder ranges = new KeyRanges.Builder(key);
    Vector ends = Vector.allocate(ColumnDataType.fromDataTypeSV(key.storedType()), 2);
    int gap = 1 + random.nextInt(1 + inOrder.size() / 2);
    int length = random.nextBoolean() ? 1 : gap;
    for (int row = random.nextInt(gap); row < inOrder.size(); row += 1 + random.nextInt(gap)) {
      ends.set(0, inOrder.get(row)[key.column()]);
      ends.set(
          1, inOrder.get(Math.min(inOrder.size() - 1, row + random.nextInt(length)))[key.column()]);
      ranges.add(ends, 0, ends, 1);
    }
    return ranges.build(random.nextBoolean());
  }

  /** Single INT values, in ascending order. */
  public static KeyRanges points(int... keys) {
    KeyRanges.Builder ranges = new KeyRanges.Builder(FIRST_INT);
    Vector values = ofInts(IntStream.of(keys).mapToObj(key -> row(key)).toList()).column(0);
    IntStream.range(0, keys.length).forEach(i -> ranges.add(values, i, values, i));
    return ranges.build(false);
  }

  public static boolean isWanted(KeyRanges wanted, Object value) {
    Comparator<Object> order = comparator(wanted.key());
    Batch ranges = wanted.toBatch();
    for (int i = 0; i < ranges.size() && order.compare(ranges.column(0).get(i), value) <= 0; i++) {
      if (order.compare(value, ranges.column(1).get(i)) <= 0
          || (wanted.isEndless() && i == ranges.size() - 1)) {
        return true;
      }
    }
    return wanted.isAll();
  }

  /**
   * Compares values of the first keys of an order. Fewer values stand before more that tie with
   * them.
   */
  static Comparator<Object[]> placeComparator(List<SortKey> keys) {
    List<Comparator<Object>> byKey = keys.stream().map(Rows::comparator).toList();
    return (a, b) -> {
      for (int i = 0; i < Math.min(a.length, b.length); i++) {
        int result = byKey.get(i).compare(a[i], b[i]);
        if (result != 0) {
          return result;
        }
      }
      return a.length - b.length;
    };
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

  public static boolean tie(Object[] a, Object[] b, List<SortKey> keys) {
    return comparator(keys).compare(a, b) == 0;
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
      order = order.thenComparing(row -> row[key.column()], comparator(key));
    }
    return order;
  }

  private static Comparator<Object> comparator(SortKey key) {
    Comparator<Object> ascending = Rows::compareValues;
    Comparator<Object> values = key.ascending() ? ascending : ascending.reversed();
    return key.nullsLast() ? Comparator.nullsLast(values) : Comparator.nullsFirst(values);
  }
}

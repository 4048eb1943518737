package io.pinotsorted.cli.soak;

import io.pinotsorted.cli.testing.TestTable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.BytesUtils;

/**
 * Two small tables, {@code a} and {@code b}, dense with ties and nulls. Both have a unique {@code
 * id}, keys {@code k} and {@code j}, a time {@code t}, a time with no ties {@code u}, a number
 * {@code v} and a text {@code s}. The types of {@code k} and {@code t} vary.
 */
record RandomTables(TestTable a, TestTable b) {
  static final List<String> COLUMNS = List.of("id", "k", "j", "t", "u", "v", "s");

  private static final List<String> KEY_TYPES =
      List.of(
          "INT INT",
          "LONG LONG",
          "INT LONG",
          "LONG INT",
          "FLOAT DOUBLE",
          "DOUBLE DOUBLE",
          "INT DOUBLE",
          "STRING STRING",
          "BYTES BYTES",
          "BIG_DECIMAL BIG_DECIMAL",
          "TIMESTAMP TIMESTAMP",
          "BOOLEAN BOOLEAN");
  private static final List<String> TIME_TYPES =
      List.of(
          "INT INT",
          "LONG LONG",
          "INT LONG",
          "LONG LONG",
          "DOUBLE DOUBLE",
          "FLOAT FLOAT",
          "DOUBLE FLOAT",
          "TIMESTAMP TIMESTAMP");
  private static final List<String> TEXTS =
      List.of(
          "a",
          "ab",
          "B",
          "it's",
          "x,\"y\"",
          "\u00e9",
          "\uD83D\uDE00",
          "\uFF5E",
          "prefix__1",
          "prefix__2");
  private static final List<Long> EXTREME_LONGS =
      List.of(
          Long.MIN_VALUE,
          Long.MIN_VALUE + 1,
          1L << 53,
          (1L << 53) + 1,
          Long.MAX_VALUE - 1,
          Long.MAX_VALUE);

  static RandomTables of(Random random) {
    String[] keys = pick(random, KEY_TYPES).split(" ");
    String[] times = pick(random, TIME_TYPES).split(" ");
    return new RandomTables(
        table(random, "a", keys[0], times[0]), table(random, "b", keys[1], times[1]));
  }

  static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  DataType typeOf(String column) {
    return a.schema().getFieldSpecFor(column).getDataType();
  }

  private static TestTable table(Random random, String name, String keyType, String timeType) {
    TestTable table =
        new TestTable(
            name,
            "id INT, k %s, j INT, t %s, u LONG, v INT, s STRING".formatted(keyType, timeType));
    table
        .config()
        .setNoDictionaryColumns(COLUMNS.stream().filter(c -> random.nextInt(5) == 0).toList());
    double nulls = pick(random, List.of(0.0, 0.1, 0.3));
    int keys = pick(random, List.of(1, 4, 10));
    List<Integer> sortedOn =
        pick(random, List.of(List.of(1), List.of(3), List.of(1, 3), List.of(4), List.of(0)));
    List<Long> uniqueTimes = new ArrayList<>(LongStream.range(0, 100).boxed().toList());
    Collections.shuffle(uniqueTimes, random);
    int id = 0;
    for (int segments = 1 + random.nextInt(4); segments > 0; segments--) {
      List<Object[]> rows = new ArrayList<>();
      int start = random.nextInt(15);
      for (int size = 1 + random.nextInt(20); size > 0; size--, id++) {
        Object[] row = {
          id,
          value(random, DataType.valueOf(keyType), random.nextInt(keys)),
          random.nextInt(3),
          value(random, DataType.valueOf(timeType), start + random.nextInt(15)),
          uniqueTimes.get(id),
          random.nextInt(9) - 3,
          pick(random, TEXTS)
        };
        for (int column = 1; column < row.length; column++) {
          row[column] = random.nextDouble() < nulls ? null : row[column];
        }
        rows.add(row);
      }
      if (random.nextInt(6) > 0) {
        rows.sort(storedOrder(sortedOn));
      }
      table.segment(rows);
    }
    return table;
  }

  /** Fractions are quarters, so that no sum rounds, here or in the oracle. */
  private static Object value(Random random, DataType type, int rank) {
    boolean extreme = random.nextInt(12) == 0;
    return switch (type) {
      case INT -> extreme ? pick(random, List.of(Integer.MIN_VALUE, Integer.MAX_VALUE)) : rank - 2;
      case LONG -> extreme ? pick(random, EXTREME_LONGS) : rank - 2L;
      case FLOAT -> (rank - 2) / 4f;
      case DOUBLE -> (rank - 2) / 4d;
      case BIG_DECIMAL -> BigDecimal.valueOf((rank - 2) * 25L, 2).stripTrailingZeros();
      case TIMESTAMP -> 1_700_000_000_000L + rank * 1000L;
      case BOOLEAN -> rank % 2 == 0;
      case BYTES -> BytesUtils.toHexString(new byte[] {(byte) (rank * 28), 1});
      default -> TEXTS.get(rank);
    };
  }

  @SuppressWarnings("unchecked")
  private static Comparator<Object[]> storedOrder(List<Integer> columns) {
    Comparator<Object> values =
        Comparator.nullsFirst((x, y) -> ((Comparable<Object>) x).compareTo(y));
    return columns.stream()
        .map(column -> Comparator.<Object[], Object>comparing(row -> row[column], values))
        .reduce(Comparator::thenComparing)
        .orElseThrow();
  }
}

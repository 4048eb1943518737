package io.pinotsorted.cli.soak;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static io.pinotsorted.testkit.Seeds.pick;

import io.pinotsorted.testkit.random.EdgeValues;
import io.pinotsorted.testkit.random.RandomSegments;
import io.pinotsorted.testkit.random.RandomValues;
import io.pinotsorted.testkit.random.ValueRange;
import io.pinotsorted.testkit.table.TestTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Two small tables, {@code a} and {@code b}, dense with ties and nulls. Both have a unique {@code
 * id}, keys {@code k} and {@code j}, a time {@code t}, a time with no ties {@code u}, a number
 * {@code v} and a text {@code s}. The types of {@code k} and {@code t} vary.
 */
record TablePair(TestTable a, TestTable b) {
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

  static TablePair of(Random random) {
    String[] keys = pick(random, KEY_TYPES).split(" ");
    String[] times = pick(random, TIME_TYPES).split(" ");
    return new TablePair(
        table(random, "a", keys[0], times[0]), table(random, "b", keys[1], times[1]));
  }

  DataType typeOf(String column) {
    return a.schema().getFieldSpecFor(column).getDataType();
  }

  private static TestTable table(Random random, String name, String keyType, String timeType) {
    String columns = "id INT, k %s, j INT, t %s, u LONG, v INT, s STRING";
    TestTable table = new TestTable(name, columns.formatted(keyType, timeType));
    table
        .config()
        .setNoDictionaryColumns(COLUMNS.stream().filter(c -> random.nextInt(5) == 0).toList());
    double nulls = oneOf(random, 0.0, 0.1, 0.3);
    int keys = oneOf(random, 1, 4, 10);
    List<Long> times = new ArrayList<>(LongStream.range(0, 100).boxed().toList());
    Collections.shuffle(times, random);
    RandomValues uniqueTimes = RandomValues.inTurn(times.stream());
    RandomValues ids = RandomValues.inTurn(IntStream.iterate(0, id -> id + 1));
    RandomSegments segments =
        new RandomSegments(random, table)
            .sortedOn(
                pick(
                    random, List.of(List.of(1), List.of(3), List.of(1, 3), List.of(4), List.of(0))))
            .unsorted(1 / 6d);
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      segments.add(
          1 + random.nextInt(20),
          List.of(
              ids,
              values(keyType, -2, keys).withNulls(nulls),
              ValueRange.of(DataType.INT, 0, 3).withNulls(nulls),
              values(timeType, random.nextInt(15) - 2, 15).withNulls(nulls),
              uniqueTimes.withNulls(nulls),
              ValueRange.of(DataType.INT, -3, 9).withNulls(nulls),
              RandomValues.among(EdgeValues.TEXTS).withNulls(nulls)));
    }
    return table;
  }

  /** Of the numbers only whole ones have edges, since the oracle does not round its sums. */
  private static RandomValues values(String type, int from, int count) {
    ValueRange range = ValueRange.of(DataType.valueOf(type), from, count);
    return switch (range.type()) {
      case INT, LONG -> range.withEdges(1 / 12d);
      case BIG_DECIMAL, BYTES -> range.withStep(25);
      case TIMESTAMP -> range.withStep(1000);
      case STRING -> RandomValues.among(EdgeValues.TEXTS.subList(0, count));
      default -> range;
    };
  }
}

package io.pinotsorted.orderby.testing;

import static io.pinotsorted.testkit.Seeds.oneOf;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.testkit.table.Column;
import io.pinotsorted.testkit.table.Column.Storage;
import io.pinotsorted.testkit.table.TestTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Tables as a stream leaves them, named {@code t}: cut by {@code ts}, and sealed in the order of
 * {@code device} or of the time. {@code id} differs in every row.
 */
public final class Feed {
  private static final int DEVICES = 12;

  private Feed() {}

  /** A row a millisecond from each device in turn, so every segment has all of them. */
  public static TestTable steady(int sealed, int rowsEach, boolean byDevice, Storage ofTime) {
    TestTable table = table(DataType.INT, Storage.DICTIONARY, ofTime);
    for (int segment = 0; segment < sealed; segment++) {
      List<Object[]> rows = steadyRows((long) segment * rowsEach, rowsEach);
      if (byDevice) {
        rows.sort(Comparator.comparing(row -> (Integer) row[0]));
      }
      table.sealed(rows);
    }
    return table;
  }

  public static List<Object[]> steadyRows(long first, int count) {
    return LongStream.range(first, first + count)
        .mapToObj(n -> new Object[] {(int) (n % DEVICES), n, (int) (n * 7919 % 100), n})
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /**
   * With devices that go quiet, times that tie or come late, nulls, rows that upserts hide, and a
   * consuming segment, each by chance.
   */
  public static TestTable random(Random random, int mostRowsEach) {
    DataType keyType = oneOf(random, DataType.INT, DataType.STRING);
    TestTable table =
        table(
            keyType,
            oneOf(random, Storage.DICTIONARY, Storage.DICTIONARY, Storage.INVERTED),
            oneOf(random, Storage.values()));
    int segments = 4 + random.nextInt(5);
    int step = oneOf(random, 1, 1, 7, 60_000);
    int ties = oneOf(random, 1, 1, 50);
    int lateness = oneOf(random, 0, 0, 20, mostRowsEach / 2);
    double[] nulls =
        DoubleStream.generate(() -> oneOf(random, 0d, 0d, 0.01, 0.5)).limit(3).toArray();
    boolean byDevice = random.nextInt(4) > 0;
    boolean hides = random.nextInt(3) == 0;
    long id = 0;
    for (int segment = 0; segment < segments; segment++) {
      List<Object[]> rows = new ArrayList<>();
      int devices = DEVICES - random.nextInt(1 + segment);
      for (int left = mostRowsEach - random.nextInt(mostRowsEach / 4); left > 0; left--, id++) {
        int device = random.nextInt(devices);
        Object[] row = {
          keyType == DataType.INT ? (Object) device : "device " + device,
          (id - random.nextInt(1 + lateness)) / ties * step - 1000,
          random.nextInt(100),
          id
        };
        for (int column = 0; column < nulls.length; column++) {
          row[column] =
              segment % 3 != 1 && random.nextDouble() < nulls[column] ? null : row[column];
        }
        rows.add(row);
      }
      if (segment == segments - 1 && random.nextBoolean()) {
        table.consuming(rows);
      } else {
        table.sealed(sorted(rows, table.columns(), byDevice ? 0 : 1));
      }
      if (hides) {
        table.keeping(
            IntStream.range(0, rows.size()).filter(doc -> random.nextInt(3) > 0).toArray());
      }
    }
    return table;
  }

  /** A {@code WHERE} that H2 reads too, or none. */
  public static String where(Random random) {
    return oneOf(
        random,
        "",
        "",
        " WHERE v < 90",
        " WHERE v = 7 AND MOD(id, 11) = 0",
        " WHERE v IN (3, 4) OR id < 50",
        " WHERE NOT (v > 5 AND id > 100)",
        " WHERE v IS NULL OR ts > 4000",
        " WHERE ts BETWEEN 500 AND 9000",
        " WHERE v > 1000");
  }

  private static TestTable table(DataType keyType, Storage ofKey, Storage ofTime) {
    return new TestTable(
        Column.of("device", keyType, ofKey),
        Column.of("ts", DataType.LONG, ofTime),
        Column.of("v", DataType.INT),
        Column.of("id", DataType.LONG));
  }

  private static List<Object[]> sorted(List<Object[]> rows, List<Column> columns, int by) {
    Column column = columns.get(by);
    SortKey key = new SortKey(by, column.type(), true, true);
    rows.sort((a, b) -> key.compare(column.stored(a[by]), column.stored(b[by])));
    return rows;
  }
}

package io.pinotsorted.multistage;

import static io.pinotsorted.testkit.table.TestTable.row;

import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.random.RandomSegments;
import io.pinotsorted.testkit.random.RandomValues;
import io.pinotsorted.testkit.random.ValueRange;
import io.pinotsorted.testkit.table.TestTable;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * The seeded tables that the tests share, in the engine and in the oracle. Apart from {@code id},
 * every column has duplicates and nulls.
 *
 * <pre>
 * l, r      sorted by k             lt, rt    sorted by t
 * hybrid    offline and realtime    lr        a logical table over l and r
 * pl, pr    partitioned by k        big       even k on one server, odd on the other
 * </pre>
 */
final class TestData {
  static final int BIG_ROWS = Integer.getInteger("big.rows", 200_000);
  private static final String FIELDS =
      "k INT, t LONG, v INT, id INT, s STRING, d DOUBLE, f FLOAT, m BIG_DECIMAL, y BYTES,"
          + " ts TIMESTAMP";
  private static final int T = 1;
  private static final int SEGMENT_ROWS = 40;
  private static final int KEYS = 40;
  private static final double NULL_SHARE = 1 / 12d;

  private final Random random = new Random(20_260_101);
  private final TestCatalog catalog;
  private final Oracle oracle;
  private final RandomValues ids = RandomValues.inTurn(IntStream.iterate(0, id -> id + 1));

  private TestData(TestCatalog catalog, Oracle oracle) {
    this.catalog = catalog;
    this.oracle = oracle;
  }

  static void load(TestCatalog catalog, Oracle oracle) throws Exception {
    TestData data = new TestData(catalog, oracle);
    data.loadRandomTables();
    data.loadSpecialTables();
  }

  static TestTable table(String nameWithType, String columns, String sortedColumn) {
    TestTable table = new TestTable(nameWithType, columns).withNullsByColumn();
    table.config().setSortedColumn(sortedColumn);
    return table;
  }

  private void loadRandomTables() throws Exception {
    TestTable l = add(randomTable("l_OFFLINE", "k", 3));
    TestTable r = add(randomTable("r_OFFLINE", "k", 3));
    add(randomTable("lt_OFFLINE", "t", 2));
    add(randomTable("rt_OFFLINE", "t", 3));
    add(partitioned("pl_OFFLINE"));
    add(partitioned("pr_OFFLINE"));
    catalog.addLogical("lr", List.of(l, r));
    oracle.execute("CREATE TABLE lr AS SELECT * FROM l UNION ALL SELECT * FROM r");

    // One server has both halves, and the other only the offline one.
    TestTable offline = randomTable("hybrid_OFFLINE", "k", 2);
    TestTable realtime = randomTable("hybrid_REALTIME", "k", 1);
    catalog.add(offline);
    catalog.add(realtime);
    Predicate<Object[]> early = row -> (Long) row[T] <= TestCatalog.TIME_BOUNDARY;
    oracle.load(
        "hybrid",
        offline.fields(),
        Stream.concat(
                offline.rows().stream().filter(row -> row[T] != null).filter(early),
                realtime.rows().stream().filter(row -> row[T] != null).filter(early.negate()))
            .toList());
  }

  private void loadSpecialTables() throws Exception {
    catalog.add(
        table("big_OFFLINE", "k INT, v INT", "k")
            .sealed(BIG_ROWS / 2, i -> row(2 * i, i % 10))
            .sealed(BIG_ROWS / 2, i -> row(2 * i + 1, i % 10)));
    catalog.add(
        table("tagged_OFFLINE", "k INT, tags INT[]", "k")
            .sealed(row(1, row(7, 8)), row(3, row(9)))
            .sealed(row(2, row(5, 6))));
    Object[] ends = {
      Long.MIN_VALUE + 1, -1L, 1L << 53, (1L << 53) + 1, Long.MAX_VALUE - 1, Long.MAX_VALUE
    };
    add(
        table("digits_OFFLINE", "k INT, x LONG, m BIG_DECIMAL", "k")
            .with(
                "1,9007199254740993,0.1 2,-9007199254740993,12345678901234567890.1 / 1,2,0.2 2,null,0.01 3,null,null"));
    add(table("ends_OFFLINE", "t LONG", "t").sealed(TestTable.values(ends)));
  }

  private TestTable add(TestTable table) throws Exception {
    catalog.add(table);
    oracle.load(table);
    return table;
  }

  private TestTable randomTable(String name, String sortedColumn, int numSegments) {
    TestTable table = table(name, FIELDS, sortedColumn);
    RandomSegments segments =
        new RandomSegments(random, table).sortedOn(List.of(sortedColumn.equals("t") ? T : 0));
    for (int i = 0; i < numSegments; i++) {
      segments.add(SEGMENT_ROWS, values(nullable(DataType.INT, 0, KEYS, 1)));
    }
    return table;
  }

  /** The first segment has the even keys and the nulls, and the second the odd keys. */
  private TestTable partitioned(String name) {
    TestTable table = table(name, FIELDS, "k");
    RandomSegments segments = new RandomSegments(random, table).sortedOn(List.of(0));
    RandomValues even = ValueRange.of(DataType.INT, 0, KEYS / 2).withStep(2);
    segments.add(SEGMENT_ROWS / 2, values(even.withNulls(2 * NULL_SHARE)));
    segments.add(SEGMENT_ROWS / 2, values(source -> (Integer) even.next(source) + 1));
    return table;
  }

  private List<RandomValues> values(RandomValues keys) {
    return List.of(
        keys,
        nullable(DataType.LONG, 0, 100, 1),
        nullable(DataType.INT, 0, 10, 1),
        ids,
        // Digits, so that the text can equal a cast key.
        nullable(DataType.INT, 0, 30, 1),
        nullable(DataType.DOUBLE, -200, 400, 1),
        nullable(DataType.FLOAT, 0, 200, 2),
        nullable(DataType.BIG_DECIMAL, 0, 50, 50),
        nullable(DataType.BYTES, 0, 32, 8),
        nullable(DataType.TIMESTAMP, 0, 200, 500));
  }

  private static RandomValues nullable(DataType type, int from, int count, int step) {
    return ValueRange.of(type, from, count).withStep(step).withNulls(NULL_SHARE);
  }
}

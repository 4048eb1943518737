package io.pinotsorted.multistage;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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
  private static final int K = 0;
  private static final int T = 1;

  private final Random random = new Random(20_260_101);
  private final TestCatalog catalog;
  private final Oracle oracle;
  private int nextId;

  private TestData(TestCatalog catalog, Oracle oracle) {
    this.catalog = catalog;
    this.oracle = oracle;
  }

  static void load(TestCatalog catalog, Oracle oracle) throws Exception {
    TestData data = new TestData(catalog, oracle);
    data.loadRandomTables();
    data.loadSpecialTables();
  }

  private void loadRandomTables() throws Exception {
    TestTable l = add(TestTable.offline("l", FIELDS, "k", segments(3, K)));
    TestTable r = add(TestTable.offline("r", FIELDS, "k", segments(3, K)));
    add(TestTable.offline("lt", FIELDS, "t", segments(2, T)));
    add(TestTable.offline("rt", FIELDS, "t", segments(3, T)));
    add(TestTable.offline("pl", FIELDS, "k", partitions()));
    add(TestTable.offline("pr", FIELDS, "k", partitions()));
    catalog.addLogical("lr", List.of(l, r));
    oracle.add("lr", l.fields(), Stream.concat(l.rows().stream(), r.rows().stream()).toList());

    // One server has both halves, and the other only the offline one.
    TestTable offline = TestTable.offline("hybrid", FIELDS, "k", segments(2, K));
    TestTable realtime = offline.asRealtime(segments(1, K));
    catalog.add(offline);
    catalog.add(realtime);
    Predicate<Object[]> early = row -> (Long) row[T] <= TestCatalog.TIME_BOUNDARY;
    oracle.add(
        "hybrid",
        offline.fields(),
        Stream.concat(
                offline.rows().stream().filter(row -> row[T] != null).filter(early),
                realtime.rows().stream().filter(row -> row[T] != null).filter(early.negate()))
            .toList());
  }

  private void loadSpecialTables() throws Exception {
    catalog.add(
        TestTable.offline(
            "big",
            "k INT, v INT",
            "k",
            Stream.of(0, 1)
                .map(
                    parity ->
                        IntStream.range(0, BIG_ROWS / 2)
                            .mapToObj(i -> new Object[] {2 * i + parity, i % 10})
                            .toList())
                .toList()));
    catalog.add(
        TestTable.offline(
            "tagged",
            "k INT, tags INT[]",
            "k",
            List.of(
                List.of(new Object[] {1, new Object[] {7, 8}}, new Object[] {3, new Object[] {9}}),
                List.<Object[]>of(new Object[] {2, new Object[] {5, 6}}))));
    List<Object[]> ends =
        Stream.of(
                Long.MIN_VALUE + 1,
                -1L,
                1L << 53,
                (1L << 53) + 1,
                Long.MAX_VALUE - 1,
                Long.MAX_VALUE)
            .map(value -> new Object[] {value})
            .toList();
    add(TestTable.offline("ends", "t LONG", "t", List.of(ends)));
  }

  private TestTable add(TestTable table) throws Exception {
    catalog.add(table);
    oracle.add(table.name(), table.fields(), table.rows());
    return table;
  }

  private List<List<Object[]>> segments(int count, int sortedColumn) {
    return Stream.generate(() -> rows(sortedColumn)).limit(count).toList();
  }

  private List<List<Object[]>> partitions() {
    return Stream.of(0, 1)
        .map(
            parity ->
                rows(K).stream()
                    .filter(row -> (row[K] == null ? 0 : (Integer) row[K] % 2) == parity)
                    .toList())
        .toList();
  }

  private List<Object[]> rows(int sortedColumn) {
    List<Object[]> rows = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      rows.add(
          new Object[] {
            orNull(random.nextInt(40)),
            orNull((long) random.nextInt(100)),
            orNull(random.nextInt(10)),
            nextId++,
            orNull("" + random.nextInt(30)),
            orNull(random.nextInt(400) / 4.0 - 50),
            orNull(random.nextInt(200) / 2f),
            orNull(BigDecimal.valueOf(10L * random.nextInt(50) + 5, 1)),
            orNull(new byte[] {(byte) (random.nextInt(32) * 8)}),
            orNull(1_700_000_000_000L + 500L * random.nextInt(200))
          });
    }
    rows.sort(
        Comparator.comparingLong(
            row -> row[sortedColumn] instanceof Number n ? n.longValue() : Long.MIN_VALUE));
    return rows;
  }

  private Object orNull(Object value) {
    return random.nextInt(12) == 0 ? null : value;
  }
}

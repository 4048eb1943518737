package io.pinotsorted.orderby;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.table.Column;
import io.pinotsorted.testkit.table.Column.Storage;
import io.pinotsorted.testkit.table.TestTable;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * A selection keeps to its query's budget: it cuts blocks by bytes, and spills the keys that it
 * sorts.
 */
public class MemoryBudgetTest {
  private static final String ON = "SET sortedSelectionMergeMode = 'ON'; ";
  private static final String SMALL = ON + "SET sortedMemoryBytes = '256K'; ";
  private static final String EVERY_ROW = " LIMIT " + Integer.MAX_VALUE;
  private static final int ROWS = 70_000;

  private final TestServer server = new TestServer();
  private final TestTable unsorted =
      new TestTable(
          Column.of("same", DataType.INT),
          Column.of("k", DataType.LONG, Storage.RAW),
          Column.of("s", DataType.STRING),
          Column.of("id", DataType.INT));

  @BeforeClass
  public void writeTable() {
    Random random = new Random(1);
    for (int first : new int[] {0, ROWS}) {
      unsorted.sealed(
          ROWS,
          i ->
              Rows.row(
                  1,
                  random.nextInt(50) == 0 ? null : (long) random.nextInt(3000),
                  "s" + random.nextInt(9),
                  first + i));
    }
  }

  @AfterClass
  public void deleteTable() {
    unsorted.close();
  }

  @DataProvider
  public Object[][] orders() {
    SortKey first = new SortKey(0, DataType.LONG, true, true);
    return new Object[][] {
      {"k, s, id", "k", List.of(first)},
      {
        "s, k, id",
        "s DESC, k NULLS FIRST",
        List.of(
            new SortKey(0, DataType.STRING, false, false),
            new SortKey(1, DataType.LONG, true, false))
      },
      // One long run of ties on the sorted column.
      {"same, k, id", "same, k", List.of(new SortKey(1, DataType.LONG, true, true))}
    };
  }

  @Test(dataProvider = "orders")
  public void keysPastTheBudgetSpill(String columns, String orderBy, List<SortKey> order) {
    long spilled = SortedMeter.SORTED_BYTES_SPILLED.count();
    List<Object[]> rows =
        run(SMALL + "SELECT " + columns + " FROM t ORDER BY " + orderBy + EVERY_ROW).rows();
    Rows.assertInOrder(rows, order);
    List<String> names = List.of("same", "k", "s", "id");
    Rows.assertSameRows(
        rows,
        unsorted.rows().stream()
            .map(
                row ->
                    Stream.of(columns.split(", ")).map(name -> row[names.indexOf(name)]).toArray())
            .toList());
    assertTrue(SortedMeter.SORTED_BYTES_SPILLED.count() > spilled);
    assertEquals(Resources.shared(new PinotConfiguration()).memoryInUse(), 0);
  }

  @Test
  public void withSpillOffOrItsBudgetSpentTheQueryFailsByNameAndTheNextRuns() {
    String sql = "SELECT k FROM t ORDER BY k" + EVERY_ROW;
    assertTrue(
        run(SMALL + "SET sortedSpill = false; " + sql)
            .errors()
            .toString()
            .contains("SORTED_MEMORY_LIMIT"));
    assertTrue(
        run(SMALL + "SET sortedSpillBytes = '100K'; " + sql)
            .errors()
            .toString()
            .contains("SORTED_SPILL_LIMIT"));
    assertEquals(Resources.shared(new PinotConfiguration()).runningQueries(), 0);
    assertEquals(run(SMALL + sql).rows().size(), 2 * ROWS);
  }

  @DataProvider
  public Object[][] wideQueries() {
    return new Object[][] {
      {"id, s FROM t ORDER BY id"},
      {"id, UPPER(s) FROM t ORDER BY id DESC"},
      {"s, id FROM t ORDER BY s"},
      {"d, id FROM t ORDER BY d DESC"},
      {"id, d FROM t ORDER BY id"}
    };
  }

  @Test(dataProvider = "wideQueries")
  public void blocksOfWideRowsAreCutByBytes(String query) {
    try (TestTable wide =
        new TestTable(
            Column.of("id", DataType.INT),
            Column.of("s", DataType.STRING, Storage.RAW),
            Column.of("d", DataType.STRING))) {
      for (int segment = 0; segment < 2; segment++) {
        int parity = segment;
        // The first rows are narrow, so that they tell nothing of the rest.
        wide.sealed(
            700,
            i -> {
              String text = (i * 7919 % 1000) + (i < 400 ? "" : "X".repeat(500));
              return Rows.row(2 * i + parity, text, text);
            });
      }
      Answer answer = server.stream(wide, SMALL + "SELECT " + query + EVERY_ROW);
      assertEquals(
          answer.rows().stream().map(row -> row[query.startsWith("id") ? 0 : 1]).distinct().count(),
          1400);
      int from = 0;
      for (int size : answer.blockSizes()) {
        long chars =
            answer.rows().subList(from, from + size).stream()
                .flatMap(Stream::of)
                .mapToLong(value -> value.toString().length())
                .sum();
        assertTrue(chars <= 128 << 10, chars + " characters in a block");
        from += size;
      }
    }
  }

  private Answer run(String sql) {
    return server.stream(unsorted, TestServer.NULLS + sql);
  }

  /** Each segment gives a row at a time, so short batches are read ahead if the budget allows. */
  @Test
  public void manyOpenSegmentsGiveTheSameRowsAtAnyBudget() {
    int segments = 12;
    Column text = Column.of("s", DataType.STRING, Storage.RAW);
    text.field().setMaxLength(10_000);
    try (TestTable table =
        new TestTable(Column.of("k", DataType.INT), text, Column.of("n", DataType.LONG))) {
      for (int segment = 0; segment < segments; segment++) {
        int first = segment;
        int repeats = segment == 0 ? 1000 : 1;
        table.sealed(
            100,
            i ->
                Rows.row(
                    first + segments * i,
                    ("s" + first + i).repeat(repeats),
                    i % 7 == 0 ? null : (long) i % 5));
      }
      for (String memory : List.of("0", "100K", "64M")) {
        for (boolean up : List.of(true, false)) {
          String sql =
              "SET sortedMemoryBytes = '%s'; SELECT k, s, n FROM t ORDER BY k %s"
                  .formatted(memory, up ? "ASC" : "DESC");
          Answer answer =
              server.stream(
                  table, ON + TestServer.NULLS + TestServer.blockSize(20) + sql + EVERY_ROW);
          assertEquals(
              answer.text(),
              Answer.text(
                  Rows.sorted(table.rows(), List.of(new SortKey(0, DataType.INT, up, true)))));
          assertEquals(Resources.shared(new PinotConfiguration()).memoryInUse(), 0);
        }
      }
    }
  }
}

package io.pinotsorted.orderby.soak;

import static io.pinotsorted.orderby.soak.RandomValues.pick;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.orderby.soak.RandomTable.Size;
import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.orderby.testing.TestTable;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.pinot.spi.utils.ByteArray;
import org.testng.annotations.Test;

/**
 * Random selections over random tables, against H2 and against Pinot's own plan. The properties
 * {@code soak.seed} and {@code soak.selections} replay it and make it longer.
 */
public class RandomSelectionTest {
  private static final long FIRST_SEED = Long.getLong("soak.seed", 1);
  private static final int SELECTIONS = Integer.getInteger("soak.selections", 4_000);
  private static final int SELECTIONS_PER_TABLE = 100;
  private static final int LARGE_TABLE_EVERY = 30;
  private static final int READ_AHEAD_TABLE_EVERY = 150;
  private static final List<Integer> BLOCK_SIZES =
      List.of(1, 2, 7, 255, 257, 10_000, 10_000, 20_000);
  private static final List<Integer> LARGE_BLOCKS = List.of(10_000, 10_001, 50_000, 100_000);

  private final TestServer server = new TestServer();

  @Test
  public void mergeAgreesWithH2AndWithPinot() throws SQLException {
    long seed = FIRST_SEED;
    long rowsChecked = 0;
    int done = 0;
    List<AssertionError> differences = new ArrayList<>();
    for (; done < SELECTIONS && differences.size() < 10; done += SELECTIONS_PER_TABLE) {
      try {
        rowsChecked += checkTable(seed++);
      } catch (AssertionError difference) {
        difference.printStackTrace();
        differences.add(difference);
      }
    }
    assertTrue(differences.isEmpty(), differences.toString());
    assertTrue(rowsChecked > done, "The selections are too often empty to show anything");
    System.out.printf("%d selections, %d rows, no difference%n", done, rowsChecked);
  }

  private long checkTable(long seed) throws SQLException {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    Size size =
        seed % READ_AHEAD_TABLE_EVERY == 2
            ? Size.READ_AHEAD
            : seed % LARGE_TABLE_EVERY == 1 ? Size.LARGE : Size.SMALL;
    RandomTable table = new RandomTable(random, size);
    long rowsChecked = 0;
    try (TestTable segments = table.table();
        H2Oracle oracle = new H2Oracle(table)) {
      for (int i = 0; i < SELECTIONS_PER_TABLE; i++) {
        RandomSelection selection = new RandomSelection(random, table);
        int blockSize = pick(random, size == Size.READ_AHEAD ? LARGE_BLOCKS : BLOCK_SIZES);
        String options =
            TestServer.ON
                + TestServer.blockSize(blockSize)
                + "SET maxExecutionThreads = %d; ".formatted(1 + random.nextInt(3));
        try {
          Answer merged = merge(segments, options + selection.pinot(), blockSize, random);
          List<List<Object>> expected =
              oracle.answer(selection).stream().map(RandomSelectionTest::comparable).toList();
          assertFirstRows(merged.rows(), expected, selection);
          assertSameAsPinot(segments, selection, merged, expected);
          rowsChecked += merged.rows().size();
        } catch (AssertionError | RuntimeException e) {
          throw new AssertionError(
              "-Dsoak.seed=%d: %s%s over %s: %s"
                  .formatted(seed, options, selection.pinot(), segments.columns(), e),
              e);
        }
      }
    }
    return rowsChecked;
  }

  private Answer merge(TestTable table, String sql, int blockSize, Random random) {
    if (random.nextInt(8) == 0) {
      return server.request(table, TestServer.SINGLE_STAGE + sql).collect();
    }
    Answer answer = server.stream(table, sql);
    assertTrue(answer.blockSizes().stream().allMatch(size -> size <= blockSize), "block size");
    return answer;
  }

  private void assertSameAsPinot(
      TestTable table, RandomSelection selection, Answer merged, List<List<Object>> expected) {
    // Pinot's own combine is wrong once a leading key is null, even in a row that is not selected.
    if (selection.nullHandling() && hasNulls(table)) {
      return;
    }
    Answer stock = server.request(table, selection.pinot()).collect();
    try {
      assertFirstRows(stock.rows(), expected, selection);
    } catch (AssertionError e) {
      throw new AssertionError("under Pinot's own plan, " + e.getMessage(), e);
    }
    assertEquals(merged.schema(), stock.schema());
  }

  private static boolean hasNulls(TestTable table) {
    return table.segments().stream()
        .map(segment -> segment.getIndexSegment())
        .anyMatch(
            segment ->
                table.columns().stream()
                    .anyMatch(c -> segment.getDataSource(c.name()).getNullValueVector() != null));
  }

  /** The keys match place by place, and no row is there more often than in the whole answer. */
  private static void assertFirstRows(
      List<Object[]> actual, List<List<Object>> whole, RandomSelection selection) {
    assertEquals(actual.size(), Math.min(whole.size(), selection.rowsWanted()), "number of rows");
    int numKeys = selection.numKeys();
    Map<List<Object>, Integer> unseen = new HashMap<>();
    whole.forEach(row -> unseen.merge(row, 1, Integer::sum));
    for (int i = 0; i < actual.size(); i++) {
      List<Object> row = comparable(actual.get(i));
      List<Object> keys = whole.get(i).subList(0, numKeys);
      if (!row.subList(0, numKeys).equals(keys) || unseen.merge(row, -1, Integer::sum) < 0) {
        throw new AssertionError("row %d is %s, where the keys are %s".formatted(i, row, keys));
      }
    }
  }

  private static List<Object> comparable(Object[] row) {
    Object[] values = new Object[row.length];
    Arrays.setAll(values, i -> comparable(row[i]));
    return Arrays.asList(values);
  }

  /** The engines agree on a number's value, but not always on its class. */
  private static Object comparable(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.stripTrailingZeros();
    }
    if (value instanceof Number number && number.doubleValue() == (double) number.longValue()) {
      return Math.abs(number.doubleValue()) < 1e15 ? (Object) number.longValue() : value;
    }
    return value instanceof byte[] bytes ? new ByteArray(bytes) : value;
  }
}

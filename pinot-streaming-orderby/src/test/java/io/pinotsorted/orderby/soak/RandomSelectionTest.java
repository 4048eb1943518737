package io.pinotsorted.orderby.soak;

import static io.pinotsorted.testkit.Seeds.pick;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.orderby.soak.SelectionTable.Size;
import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.table.TestTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

/**
 * Random selections over random tables, against H2 and against Pinot's own plan. The properties
 * {@code soak.seed} and {@code soak.selections} replay it and make it longer.
 */
public class RandomSelectionTest {

  private static final int SELECTIONS = Integer.getInteger("soak.selections", 4_000);
  private static final int SELECTIONS_PER_TABLE = 100;
  private static final int LARGE_TABLE_EVERY = 30;
  private static final int READ_AHEAD_TABLE_EVERY = 150;
  private static final List<Integer> BLOCK_SIZES =
      List.of(1, 2, 7, 255, 257, 10_000, 10_000, 20_000);
  private static final List<String> BUDGETS =
      List.of("", "", "", "", "SET sortedMemoryBytes = 0; ", "SET sortedMemoryBytes = '300K'; ");
  private static final List<Integer> LARGE_BLOCKS = List.of(10_000, 10_001, 50_000, 100_000);

  private final TestServer server = new TestServer();

  @Test
  public void mergeAgreesWithH2AndWithPinot() throws SQLException {
    long seed = Seeds.FIRST;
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
    Random random = Seeds.random(seed);
    Size size =
        seed % READ_AHEAD_TABLE_EVERY == 2
            ? Size.READ_AHEAD
            : seed % LARGE_TABLE_EVERY == 1 ? Size.LARGE : Size.SMALL;
    SelectionTable table = new SelectionTable(random, size);
    long rowsChecked = 0;
    try (TestTable segments = table.table();
        Oracle oracle = new Oracle(DataType::getStoredType)) {
      oracle.load("with_nulls", segments.fields(), table.visibleRows());
      oracle.load("with_placeholders", segments.fields(), table.withPlaceholders());
      for (int i = 0; i < SELECTIONS_PER_TABLE; i++) {
        RandomSelection selection = new RandomSelection(random, table, false);
        int blockSize = pick(random, size == Size.READ_AHEAD ? LARGE_BLOCKS : BLOCK_SIZES);
        String options =
            TestServer.ON
                + TestServer.blockSize(blockSize)
                + pick(random, BUDGETS)
                + "SET maxExecutionThreads = %d; ".formatted(1 + random.nextInt(3));
        try {
          Answer merged = merge(segments, options + selection.pinot(), blockSize, random);
          Sql h2 =
              selection.withTies(selection.nullHandling() ? "with_nulls" : "with_placeholders");
          List<List<Object>> expected = oracle.query(h2.h2(), h2.parameters().toArray());
          Answers.assertPage(Answers.of(merged.rows()), expected, selection.page(), "The merge");
          assertSameAsPinot(segments, selection, merged, expected);
          rowsChecked += merged.rows().size();
        } catch (AssertionError | RuntimeException e) {
          String query = options + selection.pinot();
          throw Seeds.failure(seed, "%s over %s: %s".formatted(query, segments.columns(), e), e);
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
    Answers.assertPage(Answers.of(stock.rows()), expected, selection.page(), "Pinot's own plan");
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
}

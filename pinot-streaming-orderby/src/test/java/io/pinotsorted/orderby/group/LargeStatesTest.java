package io.pinotsorted.orderby.group;

import static io.pinotsorted.testkit.table.TestTable.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestBroker;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.table.TestTable;
import java.util.Collections;
import java.util.List;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Groups whose states together are larger than the tests' heap of 2 GB. The key {@code k} is
 * sorted, and {@code u} is not.
 */
public class LargeStatesTest {
  private static final int HOT_ROWS = 40_000;
  private static final int KEYS = 5000;

  private final TestServer server = new TestServer();
  private final TestBroker broker = new TestBroker(1);

  /** Key 0 is hot, and each other has one row. */
  private final TestTable hot =
      new TestTable("t", "k INT, u INT, v INT, s STRING")
          .sealed(
              HOT_ROWS + KEYS - 1,
              i -> {
                int k = Math.max(0, i - HOT_ROWS + 1);
                return row(k, (KEYS - k) % KEYS, i % 7, "s" + i % 7);
              });

  @AfterClass
  public void closeTable() {
    hot.close();
  }

  @DataProvider
  static Object[] keys() {
    return new Object[] {"k", "u"};
  }

  @Test(dataProvider = "keys")
  public void aHotKeySaysNothingOfTheKeysAfterIt(String key) {
    String sql = "SELECT %s, DISTINCTCOUNTHLL(v, 21) FROM t GROUP BY 1 ORDER BY 1 LIMIT 3";
    assertEquals(
        broker.text(
            hot, TestServer.SORTED + "SET sortedSpillBytes = '128M'; " + sql.formatted(key)),
        "0,7 1,1 2,1");
  }

  @Test(dataProvider = "keys")
  public void aSketchIsLargerThanItsBytes(String key) {
    String sql =
        TestServer.SORTED
            + "SELECT %1$s, PERCENTILETDIGEST(%1$s, 50, 4000) FROM t GROUP BY 1 ORDER BY 2 DESC LIMIT 1"
                .formatted(key);
    Answer answer = server.request(hot.schema(), copies(2), sql).collect();
    assertEquals(answer.errors().toString(), "{}");
    assertEquals(answer.blocks().get(0).getNumRows(), KEYS);
    assertEquals(broker.text(hot, "SET serverReturnFinalResult = true; " + sql), "4999,4999.0");
  }

  @Test
  public void openSegmentsDoNotEachHoldAState() {
    String sql =
        "SELECT k, DISTINCTCOUNTHLL(v, 23) FROM t WHERE k > 0 GROUP BY k ORDER BY k LIMIT 1";
    Answer answer = server.request(hot.schema(), copies(250), TestServer.SORTED + sql).collect();
    assertEquals(answer.errors().toString(), "{}");
    assertEquals(answer.rows().size(), 1);
  }

  @Test(dataProvider = "keys")
  public void batchesOfGroupsAreCutByBytes(String key) {
    String sql = "SELECT %s, DISTINCTCOUNTHLL(v, 14) FROM t GROUP BY 1 LIMIT 1000000";
    Answer answer =
        server
            .request(hot, TestServer.SORTED + sql.formatted(key))
            .askingForGroups(new SortKey(0, DataType.INT, true, true))
            .stream();
    assertEquals(answer.rows().size(), KEYS);
    answer
        .blocks()
        .forEach(block -> assertTrue(block.getNumRows() <= 200, "" + block.getNumRows()));
  }

  @DataProvider
  static Object[] callsThatCannotFit() {
    return new Object[] {
      "DISTINCTCOUNTHLL(v, 30)",
      "DISTINCTCOUNTRAWHLLPLUS(v, 30, 32)",
      "PERCENTILETDIGEST(v, 50, 100000000)",
      "PERCENTILESMARTTDIGEST(v, 50, 'threshold=1;compression=100000000')",
      "IDSET(s, 'expectedInsertions=2000000000;fpp=0.000001')"
    };
  }

  @Test(dataProvider = "callsThatCannotFit")
  public void aStateThatCannotFitIsRefusedByName(String call) {
    String sql = TestServer.SORTED + "SELECT k, %s FROM t GROUP BY k LIMIT 1".formatted(call);
    String errors = server.request(hot.schema(), copies(2), sql).collect().errors().toString();
    assertTrue(errors.contains("SORTED_MEMORY_LIMIT"), errors);
  }

  @Test
  public void anAnswerThatCannotFitIsRefusedByName() {
    String sql = "SELECT k, DISTINCTCOUNTHLL(v, 20) FROM t GROUP BY k LIMIT 5000";
    String errors = server.request(hot, TestServer.SORTED + sql).collect().errors().toString();
    assertTrue(errors.contains("SORTED_MEMORY_LIMIT"), errors);
  }

  @Test
  public void rowsThatAreSortedInPlaceOfStatesGivePinotsAnswer() {
    try (TestTable table =
        new TestTable("t", "k INT, u INT, v INT, s STRING")
            .sealed(3000, i -> row(i / 1000, i * 7 % 100, i, "s" + i))) {
      for (String order : List.of("u, k", "k, u DESC", "k DESC, u")) {
        String sql =
            "SELECT k, u, DISTINCTCOUNTHLL(v, 14), LASTWITHTIME(s, v, 'STRING'), SUM(v) FILTER (WHERE v > 1500)"
                + " FROM t GROUP BY k, u ORDER BY %s LIMIT 1000".formatted(order);
        assertEquals(
            broker.text(table, TestServer.SORTED + "SET sortedMemoryBytes = '256K'; " + sql),
            broker.text(table, sql));
      }
    }
  }

  @Test
  public void finalResultsAreNotFlaggedAsTrimmed() {
    String sql =
        TestServer.SORTED + "SELECT k, COUNT(*) FROM t GROUP BY k %s ORDER BY 2 DESC LIMIT 1";
    String finished = "SET serverReturnFinalResult = true; SET minServerGroupTrimSize = 10; ";
    assertFalse(broker.respond(hot, finished + sql.formatted("")).isGroupsTrimmed());
    assertTrue(
        broker.respond(hot, finished + sql.formatted("HAVING COUNT(*) < 2")).isGroupsTrimmed());
  }

  private List<SegmentContext> copies(int count) {
    return Collections.nCopies(count, hot.segments().get(0));
  }
}

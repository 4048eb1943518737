package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.testkit.Eventually;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.stream.AssertingStream;
import java.util.List;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Joins in the engine read little of a large table, and lose no row by it. */
public class SeekingTest extends EngineTestBase {
  private static final String SMALL_BLOCKS = "SET sortedSelectionMergeBlockSize=500; ";

  /** A condition on the key alone would be copied to the other side by the planner. */
  private static final String SCATTERED = "(SELECT k FROM big WHERE MOD(k, 10000) = 77 OR v > 99)";

  private static final int KEYS = TestData.BIG_ROWS / 10_000;

  @DataProvider
  static Object[][] selectiveJoins() {
    return new Object[][] {
      {"SELECT COUNT(*) FROM big a JOIN %s b ON a.k = b.k", KEYS},
      {"SELECT COUNT(b.v) FROM %s a LEFT JOIN big b ON a.k = b.k", KEYS},
      {"SELECT COUNT(*) FROM big WHERE k IN %s", KEYS},
      {"SELECT COUNT(*) FROM %s a JOIN big b ON b.k BETWEEN a.k - 1 AND a.k + 1", 3 * KEYS},
      {
        "SELECT COUNT(*) FROM (SELECT a.k FROM big a JOIN %s b ON a.k = b.k ORDER BY a.k DESC LIMIT 15)",
        15
      },
      {"SELECT COUNT(*) FROM big a JOIN big b ON a.k = b.k JOIN %s c ON c.k = b.k", KEYS}
    };
  }

  @Test(dataProvider = "selectiveJoins")
  public void theLargeSideIsMostlySkipped(String sql, int count) throws Exception {
    long before = SortedMeter.SORTED_ROWS_SKIPPED.count();
    TestEngine.Result result =
        AssertingStream.passingSkipsOn(
            () -> engine.query(SMALL_BLOCKS + hinted(sql.formatted(SCATTERED))));
    assertEquals(result.rows(), Answers.parse("" + count));
    assertTrue(
        rowsFromTables(result) < TestData.BIG_ROWS / 2, rowsFromTables(result) + " rows were read");
    // The server with the even keys is stopped instead, which is not a skip.
    Eventually.holds(
        "the meter rises",
        () -> SortedMeter.SORTED_ROWS_SKIPPED.count() - before > TestData.BIG_ROWS / 4);
  }

  @Test
  public void explainSaysWhichSidesSeek() throws Exception {
    assertPlan(EquiJoinTest.join("INNER", "l", "r", "a.k = b.k"), "seeks=left,right");
    assertPlan(EquiJoinTest.join("LEFT", "l", "r", "a.k = b.k"), "seeks=right");
    assertPlan(EquiJoinTest.join("FULL", "l", "r", "a.k = b.k"), "!seeks=");
  }

  @Test
  public void aSemiJoinOnAnUnsortedKeyFiltersItsScan() throws Exception {
    String sql = hinted("SELECT COUNT(*) FROM big WHERE v IN (SELECT k FROM tagged WHERE k = 3)");
    assertPlan(sql, "PACED_SEND AFTER KEYS");
    TestEngine.Result result = AssertingStream.passingSkipsOn(() -> engine.query(sql));
    assertEquals(result.rows(), Answers.parse("" + TestData.BIG_ROWS / 10));
    assertEquals(result.stageStats().findValue("numDocsScanned").asLong(), TestData.BIG_ROWS / 10);
  }

  @Test
  public void aSemiJoinOnAnUnsortedKeyOfAnyType() throws Exception {
    for (String key : List.of("t", "s", "d", "f", "m", "y", "ts")) {
      String sql =
          "SELECT id FROM hybrid WHERE %s IN (SELECT %s FROM r WHERE v > 3)".formatted(key, key);
      assertMerged(hinted(sql), sql);
    }
  }

  @Test
  public void aChainOfEqualKeysStopsEarly() throws Exception {
    for (String key : List.of("a.k", "b.k", "c.k")) {
      String sql =
          "SELECT c.k FROM big a JOIN big b ON a.k = b.k JOIN big c ON b.k = c.k ORDER BY "
              + key
              + " LIMIT 3";
      TestEngine.Result result = engine.query(SMALL_BLOCKS + hinted(sql));
      assertEquals(result.rows(), Answers.parse("0 1 2"));
      assertTrue(
          rowsFromTables(result) < TestData.BIG_ROWS, rowsFromTables(result) + " rows were read");
    }
  }

  private static long rowsFromTables(TestEngine.Result result) {
    long rows = leafRows(result.stageStats());
    assertTrue(rows > 0);
    return rows;
  }

  private static long leafRows(JsonNode operator) {
    long rows = operator.has("table") ? operator.path("emittedRows").asLong() : 0;
    for (JsonNode child : operator.path("children")) {
      rows += leafRows(child);
    }
    return rows;
  }
}

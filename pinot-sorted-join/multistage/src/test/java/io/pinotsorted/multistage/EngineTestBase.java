package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.testkit.Eventually;
import io.pinotsorted.testkit.oracle.Answers;
import java.util.List;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.Assert.ThrowingRunnable;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;

/** The shared engine, the usual assertions, and a check that no test leaves anything running. */
abstract class EngineTestBase {
  static final String HINT = "/*+ joinOptions(join_strategy='sorted') */";
  static final String TINY_BLOCKS =
      "SET sortedSelectionMergeBlockSize=2; SET streamingSortedMailboxReceiveBlockSize=3; ";

  static final String ON = "SET sortedExecution = 'ON'; ";
  static final String AUTO = "SET sortedExecution = 'AUTO'; ";

  /** Pinot's own plan would drop all but two groups. */
  private static final String FEW_GROUPS = "SET numGroupsLimit = 2; ";

  /** None of them may change an answer. */
  static final List<String> CONDITIONS =
      List.of(
          FEW_GROUPS,
          FEW_GROUPS + TINY_BLOCKS,
          FEW_GROUPS + TINY_BLOCKS + "SET sortedMemoryBytes = 0; ");

  TestEngine engine;

  @BeforeClass
  public void startEngine() throws Exception {
    engine = TestEngine.shared();
  }

  @AfterMethod
  public void nothingIsLeftRunning() throws InterruptedException {
    engine.setOperators(engine.pluginOperators);
    engine.catalog.lostSegment = null;
    engine.catalog.leastRowsClaimed = TestCatalog.ROWS_CLAIMED;
    Eventually.holds("segments are released", () -> engine.catalog.acquiredSegments() == 0);
    Eventually.holds("workspaces are closed", () -> engine.resources.runningQueries() == 0);
    assertEquals(engine.resources.memoryInUse() + engine.resources.diskInUse(), 0);
  }

  /** Puts the hint, with any further {@code joinOptions}, on the first SELECT. */
  static String hinted(String sql, String... options) {
    String more = options.length == 0 ? "" : ", " + String.join(", ", options);
    return sql.replaceFirst("SELECT ", "SELECT " + HINT.replace("')", "'" + more + ")") + " ");
  }

  /** Asserts that a join was merged, and gave the oracle's rows in any order. */
  void assertMerged(String sql, String oracleSql) throws Exception {
    List<List<Object>> expected = engine.oracle.query(oracleSql);
    assertFalse(expected.isEmpty(), "An empty answer would prove little: " + oracleSql);
    Answers.assertSameInAnyOrder(merged(sql), expected, sql);
  }

  /** Asserts that a meter rose, and that the rows were the oracle's, under each condition. */
  void assertStreamed(SortedMeter meter, String mode, String sql) throws Exception {
    List<List<Object>> expected = engine.oracle.query(sql);
    assertFalse(expected.isEmpty(), "An empty answer would prove little: " + sql);
    for (String options : CONDITIONS) {
      long before = meter.count();
      Answers.assertSameInAnyOrder(
          engine.query(mode + options + sql).rows(), expected, options + sql);
      assertTrue(meter.count() > before, sql);
    }
  }

  List<List<Object>> merged(String sql) throws Exception {
    long before = SortedMeter.SORTED_JOINS_MERGED.count();
    List<List<Object>> rows = engine.query(sql).rows();
    assertTrue(SortedMeter.SORTED_JOINS_MERGED.count() > before, "No join was merged: " + sql);
    return rows;
  }

  void assertPlan(String sql, String... parts) throws Exception {
    String plan = engine.explain(sql);
    for (String part : parts) {
      boolean absent = part.startsWith("!");
      assertEquals(plan.contains(absent ? part.substring(1) : part), !absent, part + "\n" + plan);
    }
  }

  static QueryException assertFails(ThrowingRunnable query, String... parts) {
    QueryException failure = expectThrows(QueryException.class, query);
    for (String part : parts) {
      assertTrue(failure.getMessage().contains(part), failure.getMessage());
    }
    return failure;
  }
}

package io.pinotsorted.orderby.plan;

import static io.pinotsorted.orderby.testing.TestServer.AUTO;
import static io.pinotsorted.orderby.testing.TestServer.NULLS;
import static io.pinotsorted.orderby.testing.TestServer.ON;
import static io.pinotsorted.orderby.testing.TestServer.SINGLE_STAGE;
import static io.pinotsorted.testkit.table.TestTable.range;
import static io.pinotsorted.testkit.table.TestTable.row;
import static io.pinotsorted.testkit.table.TestTable.values;
import static org.apache.pinot.common.datatable.DataTable.MetadataKey.NUM_SEGMENTS_PROCESSED;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.config.NodeOptions;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.table.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.pinot.core.common.Operator;
import org.apache.pinot.core.plan.ExplainInfo;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** Which plan a query gets, and what explain says of it. */
public class PlanChoiceTest {
  private static final String BY_K = "SELECT k FROM t ORDER BY k";

  private final TestServer server = new TestServer();
  private TestTable table;

  /** All five segments are sorted on k, four on most, and three on few. */
  @BeforeClass
  public void writeTable() {
    table = TestTable.ofInts("k", "most", "few");
    for (int i = 0; i < 5; i++) {
      table.sealed(row(10 * i, i, i), row(10 * i + 15, i < 4 ? 9 : 0, i < 3 ? 9 : 0));
    }
  }

  @AfterClass
  public void deleteTable() {
    table.close();
  }

  @Test
  public void withNoOptionEveryOperatorIsPinots() {
    assertFalse(merges(server.request(table, BY_K), TestServer.Request::stream));
    assertFalse(merges(server.request(table, SINGLE_STAGE + BY_K), TestServer.Request::collect));
    assertTrue(merges(ON + BY_K));
  }

  @Test
  public void segmentsAreDescribedOnlyToAQueryThatMaySeeAllRows() {
    String asking = "SET %s = true; SELECT k FROM t".formatted(NodeOptions.SEGMENT_RECORDS);
    List<Object[]> records = server.request(table, asking).collect().rows();
    assertEquals(records.size(), 5 * 3);
    assertEquals(records.stream().filter(it -> it[2].equals("few") && it[3].equals(1)).count(), 3);
    assertEquals(
        server.request(table, asking + " WHERE k = 15").collect().rows().toArray(),
        new Object[] {row(15)});
  }

  @Test
  public void onlyOrderedSelectionsAreMerged() {
    assertFalse(merges(ON + "SELECT k FROM t"));
    assertFalse(merges(ON + BY_K + " LIMIT 0"));
    assertFalse(merges(ON + "SELECT DISTINCT k FROM t ORDER BY k"));
    assertFalse(merges(ON + "SELECT k, COUNT(*) FROM t GROUP BY k ORDER BY k"));
    assertTrue(merges(ON + "SELECT k FROM t ORDER BY k + few"));
  }

  @Test
  public void blockingPathMergesOnlyWhenAsked() {
    assertFalse(merges(server.request(table, ON + BY_K), TestServer.Request::collect));
    assertTrue(
        merges(server.request(table, ON + SINGLE_STAGE + BY_K), TestServer.Request::collect));
  }

  @Test
  public void serverDefaultYieldsToTheQuery() {
    TestServer auto = new TestServer(Map.of("sorted.selection.merge.mode", "AUTO"));
    String off = "SET sortedSelectionMergeMode = 'OFF'; ";
    assertTrue(merges(auto.request(table, BY_K), TestServer.Request::stream));
    assertFalse(merges(auto.request(table, off + BY_K), TestServer.Request::stream));
  }

  @Test
  public void autoMergesAtOrAboveTheSortedRatio() {
    String lowRatio = "SET sortedSelectionMergeAutoMinSortedRatio = 0.6; ";
    assertTrue(merges(AUTO + "SELECT k FROM t ORDER BY most"));
    assertTrue(merges(AUTO + lowRatio + "SELECT k FROM t ORDER BY few"));
    long declined = SortedMeter.SORTED_QUERIES_DECLINED.count();
    assertDeclined("SELECT k FROM t ORDER BY few", "the share of sorted segments is below 0.8");
    assertEquals(SortedMeter.SORTED_QUERIES_DECLINED.count() - declined, 1);
  }

  @Test
  public void autoMergesUnsortedSegmentsWhoseKeyHoldsNulls() {
    try (TestTable t = TestTable.ofInts("k").sealed(values(5, null, 4)).sealed(values(9, 1))) {
      assertFalse(merges(server.request(t, AUTO + BY_K), TestServer.Request::stream));
      assertTrue(merges(server.request(t, AUTO + NULLS + BY_K), TestServer.Request::stream));
    }
  }

  @Test
  public void autoDeclinesAnExpressionAndAForbiddenReverse() {
    assertDeclined(
        "SELECT k FROM t ORDER BY MOD(k, 3)",
        "the leading key is neither a column nor a time bucket");
    assertTrue(merges(AUTO + BY_K + " DESC"));
    assertDeclined(
        "SET allowReverseOrder = false; " + BY_K + " DESC", "allowReverseOrder is false");
  }

  @Test
  public void explainShowsTheMergeAndHowSegmentsAreRead() {
    String plan = explain(ON, "SELECT most FROM t ORDER BY k DESC");
    assertContains(
        plan,
        "COMBINE_SELECT_ORDERBY_STREAMING(blockSize:10000,frontierPruning:true,"
            + "deferTiedCursors:true,numSegments:5,numSortedSegments:5,deepestOverlap:2,"
            + "reason:mode is ON)");
    assertContains(plan, "SELECT_ORDERBY_STREAMING(read:BACKWARDS,selectList:k, most)");
    assertContains(explain(ON, BY_K + ", most DESC"), "deferTiedCursors:false");
    assertContains(explain(ON, BY_K + ", most DESC"), "read:FORWARDS+SORT_RUNS");
    assertContains(
        explain(ON, "SELECT k FROM t ORDER BY k + 1"),
        "frontierPruning:true,deferTiedCursors:true,numSegments:5,numSortedSegments:5,deepestOverlap:2");
    assertContains(
        explain(ON, "SELECT k FROM t ORDER BY MOD(k, 3)"),
        "frontierPruning:false,deferTiedCursors:false,numSegments:5,deepestOverlap:5");
  }

  @Test
  public void multiStageExplainCarriesTheSameFacts() {
    List<ExplainInfo> infos = new ArrayList<>();
    server
        .request(table, ON + BY_K)
        .afterPlanning(plan -> infos.add(plan.getPlanNode().run().getExplainInfo()))
        .stream();
    ExplainInfo combine = infos.get(0).getInputs().get(0);
    assertEquals(combine.getTitle(), "CombineSelectOrderbyStreaming");
    assertEquals(combine.getAttributes().get("numSortedSegments").getLong(), 5);
    assertEquals(combine.getInputs().get(0).getAttributes().get("read").getString(), "FORWARDS");
  }

  @Test
  public void pinotsLimitPrunerStandsInWhereItIsRight() {
    try (TestTable t = TestTable.ofInts("k").sealed(range(0, 2)).sealed(range(10, 12))) {
      assertEquals(server.stream(t, BY_K + " LIMIT 3").stat(NUM_SEGMENTS_PROCESSED), 1);
      t.sealed(values(null, null, null, -1));
      assertEquals(server.stream(t, NULLS + BY_K + " LIMIT 3").stat(NUM_SEGMENTS_PROCESSED), 3);
    }
  }

  private void assertDeclined(String sql, String reason) {
    assertFalse(merges(AUTO + sql));
    int select = sql.indexOf("SELECT");
    String plan = explain(AUTO + sql.substring(0, select), sql.substring(select));
    assertContains(plan, "sortedMergeDeclined:");
    assertContains(plan, reason);
  }

  private String explain(String options, String sql) {
    return server.request(table, options + "EXPLAIN PLAN FOR " + sql).explain();
  }

  private boolean merges(String sql) {
    return merges(server.request(table, sql), TestServer.Request::stream);
  }

  private static boolean merges(TestServer.Request request, Consumer<TestServer.Request> run) {
    List<Operator<?>> roots = new ArrayList<>();
    run.accept(request.afterPlanning(plan -> roots.add(plan.getPlanNode().run())));
    return hasOurs(roots.get(0));
  }

  private static boolean hasOurs(Operator<?> operator) {
    return !operator.getClass().getName().startsWith("org.apache.pinot.")
        || operator.getChildOperators().stream().anyMatch(child -> child != null && hasOurs(child));
  }

  private static void assertContains(String text, String part) {
    assertTrue(text.contains(part), text);
  }
}

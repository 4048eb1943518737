package io.pinotsorted.orderby.group;

import static io.pinotsorted.orderby.testing.TestServer.SORTED;
import static io.pinotsorted.testkit.table.TestTable.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.SegmentWatch;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.table.TestTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.spi.config.table.StarTreeIndexConfig;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Which groups stream, what explain says of it, and how little they read. */
public class GroupPlanTest {
  private static final String AUTO = "SET sortedExecution = 'AUTO'; ";
  private static final String STREAMING = "COMBINE_GROUP_BY_STREAMING";
  private static final String BY_USER = "SELECT who, COUNT(*) FROM t GROUP BY who ORDER BY who";
  private static final String LAST_MINUTES =
      "SELECT TOEPOCHMINUTES(ts), COUNT(*) FROM t GROUP BY 1 ORDER BY 1 DESC LIMIT 3";

  private final TestServer server = new TestServer();
  private TestTable table;

  /** Six segments of ten minutes each, sorted on the user. */
  @BeforeClass
  public void writeTable() {
    table = new TestTable("t", "who INT, ts LONG, page INT");
    for (int i = 0; i < 6; i++) {
      long start = i * 600_000L;
      table.sealed(3000, n -> row(n / 2, start + n * 7919L % 3000 * 200, n * 31 % 50));
    }
  }

  @AfterClass
  public void deleteTable() {
    table.close();
  }

  @DataProvider
  static Object[][] plans() {
    String byPage = "SELECT page, COUNT(*) FROM t GROUP BY page ORDER BY page";
    return new Object[][] {
      {
        AUTO,
        BY_USER + " DESC LIMIT 5",
        STREAMING
            + "(leadingKey:who DESC,numSegments:6,numSortedSegments:6,deepestOverlap:6,"
            + "stopsAfterGroups:5,reason:enough segments are sorted)"
      },
      {AUTO, BY_USER + " DESC", "GROUP_BY_STREAMING(read:BACKWARDS"},
      {AUTO, "SELECT page, who, COUNT(*) FROM t GROUP BY page, who", "read:FORWARDS+HASH_RUNS"},
      {AUTO, LAST_MINUTES, "reason:the segments are cut by the leading key"},
      {AUTO, byPage, "sortedMergeDeclined:the share of segments sorted on a key is below 0.8"},
      {AUTO + "SET numGroupsLimit = 49; ", byPage, "reason:Pinot's plan may drop groups"},
      {SORTED, byPage, "GROUP_BY_STREAMING(read:HASH"},
      {AUTO, "SELECT DISTINCT who FROM t", "sortedMergeDeclined:the dictionaries answer it"},
      {AUTO, "SELECT DISTINCT who FROM t WHERE page = 1", STREAMING},
    };
  }

  @Test(dataProvider = "plans")
  public void explainSaysWhatRunsAndWhy(String options, String sql, String part) {
    String plan = explain(server, table, options, sql);
    assertTrue(plan.contains(part), plan);
  }

  @Test
  public void theServersKeyIsADefaultThatAQueryCanTurnOff() {
    TestServer auto = new TestServer(Map.of("sorted.execution", "auto"));
    assertFalse(explain(server, table, "", BY_USER).contains(STREAMING));
    assertTrue(explain(auto, table, "", BY_USER).contains(STREAMING));
    assertFalse(explain(auto, table, "SET sortedExecution = 'off'; ", BY_USER).contains(STREAMING));
  }

  @Test
  public void fewGroupsThatWouldBeHashedStayPinotsUnlessALimitStopsTheScan() {
    try (TestTable lots =
        TestTable.ofInts("lot", "kind").sealed(20_000, i -> TestTable.row(i / 200, i % 3))) {
      String auto = "SET sortedExecution = 'AUTO'; ";
      String sql = "SELECT lot, kind, COUNT(*) FROM t GROUP BY lot, kind ORDER BY ";
      assertTrue(
          explain(server, lots, auto, sql + "kind LIMIT 5").contains("Pinot's plan costs less"));
      assertTrue(
          explain(server, lots, auto, sql + "lot, kind LIMIT 5").contains("GROUP_BY_STREAMING"));
      assertTrue(
          explain(server, lots, auto + "SET numGroupsLimit = 300; ", sql + "kind")
              .contains("GROUP_BY_STREAMING"));
    }
  }

  @Test
  public void aRewrittenPlanGetsPinotsFewGroupsInOrderUnlessOneCouldBeDropped() {
    try (TestTable lots =
        TestTable.ofInts("lot", "kind")
            .sealed(12_000, i -> row(i / 6000, i % 3 == 0 ? null : i % 3))) {
      String sql = "SELECT lot, kind, COUNT(*) FROM t GROUP BY lot, kind LIMIT ";
      Map<String, Integer> declines =
          Map.of(sql + 1000, 1, sql + 5, 0, "SET numGroupsLimit = 7; " + sql + 1000, 0);
      declines.forEach(
          (query, count) -> {
            long before = SortedMeter.SORTED_QUERIES_DECLINED.count();
            Answer answer =
                server
                    .request(lots, AUTO + TestServer.NULLS + TestServer.blockSize(4) + query)
                    .askingForGroups(
                        new SortKey(0, DataType.INT, false, true),
                        new SortKey(1, DataType.INT, true, true))
                    .stream();
            assertEquals(
                Answers.of(answer.rows()),
                Answers.parse("1,1,2000 1,2,2000 1,null,2000 0,1,2000 0,2,2000 0,null,2000"),
                query);
            assertEquals(SortedMeter.SORTED_QUERIES_DECLINED.count() - before, (long) count, query);
          });
    }
  }

  @Test
  public void whatAStarTreeAnswersStaysPinotsUnderAuto() {
    try (TestTable t = TestTable.ofInts("who", "page").sealed(10_000, n -> row(n / 2, n))) {
      t.config()
          .setStarTreeIndexConfigs(
              List.of(new StarTreeIndexConfig(List.of("who"), null, List.of("COUNT__*"), null, 1)));
      String plan = explain(server, t, AUTO, BY_USER);
      assertTrue(plan.contains("a star-tree answers it") && plan.contains("STARTREE"), plan);
      assertTrue(explain(server, t, SORTED, BY_USER).contains(STREAMING));
      assertTrue(
          explain(server, t, AUTO, "SELECT who, MAX(page) FROM t GROUP BY who")
              .contains(STREAMING));
    }
  }

  @Test
  public void theLatestBucketsOpenOnlyTheLatestSegment() {
    SegmentWatch watch = new SegmentWatch(table);
    long groups = SortedMeter.SORTED_GROUPS_STREAMED.count();

    TestServer.Request request =
        server.request(table.schema(), watch.segments(), AUTO + LAST_MINUTES);
    request.query().setEnablePrefetch(true);
    Answer answer = request.collect();

    assertEquals(Set.of(answer.text().split(" ")), Set.of("59,300", "58,300", "57,300"));
    assertEquals(watch.got("acquire"), List.of("t_5"));
    assertEquals(SortedMeter.SORTED_GROUPS_STREAMED.count() - groups, 3);
    watch.assertAllReleasedOnce();
  }

  @Test
  public void aLimitStopsEverySortedSegment() {
    Answer answer = server.request(table, AUTO + BY_USER + " DESC LIMIT 2").collect();
    assertEquals(Set.of(answer.text().split(" ")), Set.of("1499,12", "1498,12"));
    assertTrue(answer.stat(MetadataKey.NUM_DOCS_SCANNED) < 6 * 200);
  }

  private static String explain(TestServer on, TestTable t, String options, String sql) {
    return on.request(t, options + "EXPLAIN PLAN FOR " + sql).explain();
  }
}

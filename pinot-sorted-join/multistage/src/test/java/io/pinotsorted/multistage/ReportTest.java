package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.planner.control.OperatorStatistics;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What a query says of itself: its report, its explain and its operators' statistics. */
public class ReportTest extends EngineTestBase {
  private static final String ON = "SET sortedExecution = 'ON'; ";
  private static final String JOIN = "SELECT COUNT(*), SUM(b.k) FROM big a JOIN big b ON a.k = b.k";

  @DataProvider
  static Object[][] subjects() {
    return new Object[][] {
      {
        "SELECT b.v, SUM(a.v) AS total FROM l a JOIN r b ON a.k = b.k GROUP BY b.v ORDER BY total DESC LIMIT 3",
        List.of("merged ORDER BY SUM(l.v) DESC", "merged groups by r.v", "merged join on l.k = r.k")
      },
      {
        "SELECT id, RANK() OVER (PARTITION BY k ORDER BY v DESC) FROM l",
        List.of("merged window over l.k, l.v DESC")
      },
      {"SELECT k FROM l EXCEPT SELECT k FROM r", List.of("merged set operation of l, r")},
      {"SELECT ABS(v), COUNT(*) FROM l GROUP BY 1", List.of("merged groups by ABS(l.v)")},
      {
        "SELECT id FROM l ORDER BY CASE WHEN v > 5 THEN id ELSE k END LIMIT 3",
        List.of("merged ORDER BY CASE(l.v, l.id, l.k)")
      },
      {"SELECT id - k, COUNT(*) FROM l GROUP BY 1", List.of("merged groups by MINUS(l.id, l.k)")},
    };
  }

  @Test(dataProvider = "subjects")
  public void aReportNamesTablesAndColumns(String sql, List<String> lines) throws Exception {
    engine.query(ON + sql);
    assertEquals(
        engine.report.lines().stream().map(it -> it.replace(" (by lookup)", "")).toList(), lines);
  }

  @Test
  public void aReportOfManyOperatorsStaysShort() throws Exception {
    String sql =
        Stream.of("l", "r")
            .flatMap(
                table ->
                    Stream.of("id", "k", "v", "id, k", "k, v", "id, v")
                        .map(keys -> "SELECT COUNT(*) FROM " + table + " GROUP BY " + keys))
            .collect(Collectors.joining(" UNION ALL "));
    engine.query(ON + sql);
    assertEquals(engine.report.lines().size(), 5);
    assertEquals(engine.report.lines().get(4), "merged 8 more operators");
  }

  @Test
  public void eachOperatorGivesItsRowsAndItsEstimate() throws Exception {
    long pairs = ((Number) engine.query(hinted(JOIN)).rows().get(0).get(0)).longValue();
    List<OperatorStatistics> joins = operators("SORTED_MERGE_JOIN");
    assertEquals(joins.size(), 1);
    assertEquals(joins.get(0).emittedRows(), pairs);
    assertTrue(joins.get(0).peakMemoryBytes() > 0);
    assertEquals(operators("SORTED_SCAN").size(), 2);
    assertEquals(operators("PACED_SEND").size(), 2);
    for (OperatorStatistics scan : operators("SORTED_SCAN")) {
      assertTrue(scan.operator().endsWith(" of big"), scan.operator());
      assertEquals(scan.emittedRows(), TestData.BIG_ROWS);
      assertTrue(scan.estimatedRows() >= TestData.BIG_ROWS, scan.toString());
    }
    assertTrue(engine.report.operators().stream().allMatch(it -> it.spilledBytes() == 0));
    assertTrue(engine.report.operators().stream().anyMatch(it -> it.executionTimeMs() > 0));
  }

  @Test
  public void theOperatorsSpillAddsUpToTheMeter() throws Exception {
    long before = SortedMeter.SORTED_BYTES_SPILLED.count();
    TestEngine.Result result =
        engine.query(
            ON
                + "SET sortedMemoryBytes = 1; SELECT MAX(n) FROM (SELECT NTILE(3) OVER (ORDER BY MOD(k, 7)) n FROM big)");
    long spilled =
        engine.report.operators().stream().mapToLong(OperatorStatistics::spilledBytes).sum();
    assertTrue(spilled > 0);
    assertEquals(spilled, SortedMeter.SORTED_BYTES_SPILLED.count() - before);
    assertFalse(result.stageStats().toString().contains("FILTER"), "Pinot's tree is as it was");
  }

  private List<OperatorStatistics> operators(String name) {
    return engine.report.operators().stream().filter(it -> it.operator().startsWith(name)).toList();
  }
}

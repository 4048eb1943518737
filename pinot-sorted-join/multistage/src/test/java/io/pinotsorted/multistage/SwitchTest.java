package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.testkit.oracle.Answers;
import java.util.List;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Joins with no hint, and what the rewrite reports. */
public class SwitchTest extends EngineTestBase {
  private static final String PAIRS = "SELECT a.id, b.id FROM ";

  @DataProvider
  static Object[][] merged() {
    return new Object[][] {
      {PAIRS + "l a JOIN r b ON a.k = b.k"},
      {PAIRS + "l a FULL JOIN r b ON a.v = b.v AND a.k = b.k"},
      {PAIRS + "hybrid a LEFT JOIN lr b ON a.k = b.k AND a.v < b.v"},
      {PAIRS + "l a JOIN r b ON a.k = b.k JOIN pl c ON b.k = c.k WHERE c.v = 3"},
      {PAIRS + "lt a JOIN rt b ON a.k = b.k AND b.t BETWEEN a.t - 9 AND a.t"},
      {PAIRS + "l a JOIN r b ON b.t BETWEEN a.t - 1 AND a.t"},
      {"SELECT id FROM l a WHERE NOT EXISTS (SELECT 1 FROM r b WHERE a.k = b.k AND b.v < 3)"},
      {"SELECT a.k, COUNT(*) FROM l a JOIN r b ON a.k = b.k GROUP BY a.k"},
    };
  }

  @Test(dataProvider = "merged")
  public void autoMergesWhatIsStoredInOrder(String sql) throws Exception {
    if (sql.contains("FULL")) {
      // H2 has no FULL JOIN.
      Answers.assertSameInAnyOrder(merged(AUTO + sql), engine.query(sql).rows());
    } else {
      assertStreamed(SortedMeter.SORTED_JOINS_MERGED, AUTO, sql);
    }
  }

  @Test
  public void aSmallUnsortedSideSeeksInALargeSortedOne() throws Exception {
    String sql = "SELECT COUNT(*) FROM l a JOIN big b ON a.v = b.k";
    assertEquals(merged(AUTO + sql), engine.oracle.query("SELECT COUNT(v) FROM l"));
  }

  @Test
  public void aSmallRightSideIsMergedIfTheOrderIsWanted() throws Exception {
    String sql = "SELECT a.k FROM big a LEFT JOIN l b ON a.k = b.v ORDER BY a.k DESC LIMIT 5";
    assertEquals(merged(AUTO + sql), engine.query(sql).rows());
  }

  @Test
  public void aSubqueryThatPinotPlansAsAnUnnestIsRefused() throws Exception {
    String top = "(SELECT k, v FROM big ORDER BY k DESC, v LIMIT 15000)";
    String sql =
        "SELECT COUNT(*), SUM(k) FROM %s a WHERE NOT EXISTS (SELECT 1 FROM %s b WHERE a.k = b.k AND b.v < 9)"
            .formatted(top, top);
    assertPlan(sql, "UNNEST");
    assertFails(() -> engine.query(ON + sql), "SORTED_UNSUPPORTED_SQL: ");
  }

  @DataProvider
  static Object[][] declined() {
    return new Object[][] {
      {PAIRS + "l a JOIN r b ON a.v = b.v", "join on l.v = r.v (estimated to cost less there)"},
      {PAIRS + "l a JOIN r b ON a.k < b.k - 30", "join of l, r (estimated to cost less there)"},
      {
        hinted(PAIRS + "l a JOIN r b ON a.k = b.k").replace("sorted", "hash"),
        "(its hint asks for 'hash')"
      },
      {
        "SELECT id / 2 FROM l WHERE id IN (SELECT id FROM l WHERE v = 1)",
        "(Pinot has planned the join inside a table scan)"
      },
      {
        "SET sortedAsofJoin = false; SELECT COUNT(*) FROM lt a ASOF JOIN rt b MATCH_CONDITION(a.t >= b.t) ON true",
        "(sortedAsofJoin is false)"
      },
      {"SELECT v, COUNT(*) FROM l GROUP BY v", "groups by l.v (estimated to cost less there)"},
      {
        "SELECT k, SEGMENTPARTITIONEDDISTINCTCOUNT(v) FROM l GROUP BY k",
        "(it has a function, an option or"
      },
      {
        "SELECT id, RANK() OVER (ORDER BY v) FROM l",
        "window over l.v (estimated to cost less there)"
      },
      {
        "SELECT v FROM l EXCEPT SELECT t FROM r",
        "set operation of l, r (estimated to cost less there)"
      },
      {"SELECT id FROM l ORDER BY id LIMIT 3", "ORDER BY l.id (estimated to cost less there)"},
    };
  }

  @Test(dataProvider = "declined")
  public void whatStaysPinotsIsReportedWithItsReason(String sql, String reason) throws Exception {
    engine.catalog.leastRowsClaimed = 0;
    List<List<Object>> rows = engine.query(AUTO + sql).rows();
    String report = String.join("; ", engine.report.lines());
    assertTrue(
        report.startsWith("left to Pinot: ")
            && report.contains(reason)
            && !report.contains("merged "),
        report);
    Answers.assertSameInAnyOrder(rows, engine.query(sql).rows());
  }

  @Test
  public void autoLeavesATinyTableToPinotUnlessItsCapIsTinier() throws Exception {
    engine.catalog.leastRowsClaimed = 0;
    String groups = "SELECT k, COUNT(*) FROM l GROUP BY k";
    for (String sql :
        List.of(
            groups,
            "SELECT k FROM l ORDER BY k",
            "SELECT RANK() OVER (ORDER BY k) FROM l",
            "SELECT k FROM l EXCEPT SELECT k FROM r")) {
      assertPlan(AUTO + sql, "!SORTED_");
      assertTrue(engine.report.lines().toString().contains("estimated to cost less there"), sql);
    }
    assertStreamed(SortedMeter.SORTED_AGGREGATES_MERGED, AUTO, groups);
  }

  @Test
  public void onMergesUnsortedSidesAndAutoDoesPastPinotsCap() throws Exception {
    String sql = PAIRS + "l a JOIN r b ON a.v = b.v";
    assertMerged(ON + sql, sql);
    assertMerged(AUTO + "SET maxRowsInJoin = 5; " + sql, sql);
    assertStreamed(
        SortedMeter.SORTED_WINDOWS_STREAMED,
        AUTO + "SET maxRowsInWindow = 5; ",
        "SELECT id, RANK() OVER (ORDER BY id) FROM l");
  }

  @Test
  public void onSortsAndMergesTheRowsOfPinotsOwnJoin() throws Exception {
    String sql = "SELECT id FROM l WHERE v > (SELECT MIN(v) FROM r) ORDER BY id DESC LIMIT 15000";
    assertStreamed(SortedMeter.SORTED_RECEIVES_MERGED, ON, sql);
    assertEquals(engine.query(ON + sql).rows(), engine.oracle.query(sql));
  }

  @DataProvider
  static Object[][] planners() {
    return new Object[][] {
      {"SET useSpools = true; "},
      {"SET usePhysicalOptimizer = true; "},
      {"SET usePlannerRules = 'JoinToEnrichedJoin'; "},
      {"SET useLeafServerForIntermediateStage = true; SET stageParallelism = 2; "},
    };
  }

  /** No broker stands by to run a query again here, so a failure shows. */
  @Test(dataProvider = "planners")
  public void noPlannerOptionBreaksTheSwitch(String option) throws Exception {
    String hashed =
        "SELECT COUNT(*), SUM(a.k + b.id) FROM big a LEFT JOIN l b ON a.k = b.v WHERE b.id IS NULL OR a.v < b.id";
    assertEquals(engine.query(AUTO + option + hashed).rows(), engine.query(hashed).rows());
    String twice =
        "WITH w AS (%s) SELECT a.k, b.n FROM w a JOIN w b ON a.k = b.k WHERE a.n + b.n > 1";
    for (String sql :
        List.of(
            twice.formatted("SELECT k, v n FROM l"),
            twice.formatted("SELECT k, COUNT(*) n FROM l GROUP BY k"),
            twice.formatted("SELECT x.k, y.v n FROM l x JOIN r y ON x.k = y.k"),
            twice.formatted("SELECT k, RANK() OVER (PARTITION BY k ORDER BY id) n FROM l"),
            "SELECT k FROM l WHERE v > 2 UNION SELECT k FROM l WHERE v > 2",
            "SELECT a.id + b.id FROM l a JOIN r b ON a.k = b.k WHERE a.v + b.v > 9")) {
      for (String mode : List.of(AUTO, ON)) {
        Answers.assertSameInAnyOrder(
            engine.query(mode + option + sql).rows(), engine.oracle.query(sql), mode + sql);
      }
    }
  }

  @Test
  public void metersCountForEachTable() throws Exception {
    long left = SortedMeter.SORTED_JOINS_MERGED.count("l");
    long other = SortedMeter.SORTED_JOINS_MERGED.count("lt");
    engine.query(AUTO + hinted(PAIRS + "l a JOIN r b ON a.k = b.k"));
    assertEquals(engine.report.lines(), List.of("merged join on l.k = r.k"));
    assertEquals(SortedMeter.SORTED_JOINS_MERGED.count("l"), left + TestEngine.SERVERS);
    assertEquals(SortedMeter.SORTED_JOINS_MERGED.count("lt"), other);
  }

  @Test
  public void aStoppedScanStillCountsItsDocuments() throws Exception {
    for (int run = 0; run < 20; run++) {
      List<JsonNode> leaves =
          engine
              .query(AUTO + "SELECT a.k FROM big a JOIN big b ON a.k = b.k LIMIT 3")
              .stageStats()
              .findParents("table");
      assertEquals(leaves.size(), 2);
      for (JsonNode leaf : leaves) {
        assertTrue(
            leaf.path("numDocsScanned").asLong() >= Math.max(3, leaf.path("emittedRows").asLong()),
            leaf.toString());
        assertEquals(leaf.path("totalDocs").asLong(), TestData.BIG_ROWS);
      }
    }
  }
}

package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.testkit.oracle.Answers;
import java.util.List;
import java.util.stream.Stream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Joins by lookup through real mailboxes, against H2. */
public class LookupJoinTest extends EngineTestBase {
  private static final String LOOKUP = "SORTED_LOOKUP_JOIN";

  /** A build side of more rows than this is partitioned, and with no memory it spills. */
  private static final String SPILLING = "SET maxRowsInJoin = 3; SET sortedMemoryBytes = 0; ";

  private static final String FEW = "(SELECT * FROM r WHERE id BETWEEN 130 AND 150)";

  @DataProvider
  static Object[] joins() {
    String pairs = "SELECT a.id, b.id FROM ";
    return Stream.of("JOIN", "LEFT JOIN", "RIGHT JOIN")
        .flatMap(
            join ->
                Stream.of(
                    pairs + "l a %s %s b ON a.v = b.v".formatted(join, FEW),
                    pairs + "%s a %s hybrid b ON a.s = b.s AND a.t < b.t".formatted(FEW, join),
                    pairs
                        + "lr a %s %s b ON a.v = b.v AND a.s IS NOT DISTINCT FROM b.s"
                            .formatted(join, FEW),
                    pairs + "l a %s %s b ON a.v IS NOT DISTINCT FROM b.t".formatted(join, FEW),
                    pairs
                        + "l a %s %s b ON (a.v = b.v AND a.t < 30) OR (a.v = b.v AND b.t > 60)"
                            .formatted(join, FEW),
                    pairs + "l a %s %s b ON a.v > b.v + 7".formatted(join, FEW),
                    "SELECT a.v, COUNT(*), MAX(b.t) FROM l a %s %s b ON a.v = b.v GROUP BY a.v"
                        .formatted(join, FEW),
                    "SELECT a.id, c.id FROM l a %s %s b ON a.v = b.v JOIN %2$s c ON b.v = c.v"
                        .formatted(join, FEW)))
        .toArray();
  }

  @Test(dataProvider = "joins")
  public void everyTypeWithEitherSideSmall(String sql) throws Exception {
    assertPlan(AUTO + sql, LOOKUP);
    for (String options : List.of("", TINY_BLOCKS, SPILLING)) {
      assertMerged(ON + options + sql, sql);
      assertMerged(AUTO + options + sql, sql);
    }
  }

  @DataProvider
  static Object[] subqueries() {
    return new Object[] {
      "SELECT id FROM l WHERE v IN (SELECT v FROM r WHERE t < 20)",
      "SELECT s, COUNT(*), SUM(v) FROM hybrid WHERE id > 9 AND k IN (SELECT k FROM r) GROUP BY s",
      "SELECT COUNT(*), MAX(t) FROM lr WHERE s IN (SELECT s FROM l WHERE v > 2)",
      "SELECT id FROM l WHERE t IN (SELECT v FROM r) ORDER BY id DESC LIMIT 5",
      "SELECT id FROM l WHERE id < 9 AND v IN (SELECT v FROM r WHERE k IN (SELECT k FROM pl))",
    };
  }

  @Test(dataProvider = "subqueries")
  public void anInWithManyKeysLeavesItsScan(String sql) throws Exception {
    assertPlan(AUTO + sql, "_JOIN(SEMI)");
    for (String options : List.of("", TINY_BLOCKS)) {
      assertMerged(AUTO + options + sql, sql);
    }
    Answers.assertSameInAnyOrder(
        engine.query(AUTO + SPILLING + sql).rows(), engine.oracle.query(sql), sql);
    assertTrue(engine.query(AUTO + sql).stageStats().toString().contains("numDocsScanned"));
    String asked = engine.explainAskingServers(AUTO + sql);
    assertTrue(asked.contains("table=["), asked);
  }

  /** Only a leaf adds up the fractions. */
  @Test
  public void anInStaysInAScanThatComputesInItsOwnWay() throws Exception {
    String sql = "SELECT SUM(t / 7) FROM l WHERE id IN (SELECT id FROM lr)";
    assertPlan(ON + sql, "!_JOIN(SEMI)");
    assertEquals(engine.query(ON + sql).rows(), engine.query(sql).rows());
  }

  @Test
  public void aLimitStopsTheScanBehindALookup() throws Exception {
    String sql =
        "SELECT a.k FROM big a JOIN (SELECT DISTINCT v FROM %s) b ON a.v = b.v ORDER BY a.k DESC LIMIT 3"
            .formatted(FEW);
    assertPlan(AUTO + sql, LOOKUP, "SORTED_SCAN [k DESC]", "!SPILLING_SORT");
    long sent = ofScan(AUTO + sql, "big", "emittedRows");
    assertTrue(sent < TestData.BIG_ROWS / 10, sent + " rows");
  }

  @Test
  public void theSmallSidesKeysFilterTheScan() throws Exception {
    engine.catalog.leastRowsClaimed = 0;
    String sql =
        "SELECT COUNT(*), SUM(a.k) FROM big a JOIN (SELECT v FROM r WHERE v = 3 ORDER BY id LIMIT 1) b ON a.v = b.v + 0";
    assertPlan(AUTO + sql, LOOKUP, "AFTER KEYS");
    assertEquals(engine.query(AUTO + sql).rows(), engine.query(sql).rows());
    assertEquals(ofScan(AUTO + sql, "big", "numDocsScanned"), TestData.BIG_ROWS / 10);
  }

  @Test
  public void anEmptyBuildSideOrAnEmptyProbeSideEndsTheJoin() throws Exception {
    String none = "(SELECT * FROM r WHERE MOD(id, 2) = 5)";
    assertEquals(
        engine.query(ON + "SELECT a.k FROM big a JOIN %s b ON a.v = b.v".formatted(none)).rows(),
        List.of());
    String padded = "SELECT a.id, b.id FROM l a LEFT JOIN %s b ON a.v = b.v".formatted(none);
    assertMerged(ON + padded, padded);
  }

  /** Pinot's leaf is told nothing of what the join's scans need. */
  @Test
  public void aHintSetsNoOptionForOtherScans() throws Exception {
    String sql =
        hinted("SELECT a.id FROM l a JOIN r b ON a.k = b.k")
            + " UNION ALL (SELECT k FROM big ORDER BY k LIMIT 3)";
    long before = SortedMeter.SORTED_QUERIES_MERGED.count("big");
    merged(sql);
    assertEquals(SortedMeter.SORTED_QUERIES_MERGED.count("big"), before);
  }

  private long ofScan(String sql, String table, String statistic) throws Exception {
    return engine.query(sql).stageStats().findParents("table").stream()
        .filter(leaf -> leaf.path("table").asText().equals(table))
        .mapToLong(leaf -> leaf.path(statistic).asLong())
        .sum();
  }
}

package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.testkit.oracle.Answers;
import java.util.List;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The answers of equi joins, on every kind of input and exchange. */
public class EquiJoinTest extends EngineTestBase {
  private static final String PARTITIONED =
      "/*+ tableOptions(partition_key='k', partition_function='Modulo', partition_size='2'%s) */";

  /** H2 has no FULL join. */
  static String oracleJoin(String type, String left, String right, String on) {
    String join = "SELECT a.id, b.id FROM %s a %%s JOIN %s b ON %s".formatted(left, right, on);
    return type.equals("FULL")
        ? join.formatted("LEFT") + " UNION ALL " + join.formatted("RIGHT") + " WHERE a.id IS NULL"
        : join.formatted(type);
  }

  static String join(String type, String left, String right, String on, String... options) {
    return hinted(
        "SELECT a.id, b.id FROM %s a %s JOIN %s b ON %s".formatted(left, type, right, on), options);
  }

  @DataProvider
  static Object[] types() {
    return new Object[] {"INNER", "LEFT", "RIGHT", "FULL"};
  }

  @DataProvider
  static Object[] keys() {
    return new Object[] {
      "a.t = b.t",
      "a.s = b.s",
      "a.d = b.d",
      "a.f = b.f",
      "a.m = b.m",
      "a.y = b.y",
      "a.ts = b.ts",
      "a.k = b.t",
      "a.k + 1 = b.k",
      "a.k = b.k AND a.k = b.v",
      "a.v = b.v AND a.k = b.k",
      "CAST(a.k AS VARCHAR) = b.s"
    };
  }

  @DataProvider
  static Object[] inputs() {
    return new Object[] {
      "hybrid",
      "lr",
      "rt",
      "(SELECT k, MIN(id) AS id FROM r GROUP BY k)",
      "(SELECT k, id FROM r UNION ALL SELECT k, id FROM rt)",
      "(SELECT k, id FROM r ORDER BY k, id LIMIT 50)",
      "(SELECT k, id FROM r ORDER BY id DESC LIMIT 50)",
      "(SELECT k, ROW_NUMBER() OVER (ORDER BY id) AS id FROM r)",
      "(SELECT 7 AS k, id FROM r)",
      "(VALUES (7, 1), (3, 2))"
    };
  }

  @Test(dataProvider = "types")
  public void everyTypeAtEveryBlockSizeAndParallelism(String type) throws Exception {
    for (String on : List.of("a.k = b.k", "a.k = b.k AND a.v < b.v")) {
      for (String options : List.of("", TINY_BLOCKS, TINY_BLOCKS + "SET stageParallelism=3; ")) {
        assertMerged(options + join(type, "l", "r", on), oracleJoin(type, "l", "r", on));
      }
    }
  }

  @Test(dataProvider = "keys")
  public void everyKindOfKey(String on) throws Exception {
    assertMerged(join("FULL", "l", "r", on), oracleJoin("FULL", "l", "r", on));
  }

  @Test(dataProvider = "inputs")
  public void everyKindOfInput(String input) throws Exception {
    String sql = "SELECT a.id, b.id FROM l a LEFT JOIN %s b%s ON a.k = b.k";
    sql = sql.formatted(input, input.contains("VALUES") ? "(k, id)" : "");
    assertMerged(TINY_BLOCKS + hinted(sql), sql);
  }

  @Test
  public void semiAndAntiJoins() throws Exception {
    for (String condition :
        List.of(
            "k IN (SELECT k FROM r WHERE v > 6)",
            "EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND r.v > 6)",
            "NOT EXISTS (SELECT 1 FROM r WHERE r.k = l.k AND r.v > 6)",
            "k NOT IN (SELECT k FROM r WHERE v > 6 AND k IS NOT NULL)")) {
      String sql = "SELECT id FROM l WHERE " + condition;
      assertMerged(hinted(sql), sql);
    }
  }

  @Test(dataProvider = "types")
  public void aBroadcastSideGivesNoExtraRows(String type) throws Exception {
    String on = "a.k = b.k";
    for (String sides : List.of("hash broadcast", "random broadcast", "broadcast hash")) {
      String hint =
          "left_distribution_type='%s', right_distribution_type='%s'"
              .formatted((Object[]) sides.split(" "));
      assertMerged(TINY_BLOCKS + join(type, "l", "r", on, hint), oracleJoin(type, "l", "r", on));
    }
  }

  @Test
  public void aLocalSideMeetsABroadcastOrReplicatedOne() throws Exception {
    String expected = oracleJoin("LEFT", "l", "r", "a.k = b.k");
    String hint = "left_distribution_type='local', right_distribution_type='%s'";
    assertMerged(join("LEFT", "l", "r", "a.k = b.k", hint.formatted("broadcast")), expected);
    String replicated = "r /*+ tableOptions(is_replicated='true') */";
    assertMerged(join("LEFT", "l", replicated, "a.k = b.k", hint.formatted("local")), expected);
  }

  @Test(dataProvider = "types")
  public void colocatedAndPartitionedTables(String type) throws Exception {
    String on = "a.k = b.k";
    String expected = oracleJoin(type, "pl", "pr", on);
    assertMerged(join(type, "pl", "pr", on, "is_colocated_by_join_keys='true'"), expected);
    for (String parallelism : List.of("", ", partition_parallelism='2'")) {
      String hint = PARTITIONED.formatted(parallelism);
      assertMerged(TINY_BLOCKS + join(type, "pl " + hint, "pr " + hint, on), expected);
    }
  }

  @Test
  public void aSecondJoinOnTheSameKeySortsNothing() throws Exception {
    String sql =
        "SELECT a.id, b.id, c.id FROM l a JOIN r b ON a.k = b.k AND a.v < b.v"
            + " JOIN rt c ON c.k = b.k";
    assertMerged(TINY_BLOCKS + hinted(sql), sql);
    assertPlan(hinted(sql), "!SPILLING_SORT");
  }

  @Test
  public void aSecondJoinOnAnotherKeySortsWithinItsBudget() throws Exception {
    String sql = "SELECT a.id, b.id, c.id FROM l a JOIN r b ON a.k = b.k JOIN rt c ON c.t = b.t";
    long spilled = SortedMeter.SORTED_BYTES_SPILLED.count();
    assertMerged("SET sortedMemoryBytes=1; " + TINY_BLOCKS + hinted(sql), sql);
    assertTrue(SortedMeter.SORTED_BYTES_SPILLED.count() > spilled);
    assertPlan(hinted(sql), "SPILLING_SORT [t]");
  }

  @Test
  public void aSpoolIsSortedWhereItArrives() throws Exception {
    String sql =
        "SELECT a.id, b.id, c.id FROM l a JOIN r b ON a.k = b.k AND a.v = b.v"
            + " JOIN (SELECT x.id, x.k FROM l x JOIN rt y ON x.k = y.k AND x.v = y.v) c"
            + " ON c.id = a.id";
    String spooled = "SET useSpools=true; " + TINY_BLOCKS + hinted(sql);
    assertMerged(spooled, sql);
    assertPlan(spooled, "SPILLING_SORT [k, v]");
  }

  @Test
  public void anEnrichedJoinIsTakenApart() throws Exception {
    String sql =
        "SELECT a.id + b.id FROM l a LEFT JOIN r b ON a.k = b.k WHERE COALESCE(b.v, 9) > 4";
    String enriched = "SET usePlannerRules='JoinToEnrichedJoin'; ";
    assertTrue(engine.explain(enriched + sql).contains("ENRICHED"));
    assertMerged(enriched + hinted(sql), sql);
    assertEquals(merged(enriched + hinted(sql) + " LIMIT 7").size(), 7);
  }

  @Test
  public void unnestKeepsItsInputsOrder() throws Exception {
    String sql =
        hinted(
            "SELECT a.k, tag FROM (SELECT k, tag FROM tagged CROSS JOIN UNNEST(tags) AS u(tag)) a"
                + " JOIN tagged b ON a.k = b.k");
    Answers.assertSameInAnyOrder(merged(sql), Answers.parse("1,7 1,8 2,5 2,6 3,9"), sql);
    assertPlan(sql, "UNNEST", "!SPILLING_SORT");
  }

  @Test
  public void pinotsOwnLeafWillDo() throws Exception {
    assertMerged(
        "SET sortedSelectionMergeMode='OFF'; " + join("INNER", "l", "r", "a.id = b.id - 100"),
        oracleJoin("INNER", "l", "r", "a.id = b.id - 100"));
  }

  @Test
  public void placementThatFollowsTheHashDoesNotDeadlock() throws Exception {
    String sql = hinted("SELECT COUNT(*) FROM big a JOIN big b ON a.k = b.k WHERE a.k < 40000");
    for (int parallelism = 1; parallelism <= 2; parallelism++) {
      String options =
          "SET sortedSelectionMergeBlockSize=500; SET stageParallelism=" + parallelism + "; ";
      assertEquals(merged(options + sql), Answers.parse("40000"));
    }
  }

  /** Half of the senders give each worker nothing but watermarks. */
  @Test
  public void watermarksAreNeitherMatchedNorPadded() throws Exception {
    String sql =
        "SELECT COUNT(*), COUNT(a.k), COUNT(b.k) FROM (SELECT k FROM big WHERE k < 3000 AND MOD(k, 2) = 0) a"
            + " FULL JOIN (SELECT k FROM big WHERE k BETWEEN 2000 AND 5999) b ON a.k = b.k";
    assertEquals(
        merged("SET sortedSelectionMergeBlockSize=50; " + hinted(sql)),
        Answers.parse("5000,1500,4000"));
  }

  @Test
  public void maxRowsInJoinBoundsMemoryAndNotTheAnswer() throws Exception {
    String sql = "SELECT COUNT(*) FROM tagged a JOIN big b ON a.k = b.v WHERE b.k < 20000";
    assertEquals(merged("SET maxRowsInJoin=100; " + hinted(sql)), Answers.parse("6000"));
    String noSpill = "SET sortedSpill=false; ";
    assertFails(
        () -> engine.query(noSpill + hinted(sql, "max_rows_in_join='100'")),
        "SORTED_JOIN_ROW_LIMIT");
    TestEngine.Result partial =
        engine.query(noSpill + hinted(sql, "max_rows_in_join='100', join_overflow_mode='BREAK'"));
    assertTrue((Long) partial.rows().get(0).get(0) < 6000);
    assertTrue(partial.stageStats().findValue("maxRowsInJoinReached").asBoolean());
  }
}

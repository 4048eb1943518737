package io.pinotsorted.multistage;

import static io.pinotsorted.multistage.EquiJoinTest.join;
import static io.pinotsorted.multistage.EquiJoinTest.oracleJoin;

import io.pinotsorted.testkit.oracle.Answers;
import java.util.List;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Interval and ASOF joins: what is recognised, in which order it is read, and the answers. */
public class TimeJoinTest extends EngineTestBase {
  private static final String BAND = "b.t BETWEEN a.t - 3 AND a.t + 9";
  private static final String ASOF =
      "SELECT a.id, b.t FROM %s a %s JOIN %s b MATCH_CONDITION(%s) ON %s";

  @DataProvider
  static Object[] spellings() {
    return new Object[] {
      "b.t BETWEEN a.t - 2 AND a.t + 2",
      "a.t BETWEEN b.t - 1 AND b.t + 3",
      "b.t > a.t AND b.t < 3 + a.t",
      "a.t + 1 <= b.t - 2 AND a.t + 5 > b.t",
      "b.t - a.t BETWEEN -4 AND -2",
      "2 > a.t - b.t AND a.t >= b.t",
      "ABS(a.t - b.t) < 2",
      "b.t BETWEEN a.k - 1 AND a.k + 1",
      "b.k BETWEEN a.k - 0.5 AND a.k + 1.5",
      "b.t BETWEEN a.t - 0.5 AND a.t + 1.5",
      "b.d BETWEEN a.d - 0.25 AND a.d + 0.75",
      "b.f > a.f - 1 AND b.f <= a.f + 1",
      "b.d BETWEEN a.t - 1 AND a.t + 1",
      "b.t * 2 BETWEEN a.t + 1 - 2 AND a.t + 1"
    };
  }

  @DataProvider
  static Object[] comparisons() {
    return new Object[] {">=", ">", "<=", "<"};
  }

  @Test(dataProvider = "spellings")
  public void everySpellingOfAnInterval(String on) throws Exception {
    assertMerged(join("FULL", "lt", "rt", on), oracleJoin("FULL", "lt", "rt", on));
    assertPlan(join("FULL", "lt", "rt", on), "SORTED_MERGE_JOIN(FULL INTERVAL)", "!residual");
  }

  @Test(dataProvider = "types", dataProviderClass = EquiJoinTest.class)
  public void theAnswerIsTheSameInEitherOrder(String type) throws Exception {
    String on = "a.v = b.v AND " + BAND + " AND a.k <> b.k AND b.t < a.t + 20";
    for (String order : List.of("merge_order='key'", "merge_order='time'")) {
      assertMerged(
          TINY_BLOCKS + join(type, "lt", "hybrid", on, order),
          oracleJoin(type, "lt", "hybrid", on));
    }
  }

  @Test
  public void timestamps() throws Exception {
    assertMerged(
        join(
            "LEFT",
            "lt",
            "rt",
            "b.ts BETWEEN TIMESTAMPADD(SECOND, -1, a.ts) AND TIMESTAMPADD(SECOND, 2, a.ts)"),
        oracleJoin("LEFT", "lt", "rt", "b.ts BETWEEN a.ts - 1000 AND a.ts + 2000"));
  }

  @Test
  public void boundsNeitherOverflowNorRound() throws Exception {
    String sql = "SELECT a.t, b.t FROM ends a JOIN ends b ON b.t > %1$s - 5 AND b.t <= %1$s + 0";
    String wide = "SELECT a.t, b.t FROM ends a JOIN ends b ON b.t BETWEEN %1$s + 1 AND %1$s + 5";
    for (String form : List.of(sql, wide)) {
      assertMerged(hinted(form.formatted("a.t")), form.formatted("CAST(a.t AS DECIMAL(30))"));
    }
  }

  @Test
  public void aWindowThatEndsBeforeItStartsMatchesNothing() throws Exception {
    String on = "b.t BETWEEN a.t + 2 AND a.t - 2";
    assertMerged(join("LEFT", "lt", "rt", on), oracleJoin("LEFT", "lt", "rt", on));
  }

  @Test(dataProvider = "types", dataProviderClass = EquiJoinTest.class)
  public void anEmptyWindowThatThePlannerFoldsIsNoError(String type) throws Exception {
    String on = "b.t > a.t + 3 AND b.t <= a.t + 3";
    Answers.assertSameInAnyOrder(
        engine.query(join(type, "lt", "hybrid", on)).rows(),
        engine.oracle.query(oracleJoin(type, "lt", "hybrid", on)));
  }

  @Test
  public void theTablesSortedColumnChoosesTheOrder() throws Exception {
    String on = "a.k = b.k AND " + BAND;
    assertPlan(join("INNER", "l", "r", on), "merge_order=key", "(HASH_DISTRIBUTED) [k, t]");
    assertPlan(join("INNER", "lt", "rt", on), "merge_order=time", "(HASH_DISTRIBUTED) [t]");
    assertPlan(join("INNER", "lt", "rt", on, "merge_order='KEY'"), "merge_order=key");
    assertPlan(join("INNER", "l", "r", on, "merge_order='time'"), "merge_order=time");
    assertPlan(
        hinted(ASOF.formatted("lt", "ASOF", "rt", "a.t >= b.t", "a.k = b.k")),
        "SORTED_MERGE_JOIN(ASOF) [left.k = right.k, right.t <= left.t] merge_order=time");
    assertPlan(
        hinted(ASOF.formatted("l", "ASOF", "r", "a.t >= b.t", "a.k = b.k")), "merge_order=key");
    assertFails(
        () -> engine.query(join("INNER", "l", "r", on, "merge_order='soon'")),
        "merge_order is 'soon'");
  }

  @Test(dataProvider = "comparisons")
  public void asofInEitherOrderAndEitherWayRound(String operator) throws Exception {
    String nearest =
        "SELECT id, (SELECT %s(b.t) FROM rt b WHERE a.t %s b.t AND %%s) AS n FROM lt a"
            .formatted(operator.startsWith(">") ? "MAX" : "MIN", operator);
    String keyed = nearest.formatted("a.v IS NOT DISTINCT FROM b.v");
    String match = "a.t " + operator + " b.t";
    String reversed =
        "b.t " + operator.replace('>', '.').replace('<', '>').replace('.', '<') + " a.t";
    for (String order : List.of("merge_order='key'", "merge_order='time'")) {
      assertMerged(
          TINY_BLOCKS + hinted(ASOF.formatted("lt", "LEFT ASOF", "rt", match, "a.v = b.v"), order),
          keyed);
      assertMerged(
          hinted(ASOF.formatted("lt", "ASOF", "rt", reversed, "a.v = b.v"), order),
          "SELECT * FROM (" + keyed + ") WHERE n IS NOT NULL");
    }
    assertMerged(
        hinted(ASOF.formatted("lt", "LEFT ASOF", "rt", match, "true")), nearest.formatted("TRUE"));
  }

  @Test
  public void aHintThatThePlannerLosesIsRecovered() throws Exception {
    String asof = ASOF.formatted("lt", "ASOF", "rt", "a.t >= b.t", "a.v = b.v");
    for (String sql :
        List.of(
            asof + " WHERE a.k > 5",
            "SELECT COUNT(*) FROM (" + asof + ")",
            "SELECT * FROM (" + asof + ") ORDER BY id LIMIT 9")) {
      Answers.assertSameInAnyOrder(merged(hinted(sql)), engine.query(sql).rows());
    }
    assertPlan("WITH x AS (" + asof + ") " + hinted("SELECT * FROM x"), "SORTED_MERGE_JOIN");
    assertPlan("SELECT * FROM (" + hinted(asof) + ") WHERE id > 3", "SORTED_MERGE_JOIN");
  }

  @Test
  public void theOptionNeedsNoHintAndLeavesOtherJoinsAlone() throws Exception {
    String option = "SET sortedAsofJoin=true; ";
    String asof = ASOF.formatted("lt", "ASOF", "rt", "a.t >= b.t", "a.v = b.v");
    Answers.assertSameInAnyOrder(merged(option + asof), engine.query(asof).rows());
    assertPlan(option + "SELECT a.id FROM l a JOIN r b ON a.k = b.k", "!SORTED_MERGE");
    assertPlan(asof, "!SORTED_MERGE");
  }
}

package io.pinotsorted.multistage;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.testkit.oracle.Answers;
import java.util.List;
import java.util.stream.Stream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Steps and aggregates that stay on columns give what Pinot's own operators give on rows. */
public class ColumnarTest extends EngineTestBase {
  private static final String FROM = " FROM l a FULL JOIN r b ON a.k = b.k";

  @DataProvider
  static Object[] values() {
    return new Object[] {
      "a.v + b.t",
      "a.v - b.v",
      "a.d * b.f",
      "a.f + b.f",
      "a.t / (b.v + 1)",
      "MOD(a.t, b.v + 1)",
      "ABS(a.d - b.d)",
      "0 - a.v - b.v",
      "CAST(a.d + b.d AS INT)",
      "CAST(a.t + b.t AS FLOAT)",
      "CAST(a.v * b.v AS VARCHAR)",
      "a.m + b.m",
      "a.ts < b.ts",
      "a.s = b.s",
      "a.v < b.d",
      "a.f >= b.t",
      "a.y <> b.y",
      "CONCAT(a.s, b.s, '-')",
      "COALESCE(a.v, b.v, -1)",
      "CASE WHEN a.v > b.v THEN a.s ELSE b.s END",
      "CASE WHEN a.v > b.v THEN a.t WHEN a.v < 3 THEN NULL ELSE b.t END",
      "CASE WHEN a.v = b.v THEN a.d END",
      "CASE WHEN a.v < b.v THEN a.v ELSE b.d END",
      "a.v > 4 AND b.v > 4",
      "a.v > 4 OR b.v > 4",
      "NOT (a.v > 4 OR b.v IS NULL)",
      "(a.v < b.v) IS NOT TRUE",
      "a.v + b.v IN (3, 7)"
    };
  }

  @DataProvider
  static Object[] aggregates() {
    return new Object[] {
      "COUNT(*)",
      "COUNT(a.s)",
      "SUM(a.v)",
      "SUM(b.t)",
      "MIN(a.d)",
      "MAX(b.f)",
      "AVG(a.v)",
      "SUM(a.m)",
      "COUNT(DISTINCT b.s)",
      "DISTINCTCOUNTHLL(a.t)",
      "MINMAXRANGE(a.v)",
      "PERCENTILE(a.t, 50)",
      "BOOL_OR(a.v > b.v)",
      "SUM(a.v) FILTER (WHERE a.v < b.v)"
    };
  }

  @Test(dataProvider = "values")
  public void aProjection(String value) throws Exception {
    assertSameAsPinot("SELECT a.id, b.id, " + value + FROM);
  }

  @Test(dataProvider = "values")
  public void aFilterAndAResidual(String value) throws Exception {
    String condition = "(%s) IS NOT NULL AND (a.v <> b.v OR a.t > 50)".formatted(value);
    assertSameAsPinot("SELECT a.id, b.id" + FROM + " WHERE a.id IS NULL OR " + condition);
    assertSameAsPinot("SELECT a.id, b.id" + FROM + " AND " + condition);
  }

  @Test(dataProvider = "aggregates")
  public void anAggregate(String call) throws Exception {
    for (String sql :
        List.of(
            "SELECT " + call + FROM, "SELECT a.s, b.v, " + call + FROM + " GROUP BY a.s, b.v")) {
      assertSameAsPinot(sql);
      boolean folds = call.matches("(COUNT|SUM|MIN|MAX|AVG)\\((?!DISTINCT).*");
      assertPlan(hinted(sql), folds ? "COLUMNAR_AGGREGATE" : "KEEP_COLUMNS", "!MAKE_ROWS");
    }
  }

  @Test
  public void anAggregateOfNoRowsStillHasOneRow() throws Exception {
    String sql =
        "SELECT COUNT(*), COUNT(a.v), SUM(a.v), MIN(b.v), MAX(a.v), AVG(a.v), COUNT(*) FILTER (WHERE a.v > 1)"
            + FROM
            + " WHERE a.id + b.id < -1";

    assertSameAsPinot(sql);
    assertPlan(hinted(sql), "COLUMNAR_AGGREGATE");
  }

  @Test
  public void anyOtherReaderGetsRows() throws Exception {
    for (String select :
        List.of("ARRAY_LENGTH(ARRAY_AGG(a.s, 'STRING'))", "RANK() OVER (ORDER BY a.v)")) {
      assertSameAsPinot("SELECT " + select + FROM);
      assertPlan(hinted("SELECT " + select + FROM), "MAKE_ROWS", "!KEEP_COLUMNS");
    }
  }

  @Test
  public void unnestAboveAJoin() throws Exception {
    assertSameAsPinot(
        "SELECT j.id, u.tag, u.place FROM (SELECT a.tags, b.id FROM tagged a JOIN r b ON a.k = b.k) j CROSS JOIN UNNEST(j.tags) WITH ORDINALITY AS u(tag, place)");
  }

  @Test
  public void aColumnThatNobodyReadsIsNotSent() throws Exception {
    String plan =
        engine.explainAskingServers(
            hinted("SELECT a.id FROM lt a JOIN rt b ON b.t BETWEEN a.t - 1 AND a.t + 1"));
    assertTrue(plan.contains("selectList=[[t, id]]") && plan.contains("selectList=[[t]]"), plan);
  }

  @Test
  public void aColocatedJoinSendsNoRowBetweenServers() throws Exception {
    String join = "SELECT a.id, b.id FROM %s a JOIN %s b ON a.k = b.k";
    assertEquals(
        rawMessagesToJoin(hinted(join.formatted("pl", "pr"), "is_colocated_by_join_keys='true'")),
        0);
    assertTrue(rawMessagesToJoin(hinted(join.formatted("l", "r"))) > 0);
  }

  private int rawMessagesToJoin(String sql) throws Exception {
    JsonNode join = engine.query(sql).stageStats().at("/children/0/children/0/children/0");
    assertEquals(join.path("type").asText(), "HASH_JOIN");
    return Stream.of(0, 1)
        .mapToInt(side -> join.get("children").get(side).path("rawMessages").asInt())
        .sum();
  }

  private void assertSameAsPinot(String sql) throws Exception {
    List<List<Object>> expected = engine.query(sql).rows();
    assertFalse(expected.isEmpty(), sql);
    for (String options : List.of("", TINY_BLOCKS)) {
      Answers.assertSameInAnyOrder(merged(options + hinted(sql)), expected, sql);
    }
  }
}

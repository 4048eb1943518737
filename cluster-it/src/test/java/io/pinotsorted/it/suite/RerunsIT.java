package io.pinotsorted.it.suite;

import static io.pinotsorted.testkit.oracle.Answers.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.it.cluster.Answer;
import io.pinotsorted.it.cluster.Await;
import io.pinotsorted.it.cluster.Rerun;
import io.pinotsorted.it.table.Table;
import java.io.IOException;
import java.util.List;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What must not be run again. The plain {@code broker} fails any query that is. */
public class RerunsIT extends PromiseTest {
  private static final int FEW_ROWS = 1000;
  private static final int ENOUGH_TO_MERGE = 15_000;
  private static final String OUR_ERROR = "SORTED_SERVER_PLUGIN_MISSING";

  @BeforeClass
  public void loadTables() throws IOException {
    load(
        table("once", FEW_ROWS),
        table("switched_off", FEW_ROWS),
        table("imitated", ENOUGH_TO_MERGE),
        table("miscast", ENOUGH_TO_MERGE));
  }

  /** A join of Pinot's own that fails leaves blocks behind, which no later test must answer for. */
  @AfterClass(alwaysRun = true)
  public void forgetWhatFailedQueriesLeft() throws IOException {
    assertNothingLeft(mailbox -> true);
  }

  @Test
  public void aUsersTextIsNotTakenForOurError() throws IOException {
    String join = AUTO + "SELECT COUNT(*) FROM imitated a JOIN imitated b ON a.k = b.k";
    for (String sql :
        List.of(
            "SELECT " + OUR_ERROR + " FROM imitated",
            "SELECT \"" + OUR_ERROR + ": a server lacks the plugin\" FROM imitated",
            "SELECT k, CAST(word AS INT) FROM imitated ORDER BY k LIMIT 5")) {
      for (Engine engine : Engine.values()) {
        assertFails(engine.ask(broker, AUTO + sql));
        assertContains(broker.query(join).report(), "merged join");
      }
    }
  }

  @DataProvider
  public Object[][] pinotsErrors() {
    return new Object[][] {
      {Engine.SINGLE_STAGE, "SELECT k FROM SORTED_EVENTS"},
      {Engine.MULTI_STAGE, "SELECT k FROM SORTED_EVENTS"},
      {Engine.SINGLE_STAGE, "SELECT k, CAST(UPPER(name) AS INT) FROM miscast ORDER BY k LIMIT 5"},
      {Engine.MULTI_STAGE, "SELECT k, CAST(UPPER(name) AS INT) FROM miscast ORDER BY k LIMIT 5"},
      {Engine.SINGLE_STAGE, "SELECT k, SUM(CAST(name AS INT)) FROM miscast GROUP BY k ORDER BY k"},
      {
        Engine.MULTI_STAGE,
        "SELECT CAST(CONCAT(a.name, b.name) AS INT) FROM miscast a JOIN miscast b ON a.k = b.k"
      },
    };
  }

  @Test(dataProvider = "pinotsErrors")
  public void pinotsOwnErrorIsNotRunAgain(Engine engine, String sql) throws IOException {
    assertFails(engine.ask(broker, sql));
    assertFailsWithNoRows(engine.ask(broker, AUTO + sql));
  }

  @DataProvider
  public Object[][] pivots() {
    return new Object[][] {
      {"SELECT k, n FROM switched_off UNPIVOT (n FOR source IN (u, v))"},
      {
        "SELECT k, a FROM (SELECT k, u, v FROM switched_off) PIVOT (SUM(v) FOR u IN (1 AS a, 2 AS b))"
      },
    };
  }

  @Test(dataProvider = "pivots")
  public void disabledReachesATableUnderAPivot(String select) throws IOException {
    new LiveSwitch(cluster).onTable("switched_off", "DISABLED");
    Await.until(
        "the table is disabled",
        () -> broker.query("SELECT MAX(k) FROM switched_off").report().startsWith("DISABLED"));
    Answer answer = broker.query(ON + select + " ORDER BY k LIMIT 3");
    assertEquals(answer.rows().size(), 3);
    assertTrue(answer.report().startsWith("DISABLED"), describe(answer));
    assertFalse(answer.report().contains("merged"), describe(answer));
  }

  @DataProvider
  public Object[][] trimSizes() {
    return new Object[][] {
      {Engine.SINGLE_STAGE, "SET minServerGroupTrimSize = 1; SELECT"},
      {Engine.SINGLE_STAGE, "SET minSegmentGroupTrimSize = 1; SELECT"},
    };
  }

  /** Pinot sets no flag for a server's last trim, so only the rows show it. */
  @Test(dataProvider = "trimSizes")
  public void aQueryThatStatesATrimSizeIsLeftCut(Engine engine, String select) throws IOException {
    String top = " u, SUM(v) FROM once GROUP BY u ORDER BY SUM(v) DESC LIMIT 1";
    Answer whole = assertExact(engine, "SELECT" + top, List.of(row(500, FEW_ROWS + 1)));
    Answer cut = engine.ask(broker, AUTO + select + top);
    assertEquals(cut.rows().size(), 1);
    assertNotEquals(cut.rows(), whole.rows(), describe(cut));
  }

  @DataProvider
  public Object[][] smallQueries() {
    return new Object[][] {
      {"SELECT k, COUNT(*) FROM once GROUP BY k ORDER BY k DESC LIMIT 3"},
      {"SELECT u, COUNT(*) FROM once GROUP BY u ORDER BY u LIMIT 3"},
      {"SELECT u, SUM(v) FROM once GROUP BY u ORDER BY SUM(v) DESC, u LIMIT 3"},
      {"SELECT k, SUM(v) FROM once GROUP BY k HAVING SUM(v) > 1000 ORDER BY k LIMIT 3"},
      {"SELECT u, COUNT(*) FROM once WHERE u = 7 GROUP BY u"},
      {"SELECT DISTINCT u FROM once ORDER BY u LIMIT 3"},
      {"SELECT k, v FROM once ORDER BY k, v LIMIT 3"},
      {"SELECT COUNT(*), SUM(v), SUM(CAST(v AS BIGINT)) FROM once"},
    };
  }

  @Test(dataProvider = "smallQueries")
  public void anAnswerThatWasExactIsNotRunAgain(String sql) throws IOException {
    for (Engine engine : Engine.values()) {
      Answer answer = assertExact(engine, sql, engine.ask(broker, sql).rows());
      assertFalse(answer.ranAgain(Rerun.EXACT), describe(answer));
    }
  }

  /**
   * Both servers have every {@code k} in order, and every {@code u} out of order. A key's {@code v}
   * add up to {@code rows}, but to one more for the middle key, which is at neither server's top.
   */
  private static Table table(String name, int rows) {
    Table table = LargeTables.keyAndValue(name).column("u", DataType.INT);
    table.column("name", DataType.STRING).column("word", DataType.STRING);
    String word = OUR_ERROR + ": a server lacks the plugin";
    table.segment(
        0, rows, k -> new Object[] {k, k == rows / 2 ? k + 1 : k, k * 7 % rows, "x", word});
    table.segment(1, rows, k -> new Object[] {k, rows - k, k * 7 % rows, "x", word});
    return table;
  }
}

package io.pinotsorted.orderby.group;

import static io.pinotsorted.testkit.table.TestTable.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestBroker;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.Eventually;
import io.pinotsorted.testkit.table.TestTable;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.utils.CommonConstants.Server;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** More groups than servers keep, each spread over the servers, through a broker that checks. */
public class ExactGroupsTest {
  private static final String AUTO = "SET sortedExecution = 'AUTO'; ";
  private static final int KEYS = 120_000;

  /** A budget that no other test has, so that these servers' resources are their own. */
  private static final Map<String, Object> SERVER = Map.of("sorted.server.memory.bytes", "63M");

  private final Resources resources = Resources.shared(new PinotConfiguration(SERVER));

  private TestTable t;

  /**
   * k is sorted, and u is not. The two segments rank the keys in opposite orders, so the best sums
   * are among the best of neither. Three keys have a third row.
   */
  @BeforeClass
  public void writeSegments() {
    t = new TestTable("t", "k INT, u INT, g INT, v INT, tags INT[]");
    for (int segment = 0; segment < 2; segment++) {
      boolean first = segment == 0;
      t.sealed(
          KEYS,
          k -> {
            int bonus = first && k >= 60_000 && k < 60_003 ? k - 59_999 : 0;
            return row(
                k, shuffled(k), k / 4, (first ? k : KEYS - k) + bonus, row(k % 60_000, k % 7));
          });
    }
    t.sealed(3, i -> row(90_000 + i, shuffled(90_000 + i), 22_500, 0, row(-1)));
  }

  @AfterClass
  public void deleteSegments() {
    t.close();
  }

  @AfterMethod
  public void serversKeepNothing() {
    assertEquals(resources.runningQueries(), 0);
  }

  @DataProvider
  static Object[][] cutShort() {
    return new Object[][] {
      {
        "SELECT k, SUM(v) FROM t GROUP BY k ORDER BY SUM(v) DESC LIMIT 2",
        "60002,120003.0 60001,120002.0"
      },
      {"SELECT MAX(k) FROM t GROUP BY u ORDER BY SUM(v) DESC LIMIT 2 OFFSET 1", "60001.0 60000.0"},
      {
        "SELECT k FROM t GROUP BY k ORDER BY 2 * AVG(v) DESC, DISTINCTCOUNTHLL(g, 4) LIMIT 1",
        "60002"
      },
      {
        "SELECT k, COUNT(*) FROM t GROUP BY k HAVING COUNT(*) > 2 ORDER BY k LIMIT 5",
        "90000,3 90001,3 90002,3"
      },
      {"SELECT k AS n FROM t GROUP BY k HAVING COUNT(*) > 2 ORDER BY n LIMIT 1 OFFSET 1", "90001"},
      {"SELECT g FROM t GROUP BY g, k HAVING SUM(v) = 120003", "15000"},
      {
        "SELECT k, SUM(v) FILTER (WHERE k <> 60002) FROM t GROUP BY k ORDER BY 2 DESC LIMIT 1",
        "60001,120002.0"
      },
    };
  }

  @Test(dataProvider = "cutShort")
  public void whatServersCutIsAskedForAgain(String sql, String expected) {
    for (int servers = 1; servers <= 2; servers++) {
      TestBroker broker = TestBroker.checking(servers, SERVER);
      BrokerResponseNative response = broker.respond(t, AUTO + sql);

      assertEquals(Answer.text(response.getResultTable().getRows()), expected, "on " + servers);
      assertFalse(response.isGroupsTrimmed() || response.isPartialResult());
      assertTrue(servers == 1 || broker.tookExactPath());
    }
    ResultTable unchecked = new TestBroker(2).attempt(t, AUTO + sql).getResultTable();
    assertTrue(unchecked == null || !Answer.text(unchecked.getRows()).equals(expected));
  }

  @DataProvider
  static Object[][] exactAtOnce() {
    return new Object[][] {
      {"SELECT k, COUNT(*) FROM t GROUP BY k ORDER BY k DESC LIMIT 1 OFFSET 1", "119998,2"},
      {"SELECT k, COUNT(*) FROM t GROUP BY k LIMIT 2", "0,2 1,2"},
      {"SELECT DISTINCT k FROM t ORDER BY k LIMIT 1 OFFSET 1", "1"},
      {
        "SELECT k, SUM(v) FROM t GROUP BY k HAVING MAX(k) > 4000 ORDER BY k LIMIT 1",
        "4001,120000.0"
      },
      {"SELECT g, k FROM t GROUP BY g, k ORDER BY g, MIN(v) DESC LIMIT 2", "0,3 0,2"},
      {
        "SELECT MOD(k, 9000), k FROM t WHERE k < 18000 GROUP BY 1, 2 ORDER BY 1, MIN(v) DESC LIMIT 1",
        "0.0,9000"
      },
      {"SELECT MOD(k, 3) FROM t GROUP BY 1 ORDER BY MAX(k) DESC LIMIT 1", "2.0"},
      {"SELECT k FROM t WHERE k = 90000 LIMIT 5 OFFSET 2", "90000"},
      {"SELECT COUNT(*) FROM t LIMIT 1 OFFSET 1", ""},
    };
  }

  @Test(dataProvider = "exactAtOnce")
  public void whatWasExactIsAskedForOnce(String sql, String expected) {
    for (int servers = 1; servers <= 2; servers++) {
      TestBroker broker = TestBroker.checking(servers, SERVER);

      assertEquals(broker.text(t, AUTO + sql), expected, "on " + servers);
      assertEquals(broker.requests(), 1);
    }
  }

  @DataProvider
  static Object[] negations() {
    return new Object[] {
      "NOT (v = 7)",
      "v NOT BETWEEN 6 AND 8",
      "s NOT LIKE 'x%'",
      "NOT (v = 7 AND s = 'x')",
      "NOT (v = 7 OR s = 'x')",
      "g >= 0 AND NOT (v = 7)",
      "g < 0 OR NOT (v = 7)",
    };
  }

  @Test(dataProvider = "negations")
  public void aFilteredAggregateLeavesOutTheRowsThatANegationDoes(String where) {
    try (TestTable rows =
        new TestTable("t", "g INT, v INT, s STRING").with("2,1,a 9,7,x 1,2,b 2,3,c 8,7,x")) {
      TestBroker broker = TestBroker.checking(1, SERVER);
      String from = "COUNT(*) FILTER (WHERE v > 1) FROM t WHERE " + where;

      assertEquals(broker.text(rows, AUTO + "SELECT " + from), "2");
      assertEquals(
          broker.text(rows, AUTO + "SELECT g, " + from + " GROUP BY g ORDER BY g"), "1,1 2,1");
    }
  }

  @Test
  public void aNullKeyDoesNotHideThatPinotDroppedGroups() {
    try (TestTable nulls = new TestTable("t", "k INT").with("3 null 2 1")) {
      String sql =
          "SET enableNullHandling = true; SET numGroupsLimit = 3; SELECT k + 1, COUNT(*) FROM t GROUP BY 1 ORDER BY 1";

      assertFalse(new TestBroker(1).respond(nulls, sql).isNumGroupsLimitReached());
      assertEquals(
          TestBroker.checking(1, SERVER).text(nulls, AUTO + sql), "2.0,1 3.0,1 4.0,1 null,1");
    }
  }

  @Test
  public void aNullKeyBesideAFullArrayOfGroupsIsCounted() {
    int full = Server.DEFAULT_QUERY_EXECUTOR_MAX_INITIAL_RESULT_HOLDER_CAPACITY;
    try (TestTable nulls = new TestTable("t", "k INT")) {
      nulls.sealed(full + 1, i -> row(i == full ? null : i * 7919 % full));
      String sql =
          "SET enableNullHandling = true; SELECT k, COUNT(*) FROM t GROUP BY k ORDER BY MAX(k) DESC NULLS FIRST LIMIT 2";
      assertFails(new TestBroker(1).attempt(nulls, sql), "out of bounds");
      assertEquals(TestBroker.checking(1, SERVER).text(nulls, AUTO + sql), "null,1 9999,1");
    }
  }

  @Test
  public void aQueryMayAskForItsGroupsToBeTrimmed() {
    TestBroker broker = TestBroker.checking(2, SERVER);
    String sql =
        "SET minServerGroupTrimSize = 10; SELECT k FROM t GROUP BY k ORDER BY SUM(v) DESC LIMIT 1";

    assertTrue(broker.respond(t, AUTO + sql).isGroupsTrimmed());
    assertEquals(broker.requests(), 1);
  }

  @Test
  public void groupsThatCannotStreamAreExactUpToPinotsCap() {
    TestBroker broker = TestBroker.checking(2, SERVER);
    String sql = AUTO + "SELECT tags, COUNT(*) FROM t GROUP BY tags ORDER BY SUM(v), tags LIMIT 2";

    assertEquals(broker.text(t, sql), "-1,3 7,4");
    assertTrue(broker.tookExactPath());
    assertFails(broker, "SET numGroupsLimit = 50000; " + sql, "SORTED_INCOMPLETE_RESULT");
  }

  @Test
  public void aFailureOnTheExactPathIsNamedAndLeavesNothing() {
    String sql = AUTO + "SELECT k FROM t GROUP BY k ORDER BY SUM(v) DESC LIMIT 1";

    assertFails(
        TestBroker.checking(2, SERVER),
        "SET sortedMemoryBytes = '1M'; SET sortedSpillBytes = '1K'; " + sql,
        "SORTED_SPILL_LIMIT");
    assertFails(
        TestBroker.checking(2, SERVER)
            .beforeRequest(
                number -> {
                  if (number == 2) {
                    throw QueryErrorCode.SERVER_NOT_RESPONDING.asException("it died");
                  }
                }),
        sql.replace("SUM(v)", "AVG(v) + MAX(v) + MIN(v) + SUM(v)"),
        "it died");
  }

  @Test
  public void groupsThatNobodyReadsAreFreedAtTheDeadline() throws InterruptedException {
    TestServer.Request request =
        new TestServer(SERVER)
            .request(
                t,
                AUTO
                    + "SET sortedGroupPagesOpen = 'id 1 999999 1 0 true true'; SELECT k, COUNT(*) FROM t GROUP BY k");
    request.query().setEndTimeMs(System.currentTimeMillis() + 3000);

    assertEquals(request.collect().rows().size(), 1);
    assertEquals(resources.runningQueries(), 1);
    Eventually.holds("the groups are freed", () -> resources.runningQueries() == 0);
  }

  @Test
  public void aSumOfLongsThatOverflowsFailsByName() {
    try (TestTable large = new TestTable("t", "k INT, x LONG").with("1,9223372036854775807 1,1")) {
      for (String groups : List.of("", " GROUP BY k", " GROUP BY MOD(k, 2)")) {
        assertFails(
            TestBroker.checking(1, SERVER)
                .attempt(large, AUTO + "SELECT SUMLONG(x) FROM t" + groups),
            "SORTED_SUM_OVERFLOW");
      }
    }
  }

  private void assertFails(TestBroker broker, String sql, String part) {
    assertFails(broker.attempt(t, sql), part);
  }

  private static void assertFails(BrokerResponseNative response, String part) {
    assertTrue(
        response.getExceptions().toString().contains(part), response.getExceptions().toString());
    assertNull(response.getResultTable());
  }

  private static int shuffled(int k) {
    return (int) (k * 7919L % KEYS);
  }
}

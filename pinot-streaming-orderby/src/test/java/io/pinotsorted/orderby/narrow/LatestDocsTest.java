package io.pinotsorted.orderby.narrow;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.spi.FirstRows;
import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.Feed;
import io.pinotsorted.orderby.testing.TestBroker;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.oracle.Answers;
import io.pinotsorted.testkit.oracle.Oracle;
import io.pinotsorted.testkit.table.Column.Storage;
import io.pinotsorted.testkit.table.TestTable;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

public class LatestDocsTest {
  private static final String AUTO = "SET sortedExecution = 'AUTO'; ";
  private static final String ROWS =
      "SELECT device, ts, v, id FROM t%s ORDER BY device LIMIT 2147483647";
  private static final SortKey LATEST = new SortKey(1, DataType.LONG, false, false);
  private static final int EACH = 1200;

  private final TestServer server = new TestServer();
  private int narrowed;

  @Test
  public void olderSegmentsAreNotRead() {
    for (int segments : new int[] {3, 21}) {
      try (TestTable t = Feed.steady(segments, EACH, true, Storage.DICTIONARY)) {
        TestServer.Request window =
            server.request(t, ROWS.formatted("")).askingFor(new FirstRows(List.of(0), LATEST, 2));
        Answer rows = window.stream();
        assertEquals(rows.rows().size(), 24);
        assertEquals(rows.stat(MetadataKey.NUM_DOCS_SCANNED) + window.docsToNarrow(), EACH + 24);
        for (String call : List.of("MAX(ts)", "LASTWITHTIME(v, ts, 'INT'), MAX(ts)", "MIN(ts)")) {
          String sql = AUTO + "SELECT device, " + call + " FROM t GROUP BY device LIMIT 100";
          assertEquals(
              server.request(t, sql).collect().stat(MetadataKey.NUM_DOCS_SCANNED), EACH + 12, sql);
        }
      }
    }
  }

  @Test
  public void aKeyThatWentQuietIsFoundInItsOwnRowsAlone() {
    try (TestTable t = Feed.steady(8, EACH, true, Storage.DICTIONARY)) {
      t.sealed(100, n -> TestTable.row(n < 97 ? 5 : 99, n - 1000L, n, -1L));
      String sql =
          AUTO
              + "SELECT device, LASTWITHTIME(v, ts, 'INT') FROM t GROUP BY device ORDER BY device DESC LIMIT 1";
      assertEquals(new TestBroker(1).storedRows(t, sql), Answers.parse("99,99"));
      assertTrue(
          server.request(t, sql).collect().stat(MetadataKey.NUM_DOCS_SCANNED) <= EACH + 3 + 13);
    }
  }

  @Test
  public void otherQueriesReadEveryRow() {
    try (TestTable t = Feed.steady(4, EACH, true, Storage.DICTIONARY)) {
      for (String sql :
          List.of(
              AUTO + "SELECT device, MAX(ts), COUNT(*) FROM t GROUP BY device",
              AUTO + "SELECT device, MAX(ts), MIN(ts) FROM t GROUP BY device",
              AUTO + "SELECT device, MAX(ts), MAX(id) FROM t GROUP BY device",
              AUTO + "SELECT device, MAX(ts) FROM t WHERE RAND() + v > -1 GROUP BY device",
              "SELECT device, MAX(ts) FROM t GROUP BY device")) {
        assertEquals(
            server.request(t, sql + " LIMIT 100").collect().stat(MetadataKey.NUM_DOCS_SCANNED),
            4 * EACH,
            sql);
      }
    }
  }

  @Test
  public void randomTablesAgreeWithH2() {
    Seeds.forEach(
        16,
        random -> {
          try (TestTable t = Feed.random(random, 900);
              Oracle oracle = new Oracle()) {
            oracle.load(t);
            for (int i = 0; i < 6; i++) {
              checkRanks(random, t, oracle);
              checkGroups(random, t, oracle);
            }
          }
        });
    assertTrue(narrowed > 30, "Only " + narrowed + " were narrowed");
  }

  /**
   * Every row up to the rank must be there, with all that tie with it, and no row that is not the
   * table's.
   */
  private void checkRanks(Random random, TestTable t, Oracle oracle) throws SQLException {
    SortKey by = new SortKey(1, DataType.LONG, random.nextInt(4) == 0, random.nextBoolean());
    int count = oneOf(random, 1, 1, 3);
    String where = Feed.where(random);
    String options = TestServer.NULLS + oneOf(random, "", "", "", "SET sortedMemoryBytes = 0; ");
    TestServer.Request request =
        server
            .request(t, options + ROWS.formatted(where))
            .askingFor(new FirstRows(List.of(0), by, count));
    List<List<Object>> kept = Answers.of(request.stream().rows());
    narrowed += request.docsToNarrow() > 0 ? 1 : 0;
    List<List<Object>> needed =
        oracle.query(
            "SELECT device, ts, v, id FROM t%s QUALIFY RANK() OVER (PARTITION BY device ORDER BY ts %s NULLS %s) <= %d"
                .formatted(
                    where, by.ascending() ? "" : "DESC", by.nullsLast() ? "LAST" : "FIRST", count));
    assertTrue(new HashSet<>(kept).containsAll(needed), by + " " + count + where);
    assertTrue(new HashSet<>(oracle.query("SELECT * FROM t" + where)).containsAll(kept), where);
  }

  /** Rows that tie on the time may give any of their values, so the time is the value here. */
  private void checkGroups(Random random, TestTable t, Oracle oracle) throws SQLException {
    String end = oneOf(random, "MAX", "MAX", "MIN");
    String where = Feed.where(random);
    String sql =
        "SELECT device, %s(ts) FROM t%s GROUP BY device ORDER BY device LIMIT 100"
            .formatted(end, where);
    TestBroker broker = TestBroker.checking(1 + random.nextInt(2), Map.of());
    assertEquals(
        Answers.byValue(broker.storedRows(t, AUTO + TestServer.NULLS + sql)),
        Answers.byValue(oracle.query(sql)),
        sql);
    String last =
        "SELECT device, %sWITHTIME(v, id, 'INT') FROM t%s GROUP BY device ORDER BY device LIMIT 100"
            .formatted(end.equals("MAX") ? "LAST" : "FIRST", where);
    Set<List<Object>> actual = new HashSet<>(broker.storedRows(t, AUTO + TestServer.NULLS + last));
    String counted =
        (where.isEmpty() ? " WHERE TRUE" : " WHERE (" + where.substring(" WHERE ".length()) + ")")
            + " AND v IS NOT NULL";
    assertTrue(
        actual.containsAll(
            oracle.query(
                "SELECT device, v FROM t%s QUALIFY id = %s(id) OVER (PARTITION BY device)"
                    .formatted(counted, end))),
        last + actual);
  }
}

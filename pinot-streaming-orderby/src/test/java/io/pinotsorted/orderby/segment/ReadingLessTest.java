package io.pinotsorted.orderby.segment;

import static io.pinotsorted.testkit.Seeds.oneOf;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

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
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.segment.spi.SegmentContext;
import org.testng.annotations.Test;

/** Unsorted segments under a limit, and {@code DISTINCT} on the sorted key. */
public class ReadingLessTest {
  private static final String AUTO = "SET sortedExecution = 'AUTO'; ";
  private static final int EACH = 24_000;
  private static final String ROWS = "SELECT ts FROM t WHERE ts >= 30000 ORDER BY ts DESC LIMIT 3";
  private static final String BUCKETS =
      "SELECT DATETRUNC('SECOND', ts), device, COUNT(*) FROM t WHERE ts >= 30000 GROUP BY 1, 2 ORDER BY 1 DESC, 2 LIMIT 3";

  private final TestServer server = new TestServer();

  @Test
  public void anUnsortedSegmentReadsOnlyItsLatestKeys() {
    for (Storage storage : List.of(Storage.DICTIONARY, Storage.RANGE)) {
      try (TestTable t = Feed.steady(3, EACH, true, storage)) {
        for (String sql : List.of(ROWS, BUCKETS)) {
          Answer answer = server.request(t, AUTO + sql).collect();
          assertTrue(answer.stat(MetadataKey.NUM_DOCS_SCANNED) <= EACH / 2, sql);
          assertEquals(
              answer.stat(MetadataKey.NUM_ENTRIES_SCANNED_IN_FILTER) == 0,
              storage == Storage.RANGE);
        }
      }
    }
  }

  @Test
  public void aConsumingSegmentIsNotScannedWholeAndItsNewRowsAreSeen() {
    try (TestTable t =
        Feed.steady(1, EACH, false, Storage.DICTIONARY).consuming(Feed.steadyRows(EACH, EACH))) {
      Answer first = server.request(t, AUTO + ROWS).collect();
      assertEquals(first.text(), "47999 47998 47997");
      assertTrue(first.stat(MetadataKey.NUM_DOCS_SCANNED) < EACH / 10);
      assertTrue(first.stat(MetadataKey.NUM_ENTRIES_SCANNED_IN_FILTER) < EACH / 4);

      t.ingest(1, 1, 90_000L, 0, 0L);
      t.ingest(1, 1, 5L, 0, 0L);
      assertEquals(server.request(t, AUTO + ROWS).collect().text(), "90000 47999 47998");
      assertEquals(
          server.request(t, AUTO + "SELECT ts FROM t ORDER BY ts LIMIT 8").collect().text(),
          "0 1 2 3 4 5 5 6");
    }
  }

  /** Pinot's pruner leaves the segments that the filter can match, as it is done here. */
  @Test
  public void aTimeFilterNeverTurnsMergingOff() {
    for (boolean byDevice : new boolean[] {false, true}) {
      try (TestTable t =
          Feed.steady(3, 12_000, byDevice, Storage.DICTIONARY)
              .consuming(Feed.steadyRows(36_000, 3000))) {
        for (int first = 0; first < 4; first++) {
          for (String sql : List.of(ROWS, BUCKETS)) {
            String plan =
                server.request(t.schema(), t.segments().subList(first, 4), AUTO + sql).explain();
            assertTrue(plan.contains("_STREAMING("), plan);
          }
        }
      }
    }
  }

  /** Neighbours then overlap, and the column is not the table's time. */
  @Test
  public void norDoLateRowsInTheFewSegmentsThatAreLeft() {
    try (TestTable t = Feed.steady(0, 0, true, Storage.DICTIONARY)) {
      for (int segment = 0; segment < 3; segment++) {
        List<Object[]> rows = Feed.steadyRows(30_000L + 3000 * segment, 3000);
        rows.get(5)[1] = 29_500L + 3000 * segment;
        rows.sort(Comparator.comparing(row -> (Integer) row[0]));
        t.sealed(rows);
      }
      for (int first = 0; first < 2; first++) {
        List<SegmentContext> left = t.segments().subList(first, 3);
        assertTrue(server.request(t.schema(), left, AUTO + ROWS).explain().contains("_STREAMING("));
        String latest = AUTO + "SELECT device, MAX(ts) FROM t GROUP BY device LIMIT 100";
        assertEquals(
            server.request(t.schema(), left, latest).collect().stat(MetadataKey.NUM_DOCS_SCANNED),
            3000 + 12);
      }
    }
  }

  @Test
  public void distinctStopsAtEachKeysFirstMatch() {
    try (TestTable t = Feed.steady(2, EACH, true, Storage.DICTIONARY)) {
      for (String where :
          List.of("v > 10", "v <> 3 AND MOD(id, 50) > 1", "v > 50 OR v IN (1, 2, 3, 4)")) {
        Answer answer =
            server
                .request(t, AUTO + "SELECT DISTINCT device FROM t WHERE " + where + " LIMIT 100")
                .collect();
        assertEquals(answer.rows().size(), 12);
        assertEquals(answer.stat(MetadataKey.NUM_DOCS_SCANNED), 24, where);
        assertTrue(answer.stat(MetadataKey.NUM_ENTRIES_SCANNED_IN_FILTER) < 500, where);
      }
    }
  }

  @Test
  public void randomTablesAgreeWithH2() {
    Seeds.forEach(
        10,
        random -> {
          try (TestTable t = Feed.random(random, 4000);
              Oracle oracle = new Oracle()) {
            oracle.load(t);
            for (int i = 0; i < 14; i++) {
              check(random, t, oracle);
            }
          }
        });
  }

  private static void check(Random random, TestTable t, Oracle oracle) throws SQLException {
    String where = Feed.where(random);
    String direction = oneOf(random, " DESC", " DESC", "", " DESC NULLS LAST", " NULLS FIRST");
    String bucket = "FLOOR(ts / " + oneOf(random, "7.0", "1000.0", "60000.0") + ")";
    String sql =
        oneOf(
                random,
                "SELECT ts, id FROM t%1$s ORDER BY ts%2$s, id",
                "SELECT v, id FROM t%1$s ORDER BY v%2$s, id DESC",
                "SELECT %3$s, id FROM t%1$s ORDER BY 1%2$s, id",
                "SELECT %3$s b, COUNT(*) FROM t%1$s GROUP BY b ORDER BY b%2$s",
                "SELECT %3$s b, device, COUNT(v) FROM t%1$s GROUP BY b, device ORDER BY b%2$s, device",
                "SELECT %3$s b, COUNT(DISTINCT v) FROM t%1$s GROUP BY b ORDER BY b%2$s",
                "SELECT device, COUNT(DISTINCT v), COUNT(DISTINCT id) FROM t%1$s GROUP BY device ORDER BY device%2$s",
                "SELECT DISTINCT device FROM t%1$s ORDER BY device%2$s",
                "SELECT DISTINCT device FROM t%1$s ORDER BY device%2$s")
            .formatted(where, direction, bucket)
            .concat(" LIMIT " + oneOf(random, 1, 5, 60, 200, 50_000));
    String options =
        TestServer.SORTED + TestServer.NULLS + oneOf(random, "", "", "SET sortedMemoryBytes = 0; ");
    assertEquals(
        Answers.byValue(new TestBroker(1 + random.nextInt(2)).storedRows(t, options + sql)),
        Answers.byValue(oracle.query(sql)),
        sql + " over " + t.columns());
  }
}

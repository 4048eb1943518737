package io.pinotsorted.orderby.group;

import static io.pinotsorted.orderby.testing.TestServer.NULLS;
import static io.pinotsorted.orderby.testing.TestServer.SORTED;
import static io.pinotsorted.testkit.table.TestTable.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestBroker;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.table.TestTable;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Small inputs that are known to break streaming groups, with answers worked out by hand. */
public class KnownGroupsTest {
  private static final String SUMS = "SELECT k, SUM(v) FROM t GROUP BY k ORDER BY k";

  @DataProvider
  static Object[][] cases() {
    return new Object[][] {
      {
        "SELECT FLOOR(k / 60), s, COUNT(*) FROM t WHERE k IS NOT NULL GROUP BY 1, 2 ORDER BY 1, 2",
        "0.0,a,2 0.0,b,2 1.0,a,1"
      },
      {SUMS, "10,7.0 20,5.0 70,7.0 null,3.0"},
      {SUMS + " DESC LIMIT 2", "null,3.0 70,7.0"},
      {SUMS + " LIMIT 1", "10,7.0"},
      {"SELECT k, COUNT(v) FROM t GROUP BY k HAVING COUNT(*) > 1 ORDER BY k LIMIT 1", "10,2"},
      {
        "SELECT k, s, MAX(v) FROM t GROUP BY k, s ORDER BY k, s DESC LIMIT 3",
        "10,b,4.0 10,a,3.0 20,b,null"
      },
      {"SELECT k, SUM(v) FROM t GROUP BY k ORDER BY SUM(v), k LIMIT 2", "null,3.0 20,5.0"},
      {"SELECT DISTINCT k FROM t WHERE k IS NOT NULL ORDER BY k LIMIT 3", "10 20 70"},
      {"SELECT k, COUNT(*) FROM t WHERE v > 100 GROUP BY k", ""},
    };
  }

  @Test(dataProvider = "cases")
  public void atAnyBlockSizeOnOneServerOrTwo(String sql, String expected) {
    try (TestTable t =
        new TestTable("t", "k INT, s STRING, v INT")
            .with("null,a,1 10,a,3 20,a,5 / null,b,2 10,b,4 20,b,null 70,a,7")) {
      for (int blockSize : new int[] {1, 2, 10_000}) {
        for (int servers = 1; servers <= 2; servers++) {
          String options = SORTED + NULLS + TestServer.blockSize(blockSize);
          assertEquals(new TestBroker(servers).text(t, options + sql), expected, options + servers);
        }
      }
    }
  }

  @Test
  public void anHourOfDayIsOneGroupAcrossDays() {
    try (TestTable t = new TestTable("t", "ts LONG").sealed(40, half -> row(half * 43_200_000L))) {
      for (String hour :
          List.of(
              "DATETIMECONVERT(ts, '1:MILLISECONDS:EPOCH', '1:HOURS:SIMPLE_DATE_FORMAT:H', '1:HOURS')",
              "HOUR(ts)")) {
        String sql = "SELECT " + hour + ", COUNT(*) FROM t GROUP BY 1 ORDER BY 1";
        assertEquals(new TestBroker(1).text(t, SORTED + sql), "0,20 12,20");
      }
    }
  }

  @Test
  public void theLastKeysSurvivePinotsCap() {
    String sql = "SELECT k, COUNT(*) FROM t GROUP BY k ORDER BY k DESC LIMIT 3";
    try (TestTable t = TestTable.ofInts("k").sealed(400_000, k -> row(k))) {
      TestBroker broker = new TestBroker(1);
      BrokerResponseNative pinots = broker.respond(t, sql);
      BrokerResponseNative ours = broker.respond(t, "SET sortedExecution = 'AUTO'; " + sql);

      assertEquals(Answer.text(ours.getResultTable().getRows()), "399999,1 399998,1 399997,1");
      assertFalse(ours.isNumGroupsLimitReached() || ours.isGroupsTrimmed());
      assertTrue(ours.getNumDocsScanned() < 1000, ours.getNumDocsScanned() + " were read");
      assertNotEquals(pinots.getResultTable().getRows().get(0)[0], 399_999);
    }
  }

  @Test
  public void unsortedGroupsSpillOrFailByName() {
    String sql = "SELECT k, s, COUNT(*) FROM t GROUP BY k, s ORDER BY COUNT(*) DESC LIMIT 1";
    String small = SORTED + "SET sortedMemoryBytes = '200K'; ";
    // Only the first and the last row are in one group.
    try (TestTable t =
        new TestTable("t", "k INT, s STRING")
            .sealed(60_001, i -> row(i * 7919 % 60_000, "s" + i * 31 % 1000))) {
      long spilled = SortedMeter.SORTED_BYTES_SPILLED.count();
      assertEquals(new TestBroker(1).text(t, small + sql), "0,s0,2");
      assertTrue(SortedMeter.SORTED_BYTES_SPILLED.count() > spilled);

      Map.of(
              "SET sortedSpill = false; ", "SORTED_MEMORY_LIMIT",
              "SET sortedSpillBytes = 1000; ", "SORTED_SPILL_LIMIT")
          .forEach(
              (option, error) -> {
                String errors =
                    new TestServer().request(t, small + option + sql).collect().errors().toString();
                assertTrue(errors.contains(error), errors);
              });
    }
  }
}

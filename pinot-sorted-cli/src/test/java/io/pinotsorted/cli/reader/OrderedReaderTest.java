package io.pinotsorted.cli.reader;

import static io.pinotsorted.cli.testing.Command.HINT;
import static io.pinotsorted.cli.testing.Command.assertContains;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.cli.embedded.EmbeddedServer;
import io.pinotsorted.cli.embedded.ProcessToken;
import io.pinotsorted.cli.embedded.ServerSettings;
import io.pinotsorted.cli.files.SegmentSet;
import io.pinotsorted.cli.testing.WithFolder;
import io.pinotsorted.client.OrderedReader;
import io.pinotsorted.client.OrderedRows;
import io.pinotsorted.testkit.Eventually;
import io.pinotsorted.testkit.stream.AssertingStream;
import io.pinotsorted.testkit.table.TestTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.stream.LongStream;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.Assert.ThrowingRunnable;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** The public API, on two servers that hold the even and the odd keys of one table. */
public class OrderedReaderTest extends WithFolder {
  /** Wide enough that a server's half is several times what the network can buffer. */
  private static final String ALL = "SELECT k, concat(s, k, '') AS wide FROM t ORDER BY k";

  private static final String SELF_JOIN = "SELECT " + HINT + " x.k FROM t x JOIN t y ON x.k = y.k";
  private static final int HALF = 100_000;

  private final List<EmbeddedServer> servers = new ArrayList<>();
  private SegmentSet segments;
  private OrderedReader reader;

  @BeforeClass
  void writeTable() throws IOException {
    String text = "x".repeat(100);
    TestTable table =
        new TestTable("t", "k LONG, s STRING")
            .sealed(HALF, i -> new Object[] {2L * i, text})
            .sealed(HALF, i -> new Object[] {2L * i + 1, text});
    segments = SegmentSet.open(table.write(newFolder()), note -> {});
  }

  @AfterClass
  void closeTable() {
    segments.close();
  }

  @BeforeMethod
  void start() throws IOException {
    for (IndexSegment segment : segments.segments()) {
      EmbeddedServer server = EmbeddedServer.start(new ServerSettings());
      server.lendSegment("t", segment);
      servers.add(server);
    }
    reader = builder().build();
  }

  /** Whatever a test did, the servers must come to rest while the connections are still open. */
  @AfterMethod
  void stop() throws InterruptedException {
    for (EmbeddedServer server : servers) {
      Eventually.holds("the server is idle", () -> server.runningQueries() == 0);
      assertEquals(server.segmentReferencesHeldByQueries(), 0);
    }
    reader.close();
    servers.forEach(EmbeddedServer::close);
    servers.clear();
  }

  @Test
  public void mergesAPageAndAddsUpStatistics() {
    try (OrderedRows rows = reader.query("SELECT k FROM t ORDER BY k DESC LIMIT 3 OFFSET 2")) {
      assertEquals(keys(rows), List.of(199_997L, 199_996L, 199_995L));
      assertThrows(NoSuchElementException.class, rows::next);
      assertEquals(rows.statistics().get("totalDocs"), 2L * HALF);
      assertEquals(rows.statistics().get("numSegmentsQueried"), 2L);
      assertEquals(rows.statistics().get("numRowsReceived"), 10L);
      assertEquals(rows.statistics().get("numStreamsStopped"), 0L);
    }
  }

  @Test
  public void convertsStoredTypes() throws IOException {
    Object[] stored = {
      true,
      1_700_000_000_123L,
      new byte[] {1, 2},
      new BigDecimal("1.5"),
      new Object[] {false, true},
      null
    };
    TestTable table =
        new TestTable("u", "b BOOLEAN, ts TIMESTAMP, y BYTES, d BIG_DECIMAL, m BOOLEAN[], n INT")
            .sealed(List.<Object[]>of(stored));
    try (SegmentSet set = SegmentSet.open(table.write(newFolder()), note -> {});
        OrderedReader typed =
            builder()
                .segments(servers.get(0).address(), "u", table.schema(), List.of("u_0"))
                .build()) {
      servers.get(0).lendSegment("u", set.segments().get(0));
      OrderedRows rows = typed.query("SELECT b, ts, y, d, m, n FROM u ORDER BY ts");
      assertEquals(
          rows.schema().toString(),
          "[b(BOOLEAN),ts(TIMESTAMP),y(BYTES),d(BIG_DECIMAL),m(BOOLEAN_ARRAY),n(INT)]");
      Object[] row = rows.next();
      assertFalse(rows.hasNext());
      Object[] expected = {
        true,
        new Timestamp(1_700_000_000_123L),
        stored[2],
        stored[3],
        new boolean[] {false, true},
        null
      };
      assertTrue(Arrays.deepEquals(row, expected), Arrays.deepToString(row));
    }
  }

  @Test
  public void serversWaitForAStalledReaderAndServeOthersMeanwhile() throws InterruptedException {
    try (OrderedRows stalled = reader.query(ALL)) {
      assertEquals(stalled.next()[0], 0L);
      // A whole second export gives the first one ample time to run ahead, if it could.
      assertEquals(keys(reader.query(ALL)).size(), 2 * HALF);
      for (EmbeddedServer server : servers) {
        Eventually.holds("only the stalled query is left", () -> server.runningQueries() == 1);
      }
      assertEquals(keys(stalled), LongStream.range(1, 2 * HALF).boxed().toList());
    }
  }

  @Test
  public void closedRowsNeverLookComplete() {
    OrderedRows rows = reader.query(ALL);
    rows.next();
    rows.close();
    rows.close();
    assertThrows(IllegalStateException.class, rows::hasNext);
    assertEquals(rows.statistics().get("numStreamsStopped"), 2L);
  }

  @Test
  public void aServersDeathFailsTheStreamForGood() {
    OrderedRows rows = reader.query(ALL);
    rows.next();
    servers.get(1).close();
    assertFails(() -> keys(rows), "SORTED_SERVER_FAILED", ":" + servers.get(1).port());
    assertThrows(QueryException.class, rows::hasNext);
  }

  @Test
  public void closingTheReaderFailsItsOpenQueries() {
    OrderedRows rows = reader.query(ALL);
    reader.close();
    assertFails(() -> keys(rows), "SORTED_SERVER_FAILED");
    assertThrows(IllegalStateException.class, () -> reader.query(ALL));
  }

  @Test
  public void aMissingSegmentFailsEvenAQueryThatStopsEarly() {
    try (OrderedReader stale =
        OrderedReader.builder()
            .authorization(ProcessToken.VALUE)
            .segments(servers.get(0).address(), "t", segments.schema(), List.of("t_0", "t_1"))
            .build()) {
      for (String sql : List.of(ALL + " LIMIT 1", SELF_JOIN + " LIMIT 1")) {
        assertFails(() -> keys(stale.query(sql)), "SORTED_INCOMPLETE_RESULT", "t_1");
      }
    }
  }

  @Test
  public void aSegmentDroppedDuringAJoinDoesNotFailIt() {
    try (OrderedRows rows = reader.query(SELF_JOIN + " LIMIT 9000")) {
      rows.next();
      // Gives the servers ample time to answer the first join's checks for missing segments.
      assertEquals(keys(reader.query(SELF_JOIN + " LIMIT 5000")).size(), 5000);
      servers.get(0).dropSegment("t", "t_0");
      assertEquals(keys(rows), LongStream.range(1, 9000).boxed().toList());
    }
  }

  @Test
  public void serversThatDisagreeOnATypeFailTheQuery() throws IOException {
    Path other = new TestTable("t", "k STRING, s STRING").with("1,x / 2,x").write(newFolder());
    try (SegmentSet set = SegmentSet.open(other, note -> {})) {
      servers.get(1).lendSegment("t", set.segments().get(1));
      assertFails(
          () -> keys(reader.query("SELECT k FROM t ORDER BY k")),
          "SORTED_SCHEMA_MISMATCH",
          "k is STRING");
      servers.get(1).close();
    }
  }

  @Test
  public void aTimeOutAndAnInterruptEndTheQuery() throws InterruptedException {
    assertFails(
        () -> {
          OrderedRows rows = reader.query("SET timeoutMs=300; " + ALL);
          Eventually.holds(
              "the servers give up", () -> servers.stream().allMatch(s -> s.runningQueries() == 0));
          keys(rows);
        },
        "SORTED_SERVER_FAILED");

    OrderedRows rows = reader.query(ALL);
    Thread.currentThread().interrupt();
    QueryException cancelled = expectThrows(QueryException.class, () -> keys(rows));
    assertTrue(Thread.interrupted());
    assertEquals(cancelled.getErrorCode(), QueryErrorCode.QUERY_CANCELLATION);
  }

  @Test
  public void aJoinWithALimitOrAnEmptySideStopsItsScans() {
    try (OrderedRows rows = reader.query(SELF_JOIN + " LIMIT 10")) {
      assertEquals(keys(rows), LongStream.range(0, 10).boxed().toList());
      assertEquals(rows.statistics().get("numStreamsStopped"), 4L);
      assertTrue(rows.statistics().get("numRowsReceived") <= 4000, rows.statistics().toString());
    }
    try (OrderedRows rows = reader.query(SELF_JOIN + " WHERE x.k < 0")) {
      assertEquals(keys(rows), List.of());
      assertEquals(rows.statistics().get("numStreamsStopped"), 2L);
    }
  }

  @Test
  public void aJoinWithAFewKeysTellsItsServerToSkip() throws Exception {
    // Wide, or the network would buffer the whole table before the first key is known.
    TestTable table =
        new TestTable("w", "k LONG, s STRING")
            .sealed(40_000, i -> new Object[] {(long) i, "x".repeat(500) + i});
    String join = "SELECT " + HINT + " x.k, x.s FROM w x JOIN w y ON x.k = y.k WHERE ";
    Map<String, List<Long>> keysByFilter =
        Map.of(
            "MOD(y.k, 15000) = 7 ORDER BY x.k", List.of(7L, 15_007L, 30_007L),
            "MOD(y.k, 15000) = 7 ORDER BY x.k DESC", List.of(30_007L, 15_007L, 7L),
            "y.k + 1 > 39998", List.of(39_998L, 39_999L));
    try (SegmentSet set = SegmentSet.open(table.write(newFolder()), note -> {});
        OrderedReader wide =
            builder()
                .segments(servers.get(0).address(), "w", table.schema(), List.of("w_0"))
                .build()) {
      servers.get(0).lendSegment("w", set.segments().get(0));
      for (Map.Entry<String, List<Long>> filter : keysByFilter.entrySet()) {
        try (OrderedRows rows = wide.query(join + filter.getKey())) {
          assertEquals(AssertingStream.passingSkipsOn(() -> keys(rows)), filter.getValue());
          assertTrue(rows.statistics().get("numSeeks") > 0, rows.statistics().toString());
          assertTrue(
              rows.statistics().get("numRowsReceived") < 20_000, rows.statistics().toString());
        }
      }
      Eventually.holds("the server is idle", () -> servers.get(0).runningQueries() == 0);
    }
  }

  @Test
  public void aKeyGroupPastTheBudgetSpillsOrFails() {
    String sql =
        "SET sortedMemoryBytes='64K'; SELECT "
            + HINT
            + " y.k FROM t x JOIN t y ON x.s = y.s WHERE x.k < 2 AND y.k < 5000";
    try (OrderedRows rows = reader.query(sql)) {
      assertEquals(keys(rows).size(), 10_000);
      assertTrue(rows.statistics().get("numBytesSpilled") > 0);
    }
    assertFails(() -> keys(reader.query("SET sortedSpill=false; " + sql)), "SORTED_MEMORY_LIMIT");
  }

  @Test
  public void aBuilderNeedsOneSourceOfTables() {
    assertThrows(IllegalStateException.class, () -> OrderedReader.builder().build());
    assertThrows(
        IllegalStateException.class,
        () ->
            builder().controller(URI.create("http://127.0.0.1:" + servers.get(0).port())).build());
  }

  private OrderedReader.Builder builder() {
    OrderedReader.Builder builder = OrderedReader.builder().authorization(ProcessToken.VALUE);
    for (EmbeddedServer server : servers) {
      builder.segments(server.address(), "t", segments.schema(), server.segmentNames("t"));
    }
    return builder;
  }

  private static List<Object> keys(OrderedRows rows) {
    List<Object> keys = new ArrayList<>();
    rows.forEachRemaining(row -> keys.add(row[0]));
    return keys;
  }

  private static void assertFails(ThrowingRunnable query, String... parts) {
    assertContains(expectThrows(QueryException.class, query).getMessage(), parts);
  }
}

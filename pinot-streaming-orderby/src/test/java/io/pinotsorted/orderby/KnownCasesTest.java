package io.pinotsorted.orderby;

import static io.pinotsorted.orderby.testing.TestServer.NULLS;
import static io.pinotsorted.orderby.testing.TestServer.ON;
import static io.pinotsorted.testkit.table.TestTable.range;
import static io.pinotsorted.testkit.table.TestTable.row;
import static io.pinotsorted.testkit.table.TestTable.values;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.table.Column;
import io.pinotsorted.testkit.table.TestTable;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

/** Small inputs that break merges. A server sends limit + offset rows, with the keys first. */
public class KnownCasesTest {
  private static final int[] BLOCK_SIZES = {1, 2, 10_000};

  private final TestServer server = new TestServer();

  @Test
  public void aDocumentThatAnUpsertHasOnlyAnnouncedIsLeftOut() {
    try (TestTable table =
        TestTable.ofInts("k").consuming(TestTable.values(2, 1, 9)).keeping(0, 1, 3)) {
      for (String filter : List.of("", "WHERE k < 5")) {
        assertEquals(
            new TestServer()
                .stream(table, TestServer.ON + "SELECT k FROM t " + filter + " ORDER BY k").text(),
            "1 2");
      }
    }
  }

  @Test
  public void nullsOutsideTheKeyStayInTheirRows() {
    try (TestTable t =
        TestTable.ofInts("k", "v").sealed(row(1, null), row(3, 30)).sealed(row(2, null))) {
      check(t, "SELECT k, v FROM t ORDER BY k LIMIT 3", "1,null 2,null 3,30");
    }
  }

  @Test
  public void nullsComeLastGoingUpAndFirstGoingDown() {
    try (TestTable t = TestTable.ofInts("k").sealed(values(null, 5)).sealed(values(1, 9))) {
      check(t, "SELECT k FROM t ORDER BY k", "1 5 9 null");
      check(t, "SELECT k FROM t ORDER BY k DESC LIMIT 1", "null");
      check(t, "SELECT k FROM t ORDER BY k DESC NULLS LAST", "9 5 1 null");
    }
  }

  @Test
  public void placeholderInsideTheRangeIsStillNull() {
    try (TestTable t = new TestTable(Column.of("k", DataType.INT).withPlaceholder(3))) {
      t.sealed(values(2, 3, null, 3, 5)).sealed(values(1, 9));
      check(t, "SELECT k FROM t ORDER BY k NULLS FIRST LIMIT 1", "null");
      check(t, "SELECT k FROM t ORDER BY k", "1 2 3 3 5 9 null");
    }
  }

  @Test
  public void secondKeyIsNotSortedWhereItsPlaceholdersAre() {
    try (TestTable t = TestTable.ofInts("k", "v").sealed(row(1, null), row(1, 5), row(2, 6))) {
      check(t, "SELECT k, v FROM t ORDER BY k, v", "1,5 1,null 2,6");
    }
  }

  @Test
  public void limitPlusOffsetDoesNotOverflow() {
    try (TestTable t = TestTable.ofInts("k").sealed(values(10, 20)).sealed(values(40, 30))) {
      check(t, "SELECT k FROM t ORDER BY k LIMIT 2147483647 OFFSET 1", "10 20 30 40");
    }
  }

  @Test
  public void noBufferCapsTheResult() {
    try (TestTable t = TestTable.ofInts("k").sealed(range(1, 10_001))) {
      check(t, "SELECT k FROM t ORDER BY k LIMIT 20000", Answer.text(range(1, 10_001)));
    }
  }

  @Test
  public void latestRowsTakeOneSmallBatchOfOneSegment() {
    try (TestTable t =
        TestTable.ofInts("k").sealed(range(1, 100_000)).sealed(range(100_001, 200_000))) {
      String sql = "SELECT k FROM t WHERE k <> 150000 ORDER BY k DESC LIMIT 2";
      check(t, sql, "200000 199999");
      Answer answer = server.stream(t, ON + sql);
      assertEquals(answer.stat(MetadataKey.NUM_SEGMENTS_MATCHED), 1);
      assertEquals(answer.stat(MetadataKey.NUM_DOCS_SCANNED), 2);
    }
  }

  @Test
  public void tieOnTheLeadingKeyHidesNoSmallerRow() {
    try (TestTable t =
        TestTable.ofInts("k", "v").sealed(row(1, 0), row(2, 9)).sealed(row(2, 1), row(3, 0))) {
      check(t, "SELECT k, v FROM t ORDER BY k, v LIMIT 2", "1,0 2,1");
    }
  }

  @Test
  public void rowsReplacedByAnUpsertAreLeftOut() {
    try (TestTable t =
        new TestTable(Column.of("pk", DataType.STRING), Column.of("ts", DataType.INT))) {
      t.sealed(row("a", 1), row("b", 2)).keeping();
      t.sealed(row("c", 3)).keeping(0);
      t.sealed(row("a", 4), row("b", 5)).keeping(0, 1);
      check(t, "SELECT pk, ts FROM t ORDER BY ts LIMIT 2", "3,c 4,a");
    }
  }

  @Test
  public void rowIngestedAfterPlanningComesInOrder() {
    for (int blockSize : BLOCK_SIZES) {
      try (TestTable t = TestTable.ofInts("k").consuming(range(100, 199)).sealed(range(50, 150))) {
        Answer answer =
            server
                .request(t, options(blockSize) + "SELECT k FROM t ORDER BY k LIMIT 1000")
                .afterPlanning(plan -> t.ingest(0, 5))
                .afterBlock(block -> t.ingest(0, 6))
                .stream();
        List<Integer> keys = answer.rows().stream().map(row -> (Integer) row[0]).toList();
        assertEquals(keys.subList(0, 2), List.of(5, 50));
        assertEquals(keys, keys.stream().sorted().toList());
        assertEquals(keys.size(), 202);
        assertEquals(answer.stat(MetadataKey.NUM_CONSUMING_SEGMENTS_MATCHED), 1);
      }
    }
  }

  @Test
  public void equalKeysGiveEveryRowOnce() {
    int half = 30_000;
    try (TestTable t = TestTable.ofInts("k", "v")) {
      t.sealed(IntStream.range(0, half).mapToObj(v -> row(1, v)).toList());
      t.sealed(IntStream.range(half, 2 * half).mapToObj(v -> row(1, v)).toList());
      for (int blockSize : BLOCK_SIZES) {
        Answer answer =
            server.stream(t, options(blockSize) + "SELECT k, v FROM t ORDER BY k LIMIT 999999");
        assertEquals(
            answer.rows().stream().mapToInt(row -> (Integer) row[1]).sorted().toArray(),
            IntStream.range(0, 2 * half).toArray());
        assertTrue(answer.blockSizes().stream().allMatch(size -> size <= blockSize));
      }
    }
  }

  @Test
  public void finishedAndEmptyInputsHoldNothingUp() {
    try (TestTable t =
        TestTable.ofInts("k").sealed(values(1)).sealed(range(2, 1000)).sealed(values(-1, 0))) {
      check(t, "SELECT k FROM t WHERE k > 0 ORDER BY k LIMIT 3", "1 2 3");
    }
  }

  @Test
  public void computedKeysOrderAsDoubleCompare() {
    try (TestTable t = TestTable.ofInts("a", "b")) {
      t.sealed(row(0, 0), row(0, 1), row(1, 0)).sealed(row(-1, 0), row(0, -1), row(1, 2));
      check(t, "SELECT a / b FROM t ORDER BY a / b", "-Infinity -0.0 0.0 0.5 Infinity NaN");
    }
  }

  @Test
  public void decimalsThatDifferOnlyInScaleTie() {
    for (Column.Storage storage : List.of(Column.Storage.DICTIONARY, Column.Storage.RAW)) {
      Column key = Column.of("k", DataType.BIG_DECIMAL, storage);
      key.field().setAllowTrailingZeros(true);
      BigDecimal one = new BigDecimal("1.0");
      BigDecimal alsoOne = new BigDecimal("1.00");
      try (TestTable t = new TestTable(key, Column.of("v", DataType.INT))) {
        t.consuming(List.of(row(one, 5), row(alsoOne, 0)));
        t.sealed(
            row(one, 4), row(alsoOne, 3), row(one, 1), row(alsoOne, 6), row(BigDecimal.ZERO, 9));
        Answer answer = server.stream(t, ON + "SELECT k, v FROM t ORDER BY k, v");
        assertEquals(
            answer.rows().stream().map(row -> row[1]).toList(), List.of(9, 0, 1, 3, 4, 5, 6));
      }
    }
  }

  @Test
  public void stringsWithNoRecordedBoundsAreMergedInUtf16Order() {
    String longText = "m".repeat(510);
    try (TestTable t = new TestTable(Column.of("k", DataType.STRING))) {
      t.sealed(values(longText, "\uFB01")).sealed(values(" a", "z", "\uD83D\uDE00"));
      check(t, "SELECT k FROM t ORDER BY k", " a " + longText + " z \uD83D\uDE00 \uFB01");
      check(t, "SELECT k FROM t ORDER BY k DESC LIMIT 2", "\uFB01 \uD83D\uDE00");
    }
  }

  @Test
  public void multiValueColumnsAreCarriedAlong() {
    try (TestTable t =
        new TestTable(Column.of("k", DataType.INT), Column.multiValue("tags", DataType.INT))) {
      t.sealed(row(1, row(7, 8)), row(3, row(9))).sealed(row(2, row(8, 5, 6)));
      List<Object[]> rows =
          server.stream(t, ON + "SELECT * FROM t WHERE tags = 8 ORDER BY k DESC").rows();
      assertEquals(rows.size(), 2);
      assertEquals((int[]) rows.get(0)[1], new int[] {8, 5, 6});
      assertEquals((int[]) rows.get(1)[1], new int[] {7, 8});
    }
  }

  @Test
  public void virtualColumnsCanBeKeys() {
    try (TestTable t = TestTable.ofInts("k").sealed(values(5, 4)).sealed(values(7, 6))) {
      check(
          t,
          "SELECT k FROM t ORDER BY $docId DESC, $segmentName",
          "1,t_0,4 1,t_1,6 0,t_0,5 0,t_1,7");
    }
  }

  @Test
  public void aBlockMayTakeMoreOfOneSegmentThanPinotReadsAtOnce() {
    int rows = 20_000;
    try (TestTable t = TestTable.ofInts("k", "v")) {
      for (int segment = 1; segment <= 4; segment++) {
        int end = segment * rows;
        t.sealed(IntStream.range(0, rows).mapToObj(i -> row(end - 1 - i, end - i)).toList());
      }
      String sql = "SELECT k, v + 1 FROM t ORDER BY k LIMIT 1000000";
      List<Object[]> answer = server.stream(t, options(50_000) + sql).rows();
      assertEquals(answer.size(), 4 * rows);
      for (int k = 0; k < answer.size(); k++) {
        assertEquals(answer.get(k), row(k, k + 2d));
      }
    }
  }

  private void check(TestTable table, String sql, String expected) {
    for (int blockSize : BLOCK_SIZES) {
      assertEquals(server.stream(table, options(blockSize) + sql).text(), expected, sql);
    }
  }

  private static String options(int blockSize) {
    return ON + NULLS + TestServer.blockSize(blockSize);
  }
}

package io.pinotsorted.orderby;

import static io.pinotsorted.orderby.testing.TestServer.ON;
import static io.pinotsorted.testkit.table.TestTable.row;
import static io.pinotsorted.testkit.table.TestTable.values;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.table.Column;
import io.pinotsorted.testkit.table.TestTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;
import org.testng.annotations.Test;

public class BadInputTest {
  private final TestServer server = new TestServer();

  @Test
  public void unknownColumnIsNamed() {
    try (TestTable t = TestTable.ofInts("k").sealed(values(1))) {
      for (String sql :
          List.of(
              "SELECT k FROM t ORDER BY kk",
              "SELECT kk FROM t ORDER BY k",
              "SELECT k FROM t WHERE kk = 1 ORDER BY k")) {
        assertEquals(
            expectThrows(QueryException.class, () -> server.stream(t, ON + sql)).getMessage(),
            "SORTED_UNKNOWN_COLUMN: table t has no column 'kk'");
      }
    }
  }

  @Test
  public void multiValueKeyIsNamed() {
    try (TestTable t =
        new TestTable(Column.of("k", DataType.INT), Column.multiValue("tags", DataType.INT))) {
      t.sealed(row(1, row(7, 8)));
      for (String keys : List.of("tags", "k, tags")) {
        assertEquals(
            server.stream(t, ON + "SELECT k FROM t ORDER BY " + keys).errors(),
            Map.of(
                QueryErrorCode.QUERY_VALIDATION.getId(),
                "SORTED_BAD_KEY: cannot ORDER BY tags: it is multi-value, and a key needs one"
                    + " comparable value a row"));
      }
    }
  }

  @Test
  public void segmentWithOtherColumnsIsLeftOutWithOneError() {
    try (TestTable current = TestTable.ofInts("k", "v").sealed(row(1, 10), row(4, 40));
        TestTable stale =
            new TestTable(Column.of("k", DataType.INT), Column.of("v", DataType.STRING))) {
      stale.sealed(row(2, "x")).sealed(row(3, "y"));
      assertMismatch(current, stale, "1,10 4,40", "2 segment(s) are left out; t_0 has columns");
    }
  }

  @Test
  public void segmentWithAnotherKeyTypeIsLeftOutWithOneError() {
    try (TestTable current = TestTable.ofInts("k").sealed(values(2, 10));
        TestTable stale = new TestTable(Column.of("k", DataType.STRING)).sealed(values("1"))) {
      assertMismatch(current, stale, "2 10", "t_0 stores the leading key as STRING");
    }
  }

  @Test
  public void readerThatStopsEarlyHearsOfLeftOutRowsFirst() {
    try (TestTable current = TestTable.ofInts("k").sealed(values(2, 10));
        TestTable stale = new TestTable(Column.of("k", DataType.STRING)).sealed(values("1"))) {
      String sql = ON + TestServer.blockSize(1) + "SELECT k FROM t ORDER BY k";
      assertEquals(both(current, stale, sql).stream().blocks().get(0).getErrorMessages().size(), 1);
      Answer leaf = both(current, stale, sql).asMultiStageLeaf().stream();
      assertEquals(leaf.blocks(), List.of());
      assertEquals(leaf.errors().keySet(), Set.of(QueryErrorCode.MERGE_RESPONSE.getId()));
    }
  }

  @Test
  public void columnAddedSinceASegmentWasWrittenReadsAsItsDefault() {
    try (TestTable current = TestTable.ofInts("k", "v").sealed(row(2, 20));
        TestTable old = TestTable.ofInts("k").sealed(values(1, 3))) {
      for (String keys : List.of("k", "v, k DESC")) {
        String sql = "SELECT k, v FROM t ORDER BY " + keys;
        Answer merged = both(current, old, ON + sql).stream();
        assertEquals(merged.rows().size(), 3);
        assertEquals(merged.text(), both(current, old, sql).stream().text());
      }
    }
  }

  /** Pinot makes up a sorted dictionary for the column, which no other consuming column has. */
  @Test
  public void columnAddedWhileASegmentConsumesKeepsItsRowsUnderACutoff() {
    List<Object[]> rows = IntStream.range(0, 100).mapToObj(k -> row(k, k * 37 % 100 - 50)).toList();
    try (TestTable current = TestTable.ofInts("k", "v").consuming(rows);
        TestTable old = TestTable.ofInts("k").consuming(TestTable.range(100, 5099))) {
      List<SegmentContext> segments = new ArrayList<>(current.segments());
      segments.addAll(old.segments());
      for (int standIn : new int[] {Integer.MIN_VALUE, -48, -1, 0, 5, 47}) {
        current.fields().get(1).setDefaultNullValue(standIn);
        for (String keys : List.of("v, k", "v DESC, k")) {
          // The segment that is opened first gives the other its cutoff.
          for (int turn = 0; turn < 2; turn++) {
            Collections.reverse(segments);
            String sql = "SELECT k, v FROM t ORDER BY " + keys + " LIMIT 60";
            assertEquals(
                server.request(current.schema(), segments, ON + sql).stream().text(),
                server.request(current.schema(), segments, sql).stream().text(),
                standIn + ": " + sql);
          }
        }
      }
    }
  }

  private void assertMismatch(TestTable current, TestTable stale, String rows, String detail) {
    TestServer.Request request =
        both(current, stale, ON + TestServer.SINGLE_STAGE + "SELECT * FROM t ORDER BY k");
    for (Answer answer : List.of(request.stream(), request.collect())) {
      assertEquals(Answer.text(answer.rowsSoFar()), rows);
      assertEquals(answer.errors().keySet(), Set.of(QueryErrorCode.MERGE_RESPONSE.getId()));
      String message = answer.errors().get(QueryErrorCode.MERGE_RESPONSE.getId());
      assertTrue(message.startsWith("SORTED_SCHEMA_MISMATCH") && message.contains(detail), message);
    }
  }

  private TestServer.Request both(TestTable current, TestTable stale, String sql) {
    List<SegmentContext> segments = new ArrayList<>(stale.segments());
    segments.addAll(current.segments());
    return server.request(current.schema(), segments, sql);
  }
}

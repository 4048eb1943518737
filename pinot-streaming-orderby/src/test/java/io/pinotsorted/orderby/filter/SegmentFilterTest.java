package io.pinotsorted.orderby.filter;

import static io.pinotsorted.testkit.table.TestTable.row;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.table.Column;
import io.pinotsorted.testkit.table.TestTable;
import java.math.BigDecimal;
import java.util.List;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.RequestContextUtils;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.testng.annotations.Test;

public class SegmentFilterTest {
  @Test
  public void filterUsesAColumnThatHoldsItsExpression() {
    try (TestTable t = TestTable.ofInts("k", "twice").sealed(row(1, 2), row(2, 4), row(3, 6))) {
      TestServer.Request request =
          new TestServer().request(t, TestServer.ON + "SELECT k FROM t WHERE k + k > 3 ORDER BY k");
      request
          .query()
          .getExpressionOverrideHints()
          .put(
              RequestContextUtils.getExpression("k + k"), ExpressionContext.forIdentifier("twice"));
      Answer answer = request.stream();
      assertEquals(answer.text(), "2 3");
      assertEquals(answer.stat(MetadataKey.NUM_ENTRIES_SCANNED_IN_FILTER), 0);
      assertTrue(request.explain().contains("FILTER_SORTED_INDEX"));
    }
  }

  @Test
  public void consumingSegmentMayGetItsFirstNullWhileItIsRead() {
    try (TestTable t =
        new TestTable(Column.of("k", DataType.INT), Column.multiValue("tags", DataType.INT))) {
      t.consuming(List.of(row(1, row(7)), row(2, row(7)), row(3, row(8))));
      String sql = TestServer.NULLS + "SELECT k FROM t WHERE k > 1 AND tags = 7 ORDER BY k";
      QueryContext query = new TestServer().request(t, sql).query();
      try (DocSource docs =
          new SegmentFilter(t.segments().get(0), query, query.getFilter()).matches(false)) {
        t.ingest(0, 4, null);
        t.ingest(0, 5, row(7));
        assertEquals(docs.next(10), new int[] {1});
      }
    }
  }

  @Test
  public void decimalInAConsumingSegmentMatchesByScaleAsInPinot() {
    try (TestTable t = new TestTable(Column.of("d", DataType.BIG_DECIMAL))) {
      t.consuming(TestTable.values(new BigDecimal("3E+2")));
      for (String mode : List.of("", TestServer.ON)) {
        String sql = mode + "SELECT d FROM t WHERE d = '%s' ORDER BY d";
        assertEquals(new TestServer().stream(t, sql.formatted("3E+2")).rows().size(), 1);
        assertEquals(new TestServer().stream(t, sql.formatted("300")).rows().size(), 0);
      }
    }
  }

  @Test
  public void predicatesThatPrintAlikeAreNotConfused() {
    try (TestTable t =
        new TestTable(
            Column.of("k", DataType.INT), Column.of("s", DataType.STRING, Column.Storage.RAW))) {
      t.sealed(row(1, "a"), row(2, "a','b"), row(3, null), row(4, "b"));
      String sql =
          TestServer.ON + TestServer.NULLS + "SELECT k FROM t WHERE s IN ('a', 'b') %s ORDER BY k";
      String alike = "s IN ('a'',''b')";
      TestServer server = new TestServer();
      assertEquals(server.stream(t, sql.formatted("AND (k < 4 OR " + alike + ")")).text(), "1");
      assertEquals(server.stream(t, sql.formatted("AND " + alike)).text(), "");
    }
  }
}

package io.pinotsorted.orderby.merge;

import static io.pinotsorted.testkit.table.TestTable.row;
import static org.testng.Assert.assertTrue;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.orderby.testing.Answer;
import io.pinotsorted.orderby.testing.TestServer;
import io.pinotsorted.testkit.stream.Rows;
import io.pinotsorted.testkit.table.TestTable;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.testng.annotations.Test;

public class RangedTextTest {
  private static final int SEGMENTS = 3;

  @Test
  public void textsAndTheirNullsLeaveARangedScanAsIdsOfOneDictionary() {
    try (TestTable table = new TestTable("t", "k INT, city STRING, amount INT")) {
      for (int segment = 0; segment < SEGMENTS; segment++) {
        int first = segment;
        table.sealed(
            5000,
            i -> row(SEGMENTS * i + first, i % 11 == 0 ? null : "city" + (i % 7 + first), i % 90));
      }
      String sql = "SELECT k, city, amount FROM t ORDER BY k LIMIT " + Integer.MAX_VALUE;

      Answer answer =
          new TestServer()
              .request(table, TestServer.ON + TestServer.NULLS + sql).askingForRanges().stream();

      ColumnDataType[] types = answer.schema().getStoredColumnDataTypes();
      List<Batch> batches =
          answer.blocks().stream().map(it -> BatchRows.toBatch(it.getRows(), types)).toList();
      int rowsAsIds =
          batches.stream()
              .filter(it -> !it.isEmpty() && it.column(1) instanceof DictionaryVector)
              .mapToInt(Batch::size)
              .sum();
      assertTrue(rowsAsIds > 14_000, rowsAsIds + " rows came as ids");
      Rows.assertSameRows(
          batches.stream().flatMap(it -> new BatchRows(it).stream()).toList(), table.rows());
    }
  }
}

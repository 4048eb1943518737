package io.pinotsorted.orderby.read;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;

import io.pinotsorted.testkit.table.TestTable;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.testng.annotations.Test;

/** Pins the private fields, and the layout behind them. */
public class StoredBuffersTest {
  @Test
  public void aSealedSegmentGivesItsDictionaryAndItsRuns() {
    try (TestTable table = new TestTable("t", "k LONG").with("-7 -7 3 900 900 900")) {
      DataSource column = table.segments().get(0).getIndexSegment().getDataSource("k");
      assertEquals(
          StoredBuffers.numbersOf(column.getDictionary()),
          LongBuffer.wrap(new long[] {-7, 3, 900}));
      assertEquals(
          StoredBuffers.runsOf(column.getForwardIndex()),
          IntBuffer.wrap(new int[] {0, 1, 2, 2, 3, 5}));
    }
  }

  @Test
  public void intsHaveAViewOfTheirOwn() {
    try (TestTable table = new TestTable("t", "k INT").with("-7 3 900")) {
      Dictionary ints =
          table.segments().get(0).getIndexSegment().getDataSource("k").getDictionary();
      assertEquals(StoredBuffers.numbersOf(ints), IntBuffer.wrap(new int[] {-7, 3, 900}));
    }
  }

  @Test
  public void aConsumingSegmentGivesNeither() {
    try (TestTable table = new TestTable("t", "k LONG").consuming(TestTable.values(1L, 2L))) {
      DataSource column = table.segments().get(0).getIndexSegment().getDataSource("k");
      assertNull(StoredBuffers.numbersOf(column.getDictionary()));
      assertNull(StoredBuffers.runsOf(column.getForwardIndex()));
    }
  }
}

package io.pinotsorted.cli;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;

import io.pinotsorted.client.run.RowChecksum;
import io.pinotsorted.core.stream.BatchRows;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.testng.annotations.Test;

/** Checkpoints store the checksum. */
public class RowChecksumTest {
  private static final ColumnDataType[] TYPES = {
    ColumnDataType.LONG, ColumnDataType.INT, ColumnDataType.STRING, ColumnDataType.DOUBLE
  };

  @Test
  public void itDependsOnTheRowsAndNotOnTheirSequence() {
    Object[] one = {1L, 2, "a", 0.3};
    Object[] two = {2L, 1, null, 100.0};
    assertEquals(sum(one, two), sum(two) + sum(one));
    assertNotEquals(
        sum(one, two), sum(new Object[] {1L, 1, "a", 0.3}, new Object[] {2L, 2, null, 100.0}));
    assertNotEquals(sum(one), sum(new Object[] {1L, 2, "a", 0.31}));
    assertEquals(
        sum(one, two),
        sum(
            new Object[] {1L, 2, "a", 0.1 + 0.2},
            new Object[] {2L, 1, null, Math.nextDown(100.0)}));
  }

  @Test
  public void itIsTheSameInEveryRelease() {
    assertEquals(sum(new Object[] {1L, null, "a", 0.3}), 4138112105559967641L);
  }

  private static long sum(Object[]... rows) {
    return RowChecksum.of(BatchRows.toBatch(List.of(rows), TYPES));
  }
}

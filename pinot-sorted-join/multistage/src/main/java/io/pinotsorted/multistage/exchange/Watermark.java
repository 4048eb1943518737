package io.pinotsorted.multistage.exchange;

import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.blocks.RowHeapDataBlock;
import org.jspecify.annotations.Nullable;

/**
 * A sender's promise that no row it is still to send comes before {@code bound}. A merge needs the
 * next row of every sender; without the promise it would wait for the very end of one whose keys
 * all hash elsewhere.
 *
 * @param sequence rises with each of a sender's watermarks
 * @param blocksBefore watermarks travel apart from the rows, and hold only once this many blocks
 *     have been read
 */
record Watermark(Key bound, long sequence, long blocksBefore) {
  private static final int COUNTERS = 2;

  static Watermark of(MseBlock.Data block) {
    Object[] fields = block.asRowHeap().getRows().get(0);
    return new Watermark(
        Key.of(Arrays.copyOfRange(fields, COUNTERS, fields.length)),
        (Long) fields[0],
        (Long) fields[1]);
  }

  /** One row: the two counters, and then the bound's values. */
  MseBlock.Data toBlock(KeyOrder order) {
    @Nullable Object[] fields = new Object[COUNTERS + bound.size()];
    ColumnDataType[] types = new ColumnDataType[fields.length];
    String[] names = new String[fields.length];
    Arrays.fill(names, "");
    Arrays.fill(types, ColumnDataType.LONG);
    fields[0] = sequence;
    fields[1] = blocksBefore;
    for (int key = 0; key < bound.size(); key++) {
      fields[COUNTERS + key] = bound.get(key);
      types[COUNTERS + key] = ColumnDataType.fromDataTypeSV(order.key(key).storedType());
    }
    return new RowHeapDataBlock(List.<Object[]>of(fields), new DataSchema(names, types));
  }
}

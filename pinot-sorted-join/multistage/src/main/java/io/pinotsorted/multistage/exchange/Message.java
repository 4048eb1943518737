package io.pinotsorted.multistage.exchange;

import java.util.List;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.blocks.RowHeapDataBlock;
import org.apache.pinot.spi.utils.ByteArray;

/** What a side channel carries, as one of Pinot's blocks. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Message(int kind, byte[] body) {
  // From a receiver.
  static final int READ = 0;
  static final int WANTED = 1;
  static final int FILTER = 2;
  static final int PAGE_BOUNDS = 3;

  // From a sender.
  static final int COUNTS = 4;

  static MseBlock.Data of(int kind, byte[] body) {
    return new RowHeapDataBlock(
        List.<Object[]>of(new Object[] {kind, new ByteArray(body)}),
        new DataSchema(
            new String[] {"", ""},
            new ColumnDataType[] {ColumnDataType.INT, ColumnDataType.BYTES}));
  }

  static Message in(MseBlock.Data block) {
    Object[] row = block.asRowHeap().getRows().get(0);
    return new Message((Integer) row[0], ((ByteArray) row[1]).getBytes());
  }
}

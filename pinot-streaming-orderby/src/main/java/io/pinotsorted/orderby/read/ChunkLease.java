package io.pinotsorted.orderby.read;

import io.pinotsorted.core.memory.CacheLease;
import java.util.Collection;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.datasource.DataSourceMetadata;

/**
 * A reader's right to keep the decompressed chunks of its raw columns from one read to the next.
 */
final class ChunkLease {
  // Pinot does not tell a chunk's size, so these are the most that its defaults give.
  private static final long FIXED_WIDTH_CHUNK = 8L << 10;
  private static final long VARIABLE_WIDTH_CHUNK = 1L << 20;

  private final CacheLease allowance;
  private final long bytes;
  private boolean held;

  ChunkLease(Collection<DataSource> columns, CacheLease budget) {
    allowance = budget;
    long sum = 0;
    for (DataSource column : columns) {
      sum += column.getDictionary() == null ? chunkBytes(column.getDataSourceMetadata()) : 0;
    }
    bytes = sum;
  }

  boolean tryHold() {
    held = held || bytes == 0 || allowance.tryTake(bytes);
    return held;
  }

  void release() {
    if (held && bytes > 0) {
      allowance.giveBack(bytes);
    }
    held = false;
  }

  private static long chunkBytes(DataSourceMetadata column) {
    return column.isSingleValue() && column.getDataType().getStoredType().isFixedWidth()
        ? FIXED_WIDTH_CHUNK
        : VARIABLE_WIDTH_CHUNK;
  }
}

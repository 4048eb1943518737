package io.pinotsorted.core.spill;

import io.pinotsorted.core.codec.PageReader;
import io.pinotsorted.core.memory.SpillFile;
import io.pinotsorted.core.stream.Batch;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** A spill file of pages of numbered rows. */
final class PagedFile {
  static final int INDEX_BYTES_PER_PAGE = 2 * Long.BYTES;

  private final SpillFile file;
  private final LongArrayList offsets = LongArrayList.of(0);
  private final LongArrayList firstRows = new LongArrayList();
  private long endRow;

  PagedFile(SpillFile file) {
    this.file = file;
  }

  long size() {
    return file.size();
  }

  /** The number after its last row's. */
  long endRow() {
    return endRow;
  }

  long indexBytes() {
    return (long) INDEX_BYTES_PER_PAGE * firstRows.size();
  }

  @SuppressWarnings("ByteBufferBackingArray") // The writer allocates it.
  void append(ByteBuffer page, long firstRow, long endRow) {
    file.append(page.array(), page.limit());
    offsets.add(file.size());
    firstRows.add(firstRow);
    this.endRow = endRow;
  }

  /** The page that has the row, or that row alone, under the number of its first. */
  Map.Entry<Long, Batch> read(long row, boolean alone, ColumnDataType[] storedTypes) {
    int found = Arrays.binarySearch(firstRows.elements(), 0, firstRows.size(), row);
    int page = found >= 0 ? found : -found - 2;
    long offset = offsets.getLong(page);
    int length = (int) (offsets.getLong(page + 1) - offset);
    byte[] bytes = new byte[length];
    file.read(offset, bytes, length);
    long first = firstRows.getLong(page);
    PageReader reader = new PageReader(bytes);
    return alone
        ? Map.entry(row, reader.readRow(storedTypes, (int) (row - first)))
        : Map.entry(first, reader.read(storedTypes));
  }

  void close() {
    file.close();
  }
}

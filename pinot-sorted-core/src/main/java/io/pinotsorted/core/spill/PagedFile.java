package io.pinotsorted.core.spill;

import io.pinotsorted.core.memory.SpillFile;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;

/** A spill file of pages of numbered rows. Each page costs two longs of memory. */
final class PagedFile {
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

  void append(RowWriter page, long firstRow, long endRow) {
    file.append(page.bytes(), page.length());
    offsets.add(file.size());
    firstRows.add(firstRow);
    this.endRow = endRow;
  }

  /** Opens the page that has the row. */
  void read(long row, RowReader reader) {
    int found = Arrays.binarySearch(firstRows.elements(), 0, firstRows.size(), row);
    int page = found >= 0 ? found : -found - 2;
    long offset = offsets.getLong(page);
    int length = (int) (offsets.getLong(page + 1) - offset);
    byte[] bytes = reader.pageBuffer(length);
    file.read(offset, bytes, length);
    reader.open(bytes, length, firstRows.getLong(page));
  }

  void close() {
    file.close();
  }
}

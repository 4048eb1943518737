package io.pinotsorted.core.spill;

import io.pinotsorted.core.memory.Workspace;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link RowBuffer} that is on disk. It keeps one page being written and one being
 * read. Pages fill a series of files, so that a sliding window frees disk as it goes.
 */
final class SpilledRows {
  private static final int MAX_PAGE_BYTES = 4 << 10;
  private static final int FIRST_PAGE_BYTES = 64;
  private static final long MIN_FILE_BYTES = 4 << 20;

  private final Workspace workspace;
  private final long minFileBytes;
  private final RowWriter writer = new RowWriter();
  private final RowReader reader = new RowReader();
  private final List<PagedFile> files = new ArrayList<>();
  private long bytesOnDisk;
  private int pageBytes = FIRST_PAGE_BYTES;

  /** The rows from here to {@link #end} are still in the writer. */
  private long firstUnwritten;

  private long end;

  SpilledRows(Workspace workspace) {
    this.workspace = workspace;
    this.minFileBytes = Math.min(MIN_FILE_BYTES, workspace.settings().spillBytes() / 16);
  }

  /** {@code index} follows the last row's, unless every earlier row has been dropped. */
  void add(long index, @Nullable Object[] row, long link) {
    if (writer.length() == 0) {
      firstUnwritten = index;
    }
    writer.write(row, link);
    end = index + 1;
    if (writer.length() >= pageBytes) {
      writePage();
    }
  }

  @Nullable Object[] row(long index) {
    seek(index);
    return reader.row(index);
  }

  long link(long index) {
    seek(index);
    return reader.link(index);
  }

  void dropBefore(long index) {
    while (!files.isEmpty() && files.get(0).endRow() <= index) {
      PagedFile file = files.remove(0);
      bytesOnDisk -= file.size();
      file.close();
    }
    if (index >= end) {
      writer.clear();
    }
  }

  private void writePage() {
    // Files grow with the data, so that there are few and yet little of the disk is dead rows.
    if (files.isEmpty() || newest().size() >= Math.max(minFileBytes, bytesOnDisk / 5)) {
      files.add(new PagedFile(workspace.newFile()));
    }
    newest().append(writer, firstUnwritten, end);
    bytesOnDisk += writer.length();
    writer.clear();
    // The reader may be on the writer's bytes, which are about to change.
    reader.close();
    // Pages start small, so that a small overflow holds little memory outside the budget.
    pageBytes = Math.min(2 * pageBytes, MAX_PAGE_BYTES);
  }

  private PagedFile newest() {
    return files.get(files.size() - 1);
  }

  private void seek(long index) {
    if (reader.has(index)) {
      return;
    }
    if (writer.length() > 0 && index >= firstUnwritten) {
      reader.open(writer.bytes(), writer.length(), firstUnwritten);
      return;
    }
    int file = 0;
    while (files.get(file).endRow() <= index) {
      file++;
    }
    files.get(file).read(index, reader);
  }
}

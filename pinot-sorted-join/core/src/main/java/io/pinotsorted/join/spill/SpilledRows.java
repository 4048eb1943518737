package io.pinotsorted.join.spill;

import io.pinotsorted.join.budget.SpillFile;
import io.pinotsorted.join.budget.Workspace;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link RowBuffer} that is on disk: consecutively numbered rows, in pages. It keeps
 * one page being written and one being read. Pages fill a series of files, so that a sliding window
 * frees disk as it goes.
 */
final class SpilledRows {
  private static final int MAX_PAGE_BYTES = 8 << 10;
  private static final int FIRST_PAGE_BYTES = 64;
  private static final long MIN_FILE_BYTES = 4 << 20;
  private static final long NO_ROW = -1;

  private record Page(long firstRow, long endRow, SpillFile file, long offset, int length) {}

  private final Workspace workspace;
  private final long minFileBytes;
  private final RowWriter writer = new RowWriter();
  private final RowReader reader = new RowReader();
  private final List<Page> pages = new ArrayList<>();
  private int droppedPages;
  private long liveBytes;
  private int pageBytes = FIRST_PAGE_BYTES;
  private byte[] readBuffer = new byte[0];

  /** The rows from here to {@link #end} are still in the writer. */
  private long firstUnwritten;

  private long end;
  private long readerFirst = NO_ROW;
  private long readerEnd = NO_ROW;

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
    return reader.row(seek(index));
  }

  long link(long index) {
    return reader.link(seek(index));
  }

  void dropBefore(long index) {
    while (droppedPages < pages.size() && pages.get(droppedPages).endRow() <= index) {
      Page page = pages.get(droppedPages++);
      liveBytes -= page.length();
      if (page.offset() + page.length() == page.file().size()) {
        page.file().close();
      }
    }
    if (droppedPages > pages.size() / 2) {
      pages.subList(0, droppedPages).clear();
      droppedPages = 0;
    }
    if (index >= end) {
      writer.clear();
    }
  }

  private void writePage() {
    SpillFile file = pages.isEmpty() ? null : pages.get(pages.size() - 1).file();
    // Files grow with the data, so there are few, and at most a quarter of the disk is dead rows.
    if (file == null || file.size() >= Math.max(minFileBytes, liveBytes / 4)) {
      file = workspace.newFile();
    }
    int length = writer.length();
    pages.add(new Page(firstUnwritten, end, file, file.append(writer.bytes(), length), length));
    liveBytes += length;
    writer.clear();
    // Pages start small, so that a small overflow holds little memory outside the budget.
    pageBytes = Math.min(2 * pageBytes, MAX_PAGE_BYTES);
    readerEnd = NO_ROW;
  }

  /** Opens the page that has the row, and returns the row's place in it. */
  private int seek(long index) {
    if (index < readerFirst || index >= readerEnd) {
      if (writer.length() > 0 && index >= firstUnwritten) {
        reader.open(writer.bytes(), writer.length());
        readerFirst = firstUnwritten;
        readerEnd = end;
      } else {
        read(pageOf(index));
      }
    }
    return (int) (index - readerFirst);
  }

  private void read(Page page) {
    if (readBuffer.length < page.length()) {
      readBuffer = new byte[page.length()];
    }
    page.file().read(page.offset(), readBuffer, page.length());
    reader.open(readBuffer, page.length());
    readerFirst = page.firstRow();
    readerEnd = page.endRow();
  }

  private Page pageOf(long index) {
    int low = droppedPages;
    int high = pages.size() - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (pages.get(middle).endRow() <= index) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return pages.get(low);
  }
}

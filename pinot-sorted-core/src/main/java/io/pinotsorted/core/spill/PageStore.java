package io.pinotsorted.core.spill;

import io.pinotsorted.core.codec.PageWriter;
import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/**
 * The part of a {@link RowBuffer} that is on disk. Pages fill a series of files, so that a sliding
 * window frees disk as it goes.
 */
final class PageStore {
  private static final long MIN_FILE_BYTES = 4 << 20;

  private final Workspace workspace;
  private final int pageBytes;
  private final long minFileBytes;
  private final MemoryLease memory;
  private final List<PagedFile> files = new ArrayList<>();
  private ColumnDataType[] storedTypes = {};
  private long bytesOnDisk;

  PageStore(Workspace workspace, int pageBytes) {
    this.workspace = workspace;
    this.pageBytes = pageBytes;
    this.minFileBytes = Math.min(MIN_FILE_BYTES, workspace.settings().spillBytes() / 16);
    this.memory = new MemoryLease(workspace);
  }

  /** Writes a batch from row {@code from} on. Its first row has the number {@code start}. */
  void append(long start, Batch batch, int from) {
    storedTypes = batch.storedTypes();
    PageWriter writer = new PageWriter();
    for (int to = from; to < batch.size(); ) {
      int row = to;
      to += batch.rowsWithin(pageBytes, batch.size() - row, next -> row + next);
      // Files grow with the data, so that there are few and yet little of the disk is dead rows.
      if (files.isEmpty() || newest().size() >= Math.max(minFileBytes, bytesOnDisk / 5)) {
        files.add(new PagedFile(workspace.newFile()));
      }
      ByteBuffer page = writer.write(batch, row, to);
      newest().append(page, start + row, start + to);
      bytesOnDisk += page.limit();
      memory.pin(PagedFile.INDEX_BYTES_PER_PAGE);
    }
  }

  /** As {@link PagedFile#read}. */
  Map.Entry<Long, Batch> read(long number, boolean alone) {
    int file = 0;
    while (files.get(file).endRow() <= number) {
      file++;
    }
    return files.get(file).read(number, alone, storedTypes);
  }

  void dropBefore(long number) {
    while (!files.isEmpty() && files.get(0).endRow() <= number) {
      PagedFile file = files.remove(0);
      bytesOnDisk -= file.size();
      memory.pin(-file.indexBytes());
      file.close();
    }
  }

  private PagedFile newest() {
    return files.get(files.size() - 1);
  }
}

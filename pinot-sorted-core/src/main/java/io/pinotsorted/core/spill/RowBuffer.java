package io.pinotsorted.core.spill;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A queue of rows that can also be read by number. When memory runs out, its oldest batches move to
 * disk. Backlogs, key groups, windows and sort runs are all kept in one.
 *
 * <pre>
 *   dropped │ pages on disk    │ batches in memory │
 *           first()                                end()
 * </pre>
 */
public final class RowBuffer implements AutoCloseable {
  private static final int LARGE_PAGE_BYTES = 32 << 10;
  private static final int PAGES_PER_BUDGET = 128;

  /** Look-ups this close together are likely to want more of their page. */
  private static final int NEARBY_ROWS = 64;

  /** For rows that are looked up one at a time. */
  public static final int SMALL_PAGE_BYTES = 4 << 10;

  private final Workspace workspace;
  private final String holder;
  private final int maxRowsInMemory;
  private final int pageBytes;
  private final MemoryLease memory;

  /** By the number of their first rows. */
  private final NavigableMap<Long, Batch> inMemory = new TreeMap<>();

  private @Nullable PageStore disk;
  private long first;
  private long end;
  private Batch current = Batch.EMPTY;
  private long currentStart;

  /** An error calls the buffer {@code holder}. */
  public RowBuffer(Workspace workspace, String holder, int maxRowsInMemory, int pageBytes) {
    this.workspace = workspace;
    this.holder = holder;
    this.maxRowsInMemory = maxRowsInMemory;
    this.pageBytes = pageBytes;
    this.memory = new MemoryLease(workspace);
  }

  public static RowBuffer onDisk(Workspace workspace, String holder) {
    return new RowBuffer(workspace, holder, 0, sequentialPageBytes(workspace));
  }

  /** For rows that are read in sequence. A merge holds a page of each of its runs. */
  public static int sequentialPageBytes(Workspace workspace) {
    return (int)
        Math.max(
            SMALL_PAGE_BYTES,
            Math.min(workspace.memoryLimit() / PAGES_PER_BUDGET, LARGE_PAGE_BYTES));
  }

  /** The number of the oldest row. Numbers start at 0 and are never used twice. */
  public long first() {
    return first;
  }

  /** The number that the next row will get. */
  public long end() {
    return end;
  }

  public boolean isEmpty() {
    return first == end;
  }

  /** Appends a batch's rows, without its bound. */
  public void add(Batch batch) {
    if (batch.isEmpty()) {
      return;
    }
    while (!inMemory.isEmpty()
        && end + batch.size() - Math.max(first, inMemory.firstKey()) > maxRowsInMemory) {
      spillOldest();
    }
    if (batch.size() <= maxRowsInMemory && makeRoom(memory, batch.bytes())) {
      inMemory.put(end, batch.withBound(Key.START));
    } else {
      disk().append(end, batch, 0);
    }
    end += batch.size();
  }

  /**
   * Takes memory for {@code taker}, spilling rows to free it. Returns false if that is too little.
   */
  public boolean makeRoom(MemoryLease taker, long bytes) {
    while (!taker.tryHold(bytes)) {
      if (inMemory.isEmpty()) {
        return false;
      }
      spillOldest();
    }
    return true;
  }

  /** Moves all of its rows to disk. */
  public void spillAll() {
    while (!inMemory.isEmpty()) {
      spillOldest();
    }
  }

  /** Makes {@link #batch} the one that has a row, and returns the row's place in it. */
  public int seek(long number) {
    return find(number, false);
  }

  /**
   * As {@link #seek}, for rows that are wanted at random: from disk it decodes no more than it
   * must.
   */
  public int lookUp(long number) {
    return find(number, Math.abs(number - currentStart) > NEARBY_ROWS);
  }

  private int find(long number, boolean alone) {
    if (number < currentStart || number - currentStart >= current.size()) {
      Map.Entry<Long, Batch> found = inMemory.floorEntry(number);
      found = found != null ? found : disk().read(number, alone);
      currentStart = found.getKey();
      current = found.getValue();
    }
    return (int) (number - currentStart);
  }

  public Batch batch() {
    return current;
  }

  /** Removes and returns some of the oldest rows, of which there must be one. */
  public Batch take() {
    int from = seek(first);
    Batch oldest = current.slice(from, current.size());
    dropBefore(first + oldest.size());
    return oldest;
  }

  /** Takes all of its rows, which are in {@code order}. Closing the stream closes the buffer. */
  public OrderedStream asStream(KeyOrder order) {
    return new OrderedStream() {
      @Override
      public KeyOrder order() {
        return order;
      }

      @Override
      public @Nullable Batch next() {
        return isEmpty() ? null : take();
      }

      @Override
      public void close() {
        RowBuffer.this.close();
      }
    };
  }

  /** Drops rows. Past {@link #end}, it also passes over the numbers in between. */
  public void dropBefore(long number) {
    first = number;
    end = Math.max(end, number);
    if (currentStart + current.size() <= number) {
      current = Batch.EMPTY;
    }
    while (!inMemory.isEmpty()
        && inMemory.firstKey() + inMemory.firstEntry().getValue().size() <= number) {
      memory.release(inMemory.pollFirstEntry().getValue().bytes());
    }
    if (disk != null) {
      disk.dropBefore(number);
    }
  }

  /** Drops every row and gives back all memory and disk. The buffer can be used again. */
  @Override
  public void close() {
    dropBefore(end);
    memory.releaseAll();
  }

  private void spillOldest() {
    Map.Entry<Long, Batch> oldest = inMemory.firstEntry();
    disk().append(oldest.getKey(), oldest.getValue(), (int) Math.max(0, first - oldest.getKey()));
    inMemory.pollFirstEntry();
    memory.release(oldest.getValue().bytes());
    current = Batch.EMPTY;
  }

  private PageStore disk() {
    if (disk == null) {
      workspace.requireSpill(holder);
      disk = new PageStore(workspace, pageBytes);
    }
    return disk;
  }
}

package io.pinotsorted.core.spill;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue of rows that can also be read by number. When memory runs out, its oldest rows move to
 * disk. Backlogs, key groups, windows and sort runs are all kept in one.
 *
 * <pre>
 *   dropped │ on disk          │ in memory      │
 *           first()            firstInMemory    end()
 * </pre>
 *
 * <p>Each row carries a link, a number that is the caller's to use.
 */
public final class RowBuffer implements AutoCloseable {
  private static final int MIN_CAPACITY = 16;

  /** A row's share of the three arrays below, when they are half full. */
  private static final int SLOT_BYTES = 40;

  /** Caps a block of wide rows, which the budget no longer covers once it has been taken. */
  private static final long MAX_BLOCK_BYTES = 1 << 20;

  private static final Object[] VACANT = {};

  private final Workspace workspace;
  private final String holder;
  private final int maxRowsInMemory;
  private final MemoryLease lease;
  private @Nullable SpilledRows spilled;
  private @Nullable Object[][] rows = new Object[MIN_CAPACITY][];
  private long[] links = new long[MIN_CAPACITY];
  private long[] sizes = new long[MIN_CAPACITY];
  private long first;
  private long firstInMemory;
  private long end;

  /** An error calls the buffer {@code holder}. */
  public RowBuffer(Workspace workspace, String holder, int maxRowsInMemory) {
    this.workspace = workspace;
    this.holder = holder;
    this.maxRowsInMemory = maxRowsInMemory;
    this.lease = new MemoryLease(workspace);
  }

  /** The number of the oldest row. Numbers start at 0 and are never used twice. */
  public long first() {
    return first;
  }

  /** The number that the next row will get. */
  public long end() {
    return end;
  }

  public long size() {
    return end - first;
  }

  public boolean isEmpty() {
    return first == end;
  }

  public void add(@Nullable Object[] row) {
    add(row, 0);
  }

  public void add(@Nullable Object[] row, long link) {
    if (maxRowsInMemory > 0) {
      if (end - firstInMemory == maxRowsInMemory) {
        spillOldest();
      }
      long bytes = RowSize.of(row) + SLOT_BYTES;
      if (makeRoom(lease, bytes)) {
        if (end - firstInMemory == rows.length) {
          resize(2 * rows.length);
        }
        int slot = slot(end++);
        rows[slot] = row;
        links[slot] = link;
        sizes[slot] = bytes;
        return;
      }
    }
    disk().add(end++, row, link);
    firstInMemory = end;
  }

  /**
   * Takes memory for {@code taker}, spilling rows to free it. Returns false if that is too little.
   */
  public boolean makeRoom(MemoryLease taker, long bytes) {
    while (!taker.tryTake(bytes)) {
      if (firstInMemory == end) {
        return false;
      }
      spillOldest();
    }
    return true;
  }

  public @Nullable Object[] row(long index) {
    return index >= firstInMemory ? rows[slot(index)] : disk().row(index);
  }

  public long link(long index) {
    return index >= firstInMemory ? links[slot(index)] : disk().link(index);
  }

  public void dropFirst() {
    if (first == firstInMemory) {
      vacateOldest();
    } else {
      disk().dropBefore(first + 1);
    }
    first++;
  }

  /** Removes and returns the oldest rows: at least one, if there is any. */
  public List<@Nullable Object[]> takeBlock(int maxRows) {
    List<@Nullable Object[]> block = new ArrayList<>();
    long bytes = 0;
    while (first < end && block.size() < maxRows && bytes < MAX_BLOCK_BYTES) {
      @Nullable Object[] row = row(first);
      block.add(row);
      bytes += RowSize.of(row);
      dropFirst();
    }
    return block;
  }

  /** Drops every row and gives back all memory and disk. The buffer can be used again. */
  @Override
  public void close() {
    if (spilled != null) {
      spilled.dropBefore(end);
      spilled = null;
    }
    first = end;
    firstInMemory = end;
    resize(MIN_CAPACITY);
    lease.giveBackAll();
  }

  private void spillOldest() {
    int slot = slot(firstInMemory);
    disk().add(firstInMemory, rows[slot], links[slot]);
    vacateOldest();
  }

  private void vacateOldest() {
    int slot = slot(firstInMemory++);
    rows[slot] = VACANT;
    lease.giveBack(sizes[slot]);
    if (rows.length > 1024 && end - firstInMemory < rows.length / 8) {
      resize(rows.length / 4);
    }
  }

  private SpilledRows disk() {
    if (spilled == null) {
      workspace.requireSpill(holder);
      spilled = new SpilledRows(workspace);
    }
    return spilled;
  }

  private int slot(long index) {
    return (int) index & (rows.length - 1);
  }

  private void resize(int capacity) {
    @Nullable Object[][] newRows = new Object[capacity][];
    long[] newLinks = new long[capacity];
    long[] newSizes = new long[capacity];
    for (long index = firstInMemory; index < end; index++) {
      int to = (int) index & (capacity - 1);
      newRows[to] = rows[slot(index)];
      newLinks[to] = links[slot(index)];
      newSizes[to] = sizes[slot(index)];
    }
    rows = newRows;
    links = newLinks;
    sizes = newSizes;
  }
}

package io.pinotsorted.core.stream;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.KeyOrder;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.spill.RowSize;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a stream of any size within the memory budget. Each time memory runs out it writes a sorted
 * run to disk, and at the end it merges the runs. Rows that tie come in no promised order.
 */
public final class ExternalSort implements BlockStream {
  private static final String HOLDER = "a sort";
  private static final int RUNS_PER_MERGE = 32;
  private static final int RUN_BLOCK_ROWS = 256;

  /** A reference in each of two arrays, a prefix, and a position. */
  private static final int SORT_BYTES_PER_ROW = 24;

  private final BlockStream input;
  private final KeyOrder order;
  private final Workspace workspace;
  private final MemoryLease lease;
  private final List<Run> runs = new ArrayList<>();
  private List<@Nullable Object[]> unsorted = new ArrayList<>();
  private @Nullable BlockStream sorted;

  /** Sorted rows on disk; {@code level} counts the merges that they have been through. */
  private record Run(RowBuffer rows, int level) implements BlockStream {
    @Override
    public @Nullable List<@Nullable Object[]> next() {
      return rows.isEmpty() ? null : rows.takeBlock(RUN_BLOCK_ROWS);
    }

    @Override
    public void close() {
      rows.close();
    }
  }

  public ExternalSort(BlockStream input, KeyOrder order, Workspace workspace) {
    this.input = input;
    this.order = order;
    this.workspace = workspace;
    this.lease = new MemoryLease(workspace);
  }

  @Override
  public @Nullable List<@Nullable Object[]> next() {
    if (sorted == null) {
      readInput();
      sorted = new MemoryRun(takeSortedRows());
      if (!runs.isEmpty()) {
        // The last run goes to disk too, which leaves the memory to whatever reads the sort.
        writeRun(sorted, 0);
        sorted = merge(runs);
      }
    }
    List<@Nullable Object[]> block = sorted.next();
    if (block == null) {
      close();
    }
    return block;
  }

  @Override
  public void close() {
    if (sorted == null) {
      sorted = merge(List.of());
    }
    sorted.close();
    runs.forEach(Run::close);
    unsorted = new ArrayList<>();
    lease.giveBackAll();
    input.close();
  }

  private void readInput() {
    for (List<@Nullable Object[]> block = input.next(); block != null; block = input.next()) {
      workspace.checkpoint();
      unsorted.addAll(block);
      long bytes = 0;
      for (@Nullable Object[] row : block) {
        bytes += RowSize.of(row) + SORT_BYTES_PER_ROW;
      }
      if (!lease.tryTake(bytes)) {
        workspace.requireSpill(HOLDER);
        writeRun(new MemoryRun(takeSortedRows()), 0);
      }
    }
  }

  /** Merges runs of one level as soon as there are enough, which bounds files and read buffers. */
  private void writeRun(BlockStream rows, int level) {
    RowBuffer run = new RowBuffer(workspace, HOLDER, 0);
    for (List<@Nullable Object[]> block = rows.next(); block != null; block = rows.next()) {
      workspace.checkpoint();
      block.forEach(run::add);
    }
    rows.close();
    runs.add(new Run(run, level));
    int from = runs.size() - RUNS_PER_MERGE;
    if (from >= 0 && runs.get(from).level() == level) {
      List<Run> full = runs.subList(from, runs.size());
      BlockStream merged = merge(full);
      full.clear();
      writeRun(merged, level + 1);
    }
  }

  private BlockStream merge(List<? extends BlockStream> parts) {
    return new StreamMerge(
        parts.stream().map(part -> new Source(HOLDER, part)).toList(), order, workspace);
  }

  /** Radix-sorts by prefix, and compares rows only where prefixes tie. */
  private @Nullable Object[][] takeSortedRows() {
    int size = unsorted.size();
    long[] prefixes = new long[size];
    int[] positions = new int[size];
    for (int i = 0; i < size; i++) {
      prefixes[i] = order.prefix(unsorted.get(i));
      positions[i] = i;
    }
    LongArrays.radixSortIndirect(positions, prefixes, false);
    @Nullable Object[][] rows = new Object[size][];
    int tieStart = 0;
    for (int i = 0; i < size; i++) {
      rows[i] = unsorted.get(positions[i]);
      if (i + 1 == size || prefixes[positions[i + 1]] != prefixes[positions[i]]) {
        Arrays.sort(rows, tieStart, i + 1, order);
        tieStart = i + 1;
      }
    }
    unsorted = new ArrayList<>();
    return rows;
  }

  /** Sorted rows in memory, which hold the lease until they have been read. */
  private final class MemoryRun implements BlockStream {
    private @Nullable Object[][] rows;
    private int position;

    MemoryRun(@Nullable Object[][] rows) {
      this.rows = rows;
    }

    @Override
    public @Nullable List<@Nullable Object[]> next() {
      if (position >= rows.length) {
        return null;
      }
      int from = position;
      position += Math.min(workspace.settings().blockSize(), rows.length - from);
      return Arrays.asList(Arrays.copyOfRange(rows, from, position));
    }

    @Override
    public void close() {
      rows = new Object[0][];
      lease.giveBackAll();
    }
  }
}

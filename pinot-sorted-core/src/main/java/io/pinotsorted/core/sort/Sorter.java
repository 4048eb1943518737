package io.pinotsorted.core.sort;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.StreamMerge;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.ValueSize;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects rows and gives them back in order. It holds under twice the rows that are in demand,
 * plus one batch. Each time memory runs out it writes a sorted run to disk, and at the end it
 * merges those.
 */
final class Sorter {
  private static final String HOLDER = "a sort";
  private static final int RUNS_PER_MERGE = 32;

  /** They were in flight anyway, so a short run needs nothing from the budget. */
  private static final int BATCHES_UNASKED = 2;

  /** A prefix, two copies of it packed with a row number, and a position. */
  private static final int SCRATCH_BYTES_PER_ROW = 28;

  private final KeyOrder order;
  private final int sortedKeys;
  private final Demand demand;
  private final Workspace workspace;
  private final MemoryLease memory;
  private final List<Batch> parts = new ArrayList<>();
  private final List<DiskRun> runs = new ArrayList<>();
  private long numRows;

  /** Once set, this row and those before it meet the demand. */
  private @Nullable Batch cutoff;

  /** Sorted rows on disk; {@code level} counts the merges that they have been through. */
  private record DiskRun(OrderedStream rows, int level) {}

  /** The rows will come in order on the first {@code sortedKeys} keys. */
  Sorter(KeyOrder order, int sortedKeys, Demand demand, Workspace workspace) {
    this.order = order;
    this.sortedKeys = sortedKeys;
    this.demand = demand;
    this.workspace = workspace;
    this.memory = new MemoryLease(workspace);
  }

  /** Takes rows that tie on the sorted keys with all so far. */
  void add(Batch batch) {
    keep(cutoff == null || sortedKeys == order.size() ? batch : before(cutoff, batch));
    if (numRows / 2 >= Math.min(demand.rowsLeft(), demand.rowsPerRun()) && numRows > 0) {
      Batch top = sortParts().all();
      memory.releaseAll();
      cutoff = top.slice(top.size() - 1, top.size());
      keep(top);
    }
  }

  /** Takes the last rows, which may go on past that tie. */
  void addLaterRuns(Batch batch) {
    keep(batch);
  }

  /** The leading prefix of the cutoff, or the greatest if there is none. */
  long lastPrefixWanted() {
    return cutoff == null ? Long.MAX_VALUE : cutoff.prefixes(order.key(0))[0];
  }

  /** The stream takes over all that the sorter holds. */
  OrderedStream finish() {
    long pageBytes = RowBuffer.sequentialPageBytes(workspace);
    if (!parts.isEmpty()) {
      SortedRows rows = sortParts();
      // Many sorts may be open at once, and those still to come need room to work in.
      boolean makesRoom =
          rows.bytes() > pageBytes
              && workspace.settings().spill()
              && workspace.passesHalf(-rows.bytes());
      if (runs.isEmpty() && !makesRoom) {
        return rows;
      }
      writeRun(rows, 0);
    }
    if (runs.size() > 1 && workspace.passesHalf(runs.size() * pageBytes)) {
      mergeLastRuns(runs.size());
    }
    return new MergedRuns(rowsOf(runs), order, demand, workspace);
  }

  void close() {
    parts.clear();
    rowsOf(runs).forEach(OrderedStream::close);
    memory.releaseAll();
  }

  private void keep(Batch batch) {
    if (batch.isEmpty()) {
      return;
    }
    parts.add(batch);
    numRows += batch.size();
    // Sorting starts by copying the vectors, though not the objects in them, end to end.
    long bytes =
        batch.bytes()
            + batch.size() * (SCRATCH_BYTES_PER_ROW + (long) ValueSize.SLOT * batch.width());
    if (memory.tryHold(bytes)) {
      return;
    }
    if (parts.size() <= BATCHES_UNASKED && bytes <= 4 * workspace.batchBytes()) {
      memory.pin(bytes);
    } else {
      workspace.requireSpill(HOLDER);
      writeRun(sortParts(), 0);
    }
  }

  private SortedRows sortParts() {
    Batch all = Batch.concat(parts);
    parts.clear();
    numRows = 0;
    int[] sequence = BatchSort.top(all, order, sortedKeys, demand.rowsLeft(), demand.rowsPerRun());
    return new SortedRows(all, sequence, order, demand, workspace, memory);
  }

  /** Merges runs of one level as soon as there are enough, which bounds files and read buffers. */
  private void writeRun(OrderedStream rows, int level) {
    RowBuffer run = RowBuffer.onDisk(workspace, HOLDER);
    runs.add(new DiskRun(run.asStream(order), level));
    try (rows) {
      if (rows instanceof SortedRows inMemory) {
        inMemory.ignoreBatchRows();
      }
      for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
        workspace.checkpoint();
        run.add(batch);
      }
    }
    int from = runs.size() - RUNS_PER_MERGE;
    if (from >= 0 && runs.get(from).level() == level) {
      mergeLastRuns(RUNS_PER_MERGE);
    }
  }

  private void mergeLastRuns(int count) {
    List<DiskRun> last = runs.subList(runs.size() - count, runs.size());
    int level = last.get(0).level();
    OrderedStream merged = new StreamMerge(rowsOf(last), order, workspace, () -> Integer.MAX_VALUE);
    last.clear();
    writeRun(merged, level + 1);
  }

  private static List<OrderedStream> rowsOf(List<DiskRun> runs) {
    return runs.stream().map(DiskRun::rows).toList();
  }

  private Batch before(Batch last, Batch batch) {
    SortKey key = order.key(sortedKeys);
    long lastPrefix = last.prefixes(key)[0];
    Batch close = batch.upToPrefix(key, lastPrefix);
    if (close.isEmpty()) {
      return close;
    }
    long[] prefixes = close.prefixes(key);
    return close.where(row -> prefixes[row] < lastPrefix || order.compare(close, row, last, 0) < 0);
  }
}

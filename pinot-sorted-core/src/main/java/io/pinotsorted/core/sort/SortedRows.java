package io.pinotsorted.core.sort;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Rows in memory with the sequence that sorts them. Each is copied only when it is read. */
public final class SortedRows implements OrderedStream {
  private final Batch rows;
  private final int[] sequence;
  private final KeyOrder order;
  private final long batchBytes;
  private final MemoryLease memory;
  private Demand demand;
  private int position;

  /** Takes over {@code memory}, and gives back the part that only sorting needed. */
  SortedRows(
      Batch rows,
      int[] sequence,
      KeyOrder order,
      Demand demand,
      Workspace workspace,
      MemoryLease memory) {
    this.rows = rows;
    this.sequence = sequence;
    this.order = order;
    this.demand = demand;
    this.batchBytes = workspace.batchBytes();
    this.memory = memory;
    memory.shrinkTo(bytes());
  }

  public int size() {
    return sequence.length;
  }

  /** The sorted rows from {@code from} up to {@code to}. */
  public Batch range(int from, int to) {
    return rows.pick(Arrays.copyOfRange(sequence, from, to));
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    if (position == sequence.length) {
      return null;
    }
    int from = position;
    int wanted = Math.min(demand.batchRows(), sequence.length - from);
    position += rows.rowsWithin(batchBytes, wanted, row -> sequence[from + row]);
    return range(from, position);
  }

  @Override
  public void skipTo(Key key) {
    position =
        Gallop.endOfRun(position, sequence.length, i -> order.isBefore(rows, sequence[i], key));
  }

  @Override
  public void close() {
    memory.releaseAll();
  }

  Batch all() {
    return rows.pick(sequence);
  }

  long bytes() {
    return rows.bytes() + (long) Integer.BYTES * sequence.length;
  }

  /** For a reader that takes every row, in batches as large as bytes allow. */
  void ignoreBatchRows() {
    demand = Demand.allRows(Integer.MAX_VALUE);
  }
}

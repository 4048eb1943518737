package io.pinotsorted.core.merge;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A k-way merge of streams in one order. It holds one batch of each, and hands over its rows, or
 * else how far it has come, before it waits for more. Rows that tie come in no promised order.
 */
public final class StreamMerge implements OrderedStream {
  private final KeyOrder order;
  private final Workspace workspace;
  private final IntSupplier maxRows;
  private final Merger merger;
  private Merger.@Nullable Input starved;
  private Key reported = Key.START;

  public StreamMerge(List<? extends OrderedStream> inputs, KeyOrder order, Workspace workspace) {
    this(inputs, order, workspace, workspace.settings()::blockSize);
  }

  /** {@code maxRows} is asked for each batch. */
  public StreamMerge(
      List<? extends OrderedStream> inputs,
      KeyOrder order,
      Workspace workspace,
      IntSupplier maxRows) {
    this.order = order;
    this.workspace = workspace;
    this.maxRows = maxRows;
    this.merger = new Merger(order, new MemoryLease(workspace));
    inputs.forEach(merger::add);
  }

  /** It may be called while an input is being read. No row of it may precede one already given. */
  public void add(OrderedStream input) {
    merger.add(input);
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    while (true) {
      workspace.checkpoint();
      if (starved != null) {
        merger.load(starved);
      }
      if (merger.numInputs() == 0) {
        starved = null;
        return null;
      }
      Selection rows =
          new Selection(
              order,
              Math.min(maxRows.getAsInt(), merger.rowsWithin(workspace.batchBytes())),
              false);
      starved = merger.select(rows);
      Key bound = merger.bound();
      if (rows.size() > 0 || order.compare(bound, reported) > 0) {
        reported = bound;

        return rows.toBatch().withBound(bound);
      }
    }
  }

  @Override
  public void skipTo(Key key) {
    merger.skipTo(key);
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    merger.keepOnly(wanted);
  }

  @Override
  public void close() {
    merger.close();
  }
}

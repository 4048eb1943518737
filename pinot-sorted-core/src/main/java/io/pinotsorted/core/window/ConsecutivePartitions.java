package io.pinotsorted.core.window;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RunStarts;
import io.pinotsorted.core.vector.ValueTally;
import io.pinotsorted.core.vector.Vector;
import org.jspecify.annotations.Nullable;

/**
 * A window over rows that come a partition at a time, each in the window's order. It holds what the
 * frames need of the one partition that is open, and spills that if it must.
 */
final class ConsecutivePartitions extends ForwardingStream {
  private final Functions functions;
  private final WindowMemory windowMemory;
  private final WaitingRows waiting;
  private final Partition partition;
  private final RunStarts partitions;
  private final RunStarts peers;
  private final @Nullable Resumption resumption;
  private KeyRanges wanted = KeyRanges.ALL;
  private Key reached = Key.START;
  private boolean inputEnded;

  /** For partitions whose first rows have been through another stream. */
  interface Resumption {
    /** What that stream left of a row's partition, if anything. */
    @Nullable Partition stopped(Batch batch, int row);

    /** Each row's peers, as that stream would have numbered them. */
    long[] peersIds(Batch batch);
  }

  /** The input's first keys are the partition's, and the next ones the window's order. */
  ConsecutivePartitions(
      OrderedStream input, WindowSpec spec, @Nullable Resumption resumption, Workspace workspace) {
    super(input);
    this.functions = new Functions(spec.calls());
    this.windowMemory = new WindowMemory(workspace, functions.numLanes());
    this.waiting = new WaitingRows(spec.maxRowsHeld(), workspace);
    this.partition = new Partition(functions, windowMemory);
    this.partitions = new RunStarts(input.order(), spec.partition().size());
    this.peers = new RunStarts(input.order(), input.order().size());
    this.resumption = resumption;
  }

  @Override
  public @Nullable Batch next() {
    windowMemory.workspace.checkpoint();
    if (numReady() == 0 && !inputEnded) {
      read();
      windowMemory.report();
    }
    if (numReady() == 0) {
      return inputEnded ? null : Batch.watermark(bound());
    }
    Batch rows = waiting.first(numReady());
    Vector[] lanes = Vector.allocate(functions.laneTypes(), rows.size());
    rows = rows.slice(0, partition.take(lanes, 0, rows.size(), new ValueTally()));
    waiting.drop(rows.size());
    // A partition that is not wanted may lack rows, so it must not be given.
    return wanted.keep(functions.withResults(rows, lanes).withBound(bound()), order());
  }

  @Override
  public void skipTo(Key key) {
    if (seeks()) {
      wanted = wanted.and(KeyRanges.from(order(), key));
      input.skipTo(key.first(1));
    }
  }

  @Override
  public void keepOnly(KeyRanges ranges) {
    if (seeks() && ranges.suits(order())) {
      wanted = wanted.and(ranges);
      input.keepOnly(ranges);
    }
  }

  @Override
  public void close() {
    waiting.close();
    partition.close();
    windowMemory.releaseAll();
    super.close();
  }

  /** A resumed partition brings results for rows that are yet to be read. */
  private long numReady() {
    return Math.min(partition.numReady(), waiting.size());
  }

  /** Only whole partitions may be skipped. */
  private boolean seeks() {
    return partitions.numKeys() > 0 && !inputEnded;
  }

  private void read() {
    Batch batch = input.next();
    if (batch == null) {
      inputEnded = true;
      partition.end();
      return;
    }
    if (!batch.isEmpty()) {
      waiting.add(batch);
      calculate(batch);
    }
    reached = order().later(reached, order().reachedBy(batch));
    if (partitions.endsBefore(reached)) {
      partition.end();
    } else if (resumption == null && peers.endsBefore(reached)) {
      partition.endPeers();
    }
  }

  private void calculate(Batch batch) {
    Vector[] arguments = functions.argumentsOf(batch);
    int[] starts = partitions.in(batch);
    long[] ids = resumption != null ? resumption.peersIds(batch) : peers.numbersIn(batch);
    for (int row = 0; row < starts.length; row++) {
      if (starts[row] == 1) {
        partition.end();
        Partition stopped = resumption == null ? null : resumption.stopped(batch, row);
        if (stopped != null) {
          partition.resume(stopped);
        }
      }
      partition.add(arguments, row, ids[row]);
    }
  }

  private Key bound() {
    return waiting.size() == 0 ? reached : order().keyAt(waiting.first(1), 0);
  }
}

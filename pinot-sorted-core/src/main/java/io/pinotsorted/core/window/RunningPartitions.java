package io.pinotsorted.core.window;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RunStarts;
import io.pinotsorted.core.stream.StreamMonitor;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A window over rows that come in its order, with their partitions mixed, where every function is a
 * {@link RunningLoop}. No row waits. Once the partitions fill their share of the budget it takes no
 * more, and the rows of any others are set aside, to be sorted by partition at the end.
 */
final class RunningPartitions implements OrderedStream {
  private final OrderedStream input;
  private final WindowSpec spec;
  private final KeyOrder order;
  private final Workspace workspace;
  private final Functions functions;
  private final WindowMemory windowMemory;
  private final List<RunningLoop> loops;
  private final int[] keyColumns;
  private final KeyTable keys;
  private final RunStarts peers;
  private @Nullable OrderedStream rest;

  RunningPartitions(OrderedStream input, WindowSpec spec, Workspace workspace) {
    this.input = StreamMonitor.watch(input);
    this.spec = spec;
    this.order = spec.outputOrder().isEmpty() ? KeyOrder.NONE : input.order();
    this.workspace = workspace;
    this.functions = new Functions(spec.calls());
    this.windowMemory = new WindowMemory(workspace, functions.numLanes());
    this.loops = functions.newRunningLoops();
    this.keyColumns = spec.partition().stream().mapToInt(SortKey::column).toArray();
    this.keys = new KeyTable(keyColumns.length);
    this.peers = new RunStarts(input.order(), input.order().size());
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    workspace.checkpoint();
    if (rest == null && windowMemory.hasOutgrownItsShare(0)) {
      rest = SortStream.ensure(new Rest(), order, workspace);
    }
    if (rest != null) {
      return rest.next();
    }
    Batch batch = input.next();
    if (batch == null) {
      return null;
    }
    Batch results =
        batch.isEmpty() ? batch : withResults(batch, addPartitions(batch.project(keyColumns)));
    return results.withBound(batch.bound().first(order.size()));
  }

  @Override
  public void close() {
    if (rest != null) {
      rest.close();
    }
    windowMemory.releaseAll();
    input.close();
  }

  private int[] addPartitions(Batch keyValues) {
    int before = keys.size();
    long tableBytes = keys.bytes();
    int[] partitions = keys.add(keyValues);
    // Their arrays grow by half at a time.
    long each =
        keyValues.widestRow()
            + loops.stream().mapToLong(RunningLoop::bytesPerPartition).sum() * 3 / 2;
    windowMemory.add(keys.bytes() - tableBytes + (keys.size() - before) * each);
    return partitions;
  }

  private Batch withResults(Batch rows, int[] partitions) {
    Vector[] lanes = functions.argumentsOf(rows);
    long[][] ids = new long[1][];
    Supplier<long[]> once = () -> ids[0] = ids[0] != null ? ids[0] : peers.numbersIn(rows);
    Arrays.setAll(lanes, lane -> loops.get(lane).apply(lanes[lane], partitions, keys.size(), once));
    return functions.withResults(rows, lanes);
  }

  /** The remaining rows of the known partitions, and then all rows of the others. */
  private final class Rest implements OrderedStream {
    private final RowBuffer aside =
        new RowBuffer(
            workspace,
            WindowMemory.HOLDER,
            Integer.MAX_VALUE,
            RowBuffer.sequentialPageBytes(workspace));
    private @Nullable OrderedStream others;

    @Override
    public KeyOrder order() {
      return KeyOrder.NONE;
    }

    @Override
    public @Nullable Batch next() {
      Batch batch = others == null ? input.next() : null;
      if (batch != null) {
        return batch.isEmpty() ? Batch.EMPTY : ofKnownPartitions(batch);
      }
      if (others == null) {
        others =
            Windows.streamed(
                aside.asStream(KeyOrder.NONE),
                spec.byPartition(List.of(), List.of()),
                Windows.EVERY_RANK,
                workspace);
      }
      batch = others.next();
      return batch == null ? null : batch.withBound(Key.START);
    }

    @Override
    public void close() {
      if (others != null) {
        others.close();
      }
      aside.close();
    }

    private Batch ofKnownPartitions(Batch batch) {
      int[] partitions = keys.find(batch.project(keyColumns));
      aside.add(batch.where(row -> partitions[row] == KeyTable.ABSENT));
      Batch known = batch.where(row -> partitions[row] != KeyTable.ABSENT);
      return known.isEmpty()
          ? Batch.EMPTY
          : withResults(
              known, IntStream.of(partitions).filter(id -> id != KeyTable.ABSENT).toArray());
    }
  }
}

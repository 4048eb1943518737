package io.pinotsorted.core.window;

import io.pinotsorted.core.group.HashedGroupKeys;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RowView;
import io.pinotsorted.core.stream.RunStarts;
import io.pinotsorted.core.stream.StreamMonitor;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.ValueTally;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * A window over rows that come in its order, with their partitions mixed. Each partition holds what
 * its frames need. If all of them together outgrow their share of the budget, the rest of the rows
 * are sorted by partition, and each partition goes on where it stopped.
 *
 * <p>A row waits until its results are known, as for {@code LEAD}. If the order is to be kept, so
 * do all the rows after it.
 */
final class InterleavedPartitions implements OrderedStream {

  /** The objects of a partition that holds no value yet, for each lane. */
  private static final int BYTES_PER_LANE = 512;

  private final OrderedStream input;
  private final WindowSpec spec;
  private final KeyOrder order;
  private final Workspace workspace;
  private final Functions functions;
  private final WindowMemory windowMemory;
  private final int[] keyColumns;
  private final HashedGroupKeys keys;
  private final RunStarts peers;
  private final List<Partition> partitions = new ArrayList<>();

  /** Those with a row among the latest peers. */
  private final List<Partition> amongPeers = new ArrayList<>();

  /** Their last column is the partition's number. */
  private final WaitingRows waiting;

  private long peersId = -1;
  private Key reached = Key.START;
  private boolean inputEnded;

  /** How many of the waiting rows are still to be looked at before more are read. */
  private long unseen;

  private long waitingAfterLook;
  private @Nullable OrderedStream sortedRest;

  InterleavedPartitions(OrderedStream input, WindowSpec spec, Workspace workspace) {
    this.input = StreamMonitor.watch(input);
    this.spec = spec;
    this.order = spec.outputOrder().isEmpty() ? KeyOrder.NONE : input.order();
    this.workspace = workspace;
    this.functions = new Functions(spec.calls());
    this.windowMemory = new WindowMemory(workspace, functions.numLanes());
    this.keyColumns = spec.partition().stream().mapToInt(SortKey::column).toArray();
    this.keys = new HashedGroupKeys(keyColumns.length);
    this.peers = new RunStarts(input.order(), input.order().size());
    this.waiting = new WaitingRows(spec.maxRowsHeld(), workspace);
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    workspace.checkpoint();
    if (sortedRest == null && unseen == 0 && !inputEnded) {
      if (hasOutgrownItsShare()) {
        sortedRest = SortedRest.of(new Rest(), stopped(), spec, order, workspace);
      } else {
        read();
      }
    }
    if (sortedRest != null) {
      return sortedRest.next();
    }
    if (unseen == 0) {
      return inputEnded ? null : Batch.watermark(bound());
    }
    return takeReady().withBound(bound());
  }

  @Override
  public void close() {
    if (sortedRest != null) {
      sortedRest.close();
    }
    waiting.close();
    partitions.forEach(Partition::close);
    partitions.clear();
    windowMemory.releaseAll();
    input.close();
  }

  /** The results of the waiting rows count too, as they may all come at once. */
  private boolean hasOutgrownItsShare() {
    return windowMemory.hasOutgrownItsShare(waiting.size() * functions.numLanes() * ValueSize.SLOT);
  }

  private void read() {
    Batch batch = input.next();
    if (batch == null) {
      inputEnded = true;
      partitions.forEach(Partition::end);
    } else {
      if (!batch.isEmpty()) {
        calculate(batch);
      }
      reached = input.order().later(reached, input.order().reachedBy(batch));
      if (peers.endsBefore(reached)) {
        endPeers();
      }
    }
    // Out of order, rows that still wait are looked at again only once as many more have come.
    boolean looks = inputEnded || !order.isNone() || waiting.size() >= 2 * waitingAfterLook;
    unseen = looks ? waiting.size() : 0;
  }

  private void calculate(Batch batch) {
    long keyBytes = keys.bytes();
    int[] numbers = keys.assign(batch.project(keyColumns));
    windowMemory.add(keys.bytes() - keyBytes);
    while (partitions.size() < keys.size()) {
      partitions.add(new Partition(functions, windowMemory));
      windowMemory.add(functions.numLanes() * (BYTES_PER_LANE + batch.widestRow()));
    }
    Vector[] arguments = functions.argumentsOf(batch);
    long[] ids = peers.numbersIn(batch);
    long[] column = new long[numbers.length];
    for (int row = 0; row < numbers.length; row++) {
      if (ids[row] != peersId) {
        endPeers();
        peersId = ids[row];
      }
      Partition partition = partitions.get(numbers[row]);
      if (partition.add(arguments, row, peersId)) {
        amongPeers.add(partition);
      }
      column[row] = numbers[row];
    }
    waiting.add(batch.withColumns(new NumberVector(ColumnDataType.INT, column)));
  }

  private void endPeers() {
    for (int i = 0; i < amongPeers.size(); i++) {
      amongPeers.get(i).endPeers();
    }
    amongPeers.clear();
  }

  /** Of the oldest rows, those whose results are known. Out of order, the others queue again. */
  private Batch takeReady() {
    Batch rows = waiting.first(unseen);
    long[] numbers = ((NumberVector) rows.column(spec.inputWidth())).values();
    Vector[] lanes = Vector.allocate(functions.laneTypes(), rows.size());
    IntArrayList ready = new IntArrayList(rows.size());
    IntArrayList unready = new IntArrayList();
    ValueTally results = new ValueTally();
    boolean heldUp = false;
    for (int row = 0;
        row < rows.size() && !heldUp && !results.exceeds(workspace.batchBytes());
        row++) {
      Partition partition = partitions.get((int) numbers[row]);
      if (partition.numReady() > 0) {
        partition.take(lanes, ready.size(), ready.size() + 1, results);
        ready.add(row);
      } else if (order.isNone()) {
        unready.add(row);
      } else {
        heldUp = true;
      }
    }
    int seen = ready.size() + unready.size();
    unseen = heldUp ? 0 : unseen - seen;
    waiting.drop(seen);
    if (!unready.isEmpty()) {
      waiting.add(rows.pick(unready.toIntArray()));
    }
    waitingAfterLook = waiting.size();
    Batch own = rows.firstColumns(spec.inputWidth());
    return ready.isEmpty()
        ? Batch.EMPTY
        : functions.withResults(
            ready.size() == own.size() ? own : own.pick(ready.toIntArray()), lanes);
  }

  private Key bound() {
    return order.isNone()
        ? Key.START
        : waiting.size() == 0 ? reached : order.keyAt(waiting.first(1), 0);
  }

  private Map<List<@Nullable Object>, Partition> stopped() {
    Map<List<@Nullable Object>, Partition> byKey = new HashMap<>();
    if (!partitions.isEmpty()) {
      Batch all = keys.take(keys.size());
      for (int number = 0; number < all.size(); number++) {
        byKey.put(new RowView(all).at(number), partitions.get(number));
      }
    }
    return byKey;
  }

  /** The waiting rows and then those not read yet, each with the id of its peers. */
  private final class Rest implements OrderedStream {
    @Override
    public KeyOrder order() {
      return KeyOrder.NONE;
    }

    @Override
    public @Nullable Batch next() {
      if (waiting.size() > 0) {
        Batch rows = waiting.first(Long.MAX_VALUE);
        waiting.drop(rows.size());
        return rows.firstColumns(spec.inputWidth())
            .withColumns(new NumberVector(ColumnDataType.LONG, rows.size()));
      }
      Batch batch = input.next();
      if (batch == null || batch.isEmpty()) {
        return batch == null ? null : Batch.EMPTY;
      }
      return batch.withColumns(new NumberVector(ColumnDataType.LONG, peers.numbersIn(batch)));
    }

    @Override
    public void close() {}
  }
}

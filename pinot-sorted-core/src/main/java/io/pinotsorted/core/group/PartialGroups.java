package io.pinotsorted.core.group;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Turns rows into partial groups. One key may come out more than once, for {@link WholeGroups} to
 * combine. That is what bounds memory: the table can be emptied at any moment.
 *
 * <pre>
 *   rows     1a 1b 1a │ 1a 2b │ 2b 3a      It is emptied once it has enough groups and the
 *   groups   1a 1b 2b         │ 2b 3a      sorted keys have moved on, or when it is full.
 * </pre>
 */
public final class PartialGroups extends ForwardingStream {
  /** Rows are first taken this few at a time, until it is known how large their sketches are. */
  private static final int FIRST_SAMPLE = 256;

  private static final int ENOUGH_GROUPS = 64;
  private static final int GROWTH = 4;
  private static final int STATE_BYTES = 2 * ValueSize.SLOT;

  private final GroupSource source;
  private final Grouping grouping;
  private final KeyOrder order;
  private final Demand demand;
  private final Workspace workspace;
  private final MemoryLease memory;
  private final GroupKeys keys;
  private final @Nullable Collector[] collectors;
  private final boolean sizeIsEstimated;

  private Batch pending = Batch.EMPTY;
  private int pendingUsed;
  private Key firstKey = Key.START;
  private Key reached = Key.START;
  private boolean inputEnded;
  private long rowsHeld;
  private long bytesHeld;
  private long rowsMeasured;
  private double bytesPerRow;

  private PartialGroups(
      OrderedStream rows,
      GroupSource source,
      Grouping grouping,
      Demand demand,
      Workspace workspace) {
    super(rows);
    this.source = source;
    this.grouping = grouping;
    this.order = new KeyOrder(grouping.order().keys().subList(0, rows.order().size()));
    this.demand = demand;
    this.workspace = workspace;
    this.memory = new MemoryLease(workspace);
    this.keys =
        order.size() == grouping.numKeys()
            ? new SortedGroupKeys(order)
            : new HashedGroupKeys(grouping.numKeys());
    this.collectors = new Collector[grouping.aggregates().size()];
    this.sizeIsEstimated = grouping.aggregates().stream().anyMatch(Aggregate::isSerialised);
  }

  /**
   * The partial groups, in the grouping's order.
   *
   * @param rows in order on as many of the grouping's first keys as its own order has; or on none
   * @param demand says how many groups are worth a batch, and must want every one
   */
  public static OrderedStream of(
      OrderedStream rows,
      GroupSource source,
      Grouping grouping,
      Demand demand,
      Workspace workspace) {
    OrderedStream groups = new PartialGroups(rows, source, grouping, demand, workspace);
    return groups.order().equals(grouping.order())
        ? groups
        : new SortStream(groups, grouping.order(), demand, workspace);
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    while (!inputEnded) {
      workspace.checkpoint();
      if (pendingUsed == pending.size()) {
        Batch batch = input.next();
        inputEnded = batch == null;
        pending = batch == null ? Batch.EMPTY : batch;
        pendingUsed = 0;
      }
      boolean full = !pending.isEmpty() && !add();
      if (pendingUsed == pending.size()) {
        reached = order.later(reached, pending.bound());
        pending = Batch.EMPTY;
        pendingUsed = 0;
      }
      if (keys.size() == 0) {
        return inputEnded ? null : Batch.watermark(reached);
      }
      if (full
          || inputEnded
          || (keys.size() >= Math.min(demand.batchRows(), ENOUGH_GROUPS)
              && order.compare(firstKey, reached) < 0)) {
        return take();
      }
    }
    return null;
  }

  @Override
  public void skipTo(Key key) {
    if (!inputEnded) {
      input.skipTo(key);
    }
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    if (!inputEnded) {
      input.keepOnly(wanted);
    }
  }

  @Override
  public void close() {
    memory.releaseAll();
    super.close();
  }

  /** Adds some of the pending rows, and returns whether there is room for more. */
  private boolean add() {
    Batch rows = pending.slice(pendingUsed, pendingUsed + rowsAtOnce());
    Batch keyColumns = source.keys(rows);
    rows = rows.slice(0, keyColumns.size());
    pendingUsed += rows.size();
    rowsHeld += rows.size();
    firstKey = keys.size() == 0 ? order.keyAt(keyColumns, 0) : firstKey;
    reached = order.keyAt(keyColumns, rows.size() - 1);
    int[] groups = keys.assign(keyColumns);
    for (int i = 0; i < collectors.length; i++) {
      Arguments arguments = source.arguments(rows, i);
      if (collectors[i] == null) {
        collectors[i] = grouping.aggregates().get(i).newCollector(arguments);
      }
      int[] taken = arguments.rows();
      if (taken == null || taken.length > 0) {
        collectors[i].add(
            taken == null ? groups : Arguments.pick(groups, taken), keys.size(), arguments);
      }
    }
    return keys.size() < grouping.maxGroups()
        && (!sizeIsEstimated || rowsHeld < GROWTH * rowsMeasured)
        && tryHold();
  }

  private int rowsAtOnce() {
    int left = pending.size() - pendingUsed;
    if (!sizeIsEstimated) {
      return left;
    }
    double fit = rowsMeasured == 0 ? FIRST_SAMPLE : workspace.batchBytes() / bytesPerRow;
    return (int) Math.max(1, Math.min(left, fit));
  }

  private boolean tryHold() {
    long bytes =
        keys.bytes()
            + (long) STATE_BYTES * collectors.length * keys.size()
            + (long) (PinotCombiner.HEAP_PER_BYTE * bytesPerRow * rowsHeld);
    if (bytes > bytesHeld) {
      // A table that is no larger than a batch may always be kept, as the batch would be.
      if (!memory.tryHold(bytes - bytesHeld)) {
        return bytes <= workspace.batchBytes();
      }
      bytesHeld = bytes;
    }
    return true;
  }

  private Batch take() {
    int count = keys.size();
    Vector[] partials = new Vector[collectors.length];
    Arrays.setAll(partials, i -> requireNonNull(collectors[i]).take(count));
    if (sizeIsEstimated) {
      rowsMeasured = Math.max(rowsMeasured, rowsHeld);
      bytesPerRow = (double) new Batch(partials, count).bytes() / rowsHeld;
    }
    rowsHeld = 0;
    bytesHeld = 0;
    memory.releaseAll();
    return keys.take(count).withColumns(partials).withBound(reached);
  }
}

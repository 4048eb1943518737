package io.pinotsorted.core.group;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.StreamMerge;
import io.pinotsorted.core.range.RangeSort;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.Vector;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns rows into partial groups. One key may come out more than once, for {@link WholeGroups} to
 * combine. That is what bounds memory: the table can be emptied at any moment.
 *
 * <pre>
 *   rows     1a 1b 1a │ 1a 2b │ 2b 3a      It is emptied once it has enough groups and the
 *   groups   1a 1b 2b         │ 2b 3a      sorted keys have moved on, or when it is full.
 * </pre>
 *
 * <p>A hash table of large states fills up after few rows, and its partial groups would be larger
 * than those rows. So once it has, the remaining rows are sorted, and then grouped as they pass.
 */
public final class PartialGroups extends ForwardingStream {
  /** Pinot's functions are first given this few rows at a time, as a value may be large. */
  private static final int FEWEST_ROWS = 16;

  private static final int ENOUGH_GROUPS = 64;
  private static final int GROWTH = 4;
  private static final int SORTED_ROWS_AT_ONCE = 4096;

  /** What a sort takes for a row, beyond its columns. */
  private static final int SORTED_ROW_BYTES = 64;

  private final GroupSource source;
  private final Grouping grouping;
  private final KeyOrder order;
  private final Demand demand;
  private final Workspace workspace;
  private final GroupTable table;
  private final boolean sorted;
  private final boolean folded;
  private final boolean heavy;

  /** Takes the groups of the remaining rows, if those are to be sorted. */
  private @Nullable Consumer<OrderedStream> restReader;

  private Batch pending = Batch.EMPTY;
  private int pendingUsed;
  private int rowsAtOnce = FEWEST_ROWS;
  private Key firstKey = Key.START;
  private Key reached = Key.START;
  private boolean inputEnded;
  private boolean inputHandedOver;

  /** What the rows in the table would have taken in a sort. */
  private long rowBytes;

  private PartialGroups(
      OrderedStream rows,
      GroupSource source,
      Grouping grouping,
      Demand demand,
      Workspace workspace) {
    super(rows);
    this.source = source;
    this.grouping = grouping;
    this.order =
        new KeyOrder(
            grouping.order().keys().subList(0, rows.order().size()), rows.order().isRanged());
    this.demand = demand;
    this.workspace = workspace;
    this.sorted = !order.isNone() && !order.isRanged() && order.size() == grouping.numKeys();
    this.folded = Aggregate.areFolded(grouping.aggregates());
    this.heavy = Aggregate.areHeavy(grouping.aggregates());
    this.table =
        new GroupTable(
            sorted ? new SortedGroupKeys(order) : new HashedGroupKeys(grouping.numKeys()),
            source,
            grouping.aggregates(),
            workspace);
  }

  /**
   * The partial groups, in the grouping's order.
   *
   * @param rows sorted or ranged on as many of the grouping's first keys as its own order has; or
   *     on none
   * @param demand says how many groups are worth a batch, and must want every one
   */
  public static OrderedStream of(
      OrderedStream rows,
      GroupSource source,
      Grouping grouping,
      Demand demand,
      Workspace workspace) {
    boolean inRanges = rows.order().isRanged() && Aggregate.areFolded(grouping.aggregates());
    PartialGroups groups =
        new PartialGroups(
            inRanges ? rows : RangeSort.ensure(rows, rows.order().sorted(), workspace),
            source,
            grouping,
            demand,
            workspace);
    if (groups.sorted || inRanges) {
      return RangeSort.ensure(groups, grouping.order(), workspace);
    }
    KeyOrder order = grouping.order().sorted();
    OrderedStream inOrder = new SortStream(groups, order, demand, workspace);
    if (!groups.heavy) {
      return inOrder;
    }
    StreamMerge both = new StreamMerge(List.of(inOrder), order, workspace, demand::batchRows);
    groups.restReader = both::add;
    return both;
  }

  /** The partial groups in no order, with no sort. Every aggregate must be a fold. */
  public static OrderedStream unordered(
      OrderedStream rows, GroupSource source, Grouping grouping, Workspace workspace) {
    return new PartialGroups(
        MappedStream.in(KeyOrder.NONE, rows),
        source,
        grouping,
        Demand.allRows(workspace.settings().blockSize()),
        workspace);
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
      if (!pending.isEmpty()) {
        add();
      }
      if (pendingUsed == pending.size()) {
        reached = order.later(reached, pending.bound());
        pending = Batch.EMPTY;
        pendingUsed = 0;
      }
      if (table.size() == 0) {
        return inputEnded ? groupOfNoRows() : Batch.watermark(reached);
      }
      if (table.isFull() || table.size() >= grouping.maxGroups() || inputEnded || hasEnough()) {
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
    table.close();
    if (!inputHandedOver) {
      super.close();
    }
  }

  /** Adds some of the pending rows, or else finds where they start. */
  private void add() {
    int left = pending.size() - pendingUsed;
    Batch rows =
        pending.slice(pendingUsed, pendingUsed + (folded ? left : Math.min(left, rowsAtOnce)));
    Batch keyColumns = source.keys(rows);
    // A merge that knows the first key need not hold a state of each of its inputs.
    if (heavy && sorted && reached.size() == 0) {
      reached = order.keyAt(keyColumns, 0);
      return;
    }
    if (table.size() == 0) {
      firstKey = order.isRanged() ? reached : order.keyAt(keyColumns, 0);
    }
    int count =
        table.add(
            rows.slice(0, keyColumns.size()),
            keyColumns,
            heavy && sorted ? demand.batchRows() : Integer.MAX_VALUE,
            sorted && !folded ? workspace.batchBytes() : Long.MAX_VALUE);
    pendingUsed += count;
    rowBytes += heavy ? count * (pending.bytes() / pending.size() + SORTED_ROW_BYTES) : 0;
    if (!order.isRanged()) {
      reached = order.keyAt(keyColumns, Math.min(count, keyColumns.size() - 1));
    }
    // The keys of refused rows are found again, so it does not look far past the last refusal.
    long likely = count < keyColumns.size() ? 2L * count : (long) GROWTH * rowsAtOnce;
    long fit = workspace.batchBytes() / Math.max(1, table.bytesPerRow());
    rowsAtOnce = (int) Math.max(1, Math.min(fit, Math.max(FEWEST_ROWS, likely)));
  }

  /** With no keys there is always one group, as a count of no rows is 0. */
  private @Nullable Batch groupOfNoRows() {
    return grouping.numKeys() > 0
        ? null
        : new Batch(
            grouping.aggregates().stream().map(Aggregate::ofNoRows).toArray(Vector[]::new), 1);
  }

  private boolean hasEnough() {
    return order.compare(firstKey, reached) < 0
        && (table.size() >= Math.min(demand.batchRows(), ENOUGH_GROUPS)
            || table.bytes() > workspace.batchBytes());
  }

  private Batch take() {
    if (restReader != null && table.isFull() && table.bytes() > rowBytes) {
      restReader.accept(groupsOfSortedRest());
    }
    rowBytes = 0;
    return table.take().withBound(reached);
  }

  private OrderedStream groupsOfSortedRest() {
    inputEnded = true;
    inputHandedOver = true;
    KeyedRows rest =
        new KeyedRows(pending.slice(pendingUsed, pending.size()), input, source, order);
    pending = Batch.EMPTY;
    return new PartialGroups(
        new SortStream(
            rest, grouping.order().sorted(), Demand.allRows(SORTED_ROWS_AT_ONCE), workspace),
        rest.asSource(grouping.numKeys()),
        grouping,
        demand,
        workspace);
  }
}

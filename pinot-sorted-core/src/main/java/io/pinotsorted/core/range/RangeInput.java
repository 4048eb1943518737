package io.pinotsorted.core.range;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.BatchSort;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.Vector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One input of {@link Ranges}, with the rows that have come but whose range has not been taken. If
 * bounds lag so far behind the rows that those do not fit, they go through a sort, which may spill.
 */
final class RangeInput {
  /** They were in flight anyway, so they need nothing from the budget. */
  private static final int BATCHES_UNASKED = 8;

  private static final int SHARE_OF_BUDGET = 4;

  private final KeyOrder order;
  private final KeyOrder ownOrder;
  private final Workspace workspace;
  private final MemoryLease memory;
  private final RangeUnion source;
  private List<Batch> held = new ArrayList<>();
  private Key reached = Key.START;
  private boolean ended;
  private long rowsTaken;

  // What has come since the bound last moved.
  private long stalledRows;
  private long stalledBytes;

  /** Ranges are cut on the first {@code numKeys} keys of the stream's order. */
  RangeInput(OrderedStream stream, int numKeys, Workspace workspace) {
    this.ownOrder = stream.order();
    this.order = ownOrder.first(numKeys);
    this.workspace = workspace;
    this.memory = new MemoryLease(workspace);
    this.source = new RangeUnion(List.of(stream), order);
  }

  KeyOrder order() {
    return order;
  }

  /** No row that is still to come precedes it. */
  Key reached() {
    return reached;
  }

  boolean isEnded() {
    return ended;
  }

  /** Whether it has no row now, and never will. */
  boolean isDrained() {
    return ended && held.isEmpty();
  }

  long rowsTaken() {
    return rowsTaken;
  }

  long rowsHeld() {
    return held.stream().mapToLong(Batch::size).sum();
  }

  long bytes() {
    return held.stream().mapToLong(Batch::bytes).sum();
  }

  /** Whether it holds so much that a range should be taken as soon as there is one. */
  boolean isCrowded() {
    return bytes() > BATCHES_UNASKED / 4 * workspace.batchBytes();
  }

  long stalledRows() {
    return stalledRows;
  }

  /** Whether more than a range's rows have come without moving the bound, as under a hot key. */
  boolean isStalled() {
    return reached.size() == order.size()
        && (stalledRows > 2L * workspace.rangeRows() || stalledBytes > 2 * workspace.batchBytes());
  }

  /** Waits for one more batch, and returns how many rows it had. */
  int load() {
    if (!reserve()) {
      sortUntilHeldRowsArePassed();
    }
    Batch batch = source.next();
    ended = batch == null;
    if (batch == null) {
      return 0;
    }
    boolean moved = order.compare(reached, batch.bound()) < 0;
    reached = moved ? batch.bound() : reached;
    stalledRows = moved ? 0 : stalledRows + batch.size();
    stalledBytes = moved ? 0 : stalledBytes + (batch.isEmpty() ? 0 : batch.bytes());
    if (!batch.isEmpty()) {
      held.add(batch.withBound(Key.START));
    }
    return batch.size();
  }

  /** No row that it holds, or is yet to read, precedes it. */
  Key firstKey() {
    Key first = ended ? null : reached;
    for (Batch batch : held) {
      Key least = batch.extent(order).least();
      first = first == null || order.compare(least, first) < 0 ? least : first;
    }
    return first == null ? reached : first;
  }

  /** The rows of the batches that lie wholly before {@code key}. */
  long rowsBefore(Key key) {
    long rows = 0;
    for (Batch batch : held) {
      rows += order.compare(batch.extent(order).greatest(), key) < 0 ? batch.size() : 0;
    }
    return rows;
  }

  /** Removes the rows before {@code key}, or all if that is null. No batch is empty. */
  List<Batch> takeBefore(@Nullable Key key) {
    return take(key, false);
  }

  /** The rows that tie with {@code key}, before which there are none. Closing it does nothing. */
  OrderedStream tiedWith(Key key) {
    KeyOrder tied = ownOrder.isRanged() ? order.sorted() : ownOrder;
    return new OrderedStream() {
      private final Deque<Batch> found = new ArrayDeque<>(take(key, true));

      @Override
      public KeyOrder order() {
        return tied;
      }

      @Override
      public @Nullable Batch next() {
        while (found.isEmpty() && !ended && order.compare(reached, key) <= 0) {
          workspace.checkpoint();
          load();
          found.addAll(take(key, true));
        }
        return found.poll();
      }

      @Override
      public void close() {}
    };
  }

  /** The leading keys that it holds, and all from its bound on. */
  KeyRanges leadingKeys() {
    SortKey leading = order.key(0).at(0, order.key(0).storedType());
    int[] column = {order.key(0).column()};
    KeyRanges.Builder ranges = new KeyRanges.Builder(leading);
    if (!held.isEmpty()) {
      Batch keys = Batch.concat(held.stream().map(batch -> batch.project(column)).toList());
      Vector values = keys.column(0);
      for (int row : BatchSort.all(keys, new KeyOrder(List.of(leading)))) {
        ranges.add(values, row, values, row);
      }
    }
    return ended ? ranges.build(false) : ranges.build(false).or(KeyRanges.from(order, reached));
  }

  void skipTo(Key key) {
    source.skipTo(key);
  }

  void keepOnly(KeyRanges wanted) {
    source.keepOnly(wanted);
  }

  void close() {
    ended = true;
    held.clear();
    memory.releaseAll();
    source.close();
  }

  private List<Batch> take(@Nullable Key key, boolean inclusive) {
    List<Batch> taken = new ArrayList<>();
    List<Batch> rest = new ArrayList<>();
    for (Batch batch : held) {
      Cut cut = key == null ? new Cut(batch, Batch.EMPTY) : Cut.of(batch, order, key, inclusive);
      if (!cut.before().isEmpty()) {
        taken.add(cut.before());
        rowsTaken += cut.before().size();
      }
      if (!cut.rest().isEmpty()) {
        rest.add(cut.rest());
      }
    }
    held = rest;
    return taken;
  }

  /** Counts the held rows. Returns false if there is no room for them. */
  private boolean reserve() {
    long bytes = bytes();
    memory.releaseAll();
    if (bytes <= BATCHES_UNASKED * workspace.batchBytes()
        || held.size() == 1
        || !order.isRanged()) {
      memory.pin(bytes);
      return true;
    }
    return bytes <= workspace.memoryLimit() / SHARE_OF_BUDGET && memory.tryHold(bytes);
  }

  /** The sorted rows come back as one more source, a batch at a time. */
  private void sortUntilHeldRowsArePassed() {
    Key from = firstKey();
    Key last =
        held.stream().map(batch -> batch.extent(order).greatest()).reduce(from, order::later);
    Deque<Batch> first = new ArrayDeque<>(held);
    held = new ArrayList<>();
    OrderedStream unsorted =
        new OrderedStream() {
          private boolean passed;

          @Override
          public KeyOrder order() {
            return KeyOrder.NONE;
          }

          @Override
          public @Nullable Batch next() {
            Batch batch = !first.isEmpty() ? first.remove() : passed ? null : source.next();
            passed |= batch != null && order.compare(last, batch.bound()) <= 0;
            return batch == null ? null : batch.withBound(Key.START);
          }

          @Override
          public void close() {}
        };
    OrderedStream sorted = new SortStream(unsorted, order.sorted(), workspace);
    // The sort reads all of its rows for its first batch, and must do so before it joins the union.
    held.add(Objects.requireNonNull(sorted.next()).withBound(Key.START));
    source.add(sorted, from);
    reached = from;
  }
}

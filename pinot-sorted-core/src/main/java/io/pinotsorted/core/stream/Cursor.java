package io.pinotsorted.core.stream;

import io.pinotsorted.core.memory.MemoryLease;

/**
 * A position in a stream that has an order. It holds one batch, and only {@link #load} waits, so a
 * caller can hand over its own output first.
 *
 * <p>Until the end it has a <em>head</em>, which no later row precedes. The head is the next row if
 * there is one. Between batches it is the furthest place that the stream has reached, dressed as a
 * row so that it compares like one.
 */
public final class Cursor {
  private static final long[] FIRST_PREFIX = {Long.MIN_VALUE};

  private final OrderedStream stream;
  private final KeyOrder order;
  private final MemoryLease memory;
  private Batch batch = Batch.EMPTY;
  private long[] prefixes = FIRST_PREFIX;
  private int row;
  private int end;
  private long bytesHeld;
  private boolean ended;

  /** The head between batches. It is worked out only when asked for. */
  private Key reached = Key.START;

  private boolean headIsStale;

  /** {@code memory} is charged for the batch, and may serve many cursors. */
  public Cursor(OrderedStream stream, MemoryLease memory) {
    this.stream = StreamMonitor.watch(stream);
    this.order = stream.order();
    this.memory = memory;
  }

  public KeyOrder order() {
    return order;
  }

  public boolean hasRow() {
    return row < end;
  }

  /** Whether there is no row now and never will be. */
  public boolean isEnded() {
    return ended;
  }

  /** The rows of this batch that are still to come. */
  public int remaining() {
    return end - row;
  }

  /** How many of the order's keys the head has: all of them for a row, and none at the start. */
  public int headKeys() {
    return hasRow() ? order.size() : reached().size();
  }

  /** The batch that has the head, at {@link #row}. */
  public Batch batch() {
    refreshHead();
    return batch;
  }

  public int row() {
    refreshHead();
    return row;
  }

  /** The prefix of the head's leading key. */
  public long prefix() {
    refreshHead();
    return prefixes[row];
  }

  /** The prefix of a row of {@link #batch}. */
  public long prefixAt(int index) {
    return prefixes[index];
  }

  public Key headKey() {
    return hasRow() ? order.keyAt(batch, row) : reached();
  }

  /** Passes rows that it has. */
  public void advance(int count) {
    if (count > 0) {
      row += count;
      headIsStale = row == end;
    }
  }

  /** Waits for one more batch, which may be empty or the end. Call it only when there is no row. */
  public void load() {
    Batch next = stream.next();
    if (next == null) {
      close();
    } else if (next.isEmpty()) {
      standAt(order.later(reached(), next.bound()));
    } else {
      hold(next.bytes());
      batch = next;
      prefixes = next.prefixes(order.key(0));
      row = 0;
      end = next.size();
      headIsStale = false;
    }
  }

  /** Drops the rows it has that precede {@code key}, and passes the wish on if that leaves none. */
  public void skipTo(Key key) {
    if (!ended) {
      advance(Gallop.endOfRun(row, end, index -> order.isBefore(batch, index, key)) - row);
      if (!hasRow()) {
        stream.skipTo(key);
      }
    }
  }

  /** Drops the rest of the stream. */
  public void close() {
    if (!ended) {
      ended = true;
      standAt(Key.START);
      stream.close();
    }
  }

  private Key reached() {
    refreshHead();
    return reached;
  }

  private void refreshHead() {
    if (headIsStale) {
      standAt(order.later(reached, order.reachedBy(batch)));
    }
  }

  private void standAt(Key place) {
    hold(0);
    reached = place;
    batch = place.size() == 0 ? Batch.EMPTY : order.asRow(place);
    prefixes = place.size() == 0 ? FIRST_PREFIX : batch.prefixes(order.key(0));
    row = 0;
    end = 0;
    headIsStale = false;
  }

  private void hold(long bytes) {
    long change = bytes - bytesHeld;
    bytesHeld = bytes;
    memory.pin(change);
  }
}

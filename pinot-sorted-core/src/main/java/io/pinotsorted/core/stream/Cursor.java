package io.pinotsorted.core.stream;

import io.pinotsorted.core.memory.MemoryLease;
import org.apache.commons.lang3.Validate;

/**
 * A position in a stream that has an order. It holds one batch, and only {@link #load} waits, so a
 * caller can hand over its own output first.
 *
 * <p>Until the end it has a <em>head</em>, which no later row precedes. The head is the next row if
 * there is one. Between batches it is the furthest place that the stream has reached, in the form
 * of a row so that it compares like one.
 */
public final class Cursor {
  private static final long[] FIRST_PREFIX = {Long.MIN_VALUE};

  private final OrderedStream stream;
  private final KeyOrder order;
  private final MemoryLease memory;
  private Batch batch = Batch.EMPTY;
  private long[] prefixes = FIRST_PREFIX;
  private int row;
  private int remaining;
  private int headKeys;
  private long rowsPassed;
  private long bytesHeld;
  private boolean ended;

  /** {@code memory} is charged for the batch, and may serve many cursors. */
  public Cursor(OrderedStream stream, MemoryLease memory) {
    this.stream = StreamMonitor.watch(stream);
    this.order = stream.order();
    Validate.isTrue(!order.isRanged(), "A cursor needs its rows in order");
    this.memory = memory;
  }

  public KeyOrder order() {
    return order;
  }

  public boolean hasRow() {
    return remaining > 0;
  }

  /** Whether there is no row now and never will be. */
  public boolean isEnded() {
    return ended;
  }

  /** The rows of this batch that are still to come. */
  public int remaining() {
    return remaining;
  }

  public long rowsPassed() {
    return rowsPassed;
  }

  /** How many of the order's keys the head has: all of them for a row, and none at the start. */
  public int headKeys() {
    return headKeys;
  }

  /** The batch that has the head, at {@link #row}. */
  public Batch batch() {
    return batch;
  }

  public int row() {
    return row;
  }

  /** The prefix of the head's leading key. */
  public long prefix() {
    return prefixes[row];
  }

  /** The prefixes of {@link #batch}. The array is shared. */
  public long[] prefixes() {
    return prefixes;
  }

  /** The prefix of a row of {@link #batch}. */
  public long prefixAt(int index) {
    return prefixes[index];
  }

  public Key headKey() {
    return order.keyAt(batch, row, headKeys);
  }

  /** Passes rows that it has. */
  public void advance(int count) {
    remaining -= count;
    rowsPassed += count;
    if (remaining > 0) {
      row += count;
    } else if (count > 0) {
      // The last row stays as the head, unless the bound says as much and lets the batch go.
      row += count - 1;
      if (batch.bound().size() == order.size() && !order.isNone()) {
        standAt(order.later(headKey(), batch.bound()));
      } else {
        reach(batch.bound());
      }
    }
  }

  /** Waits for one more batch, which may be empty or the end. Call it only when there is no row. */
  public void load() {
    Batch next = stream.next();
    if (next == null) {
      close();
    } else {
      take(next);
    }
  }

  /** Drops the rows it has that precede {@code key}, and passes the seek on if that leaves none. */
  public void skipTo(Key key) {
    if (!ended) {
      advance(
          Gallop.endOfRun(row, row + remaining, index -> order.isBefore(batch, index, key)) - row);
      if (!hasRow()) {
        stream.skipTo(key);
      }
    }
  }

  /** Drops the rows it has that are not wanted, and passes the seek on. */
  public void keepOnly(KeyRanges wanted) {
    if (hasRow()) {
      Batch kept = wanted.keep(batch.slice(row, row + remaining), order);
      if (kept.isEmpty()) {
        advance(remaining);
      } else if (kept.size() < remaining) {
        take(kept);
      }
    }
    if (!ended) {
      stream.keepOnly(wanted);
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

  private void take(Batch next) {
    if (next.isEmpty()) {
      reach(next.bound());
    } else {
      hold(next.bytes());
      batch = next;
      prefixes = next.prefixes(order.key(0));
      row = 0;
      remaining = next.size();
      headKeys = order.size();
    }
  }

  private void reach(Key bound) {
    if (bound.size() > 0 && order.compare(headKey(), bound) < 0) {
      standAt(bound);
    }
  }

  private void standAt(Key place) {
    hold(0);
    headKeys = place.size();
    batch = place.size() == 0 ? Batch.EMPTY : order.asRow(place);
    prefixes = place.size() == 0 ? FIRST_PREFIX : batch.prefixes(order.key(0));
    row = 0;
    remaining = 0;
  }

  private void hold(long bytes) {
    long change = bytes - bytesHeld;
    bytesHeld = bytes;
    memory.pin(change);
  }
}

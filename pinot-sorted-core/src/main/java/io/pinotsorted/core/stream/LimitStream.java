package io.pinotsorted.core.stream;

import org.jspecify.annotations.Nullable;

/** A range of a stream's rows. It reads nothing past the range, and leaves closing to its owner. */
public final class LimitStream extends ForwardingStream {
  private final RowRange range;
  private final int maxRows;
  private final long maxBytes;
  private Batch batch = Batch.EMPTY;
  private int used;
  private long position;

  public LimitStream(OrderedStream input, RowRange range) {
    this(input, range, Integer.MAX_VALUE, Long.MAX_VALUE);
  }

  /** It also cuts up batches that have more rows or bytes than these. */
  public LimitStream(OrderedStream input, RowRange range, int maxRows, long maxBytes) {
    super(input);
    this.range = range;
    this.maxRows = maxRows;
    this.maxBytes = maxBytes;
  }

  @Override
  public @Nullable Batch next() {
    if (position >= range.end()) {
      return null;
    }
    if (used == batch.size()) {
      Batch next = input.next();
      if (next == null || next.isEmpty()) {
        return next;
      }
      batch = next;
      used = 0;
    }
    advance(Math.max(0, range.start() - position));
    if (used == batch.size()) {
      return Batch.watermark(order().reachedBy(batch));
    }
    int from = used;
    int wanted = (int) Math.min(Math.min(maxRows, batch.size() - from), range.end() - position);
    advance(
        maxBytes == Long.MAX_VALUE || batch.bytes() <= maxBytes
            ? wanted
            : batch.rowsWithin(maxBytes, wanted, row -> from + row));
    return batch.slice(from, used);
  }

  /** Skipped rows would go uncounted, and others would take their places in the range. */
  @Override
  public void skipTo(Key key) {
    if (range.equals(RowRange.ALL)) {
      input.skipTo(key);
    }
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    if (range.equals(RowRange.ALL)) {
      input.keepOnly(wanted);
    }
  }

  private void advance(long wanted) {
    int rows = (int) Math.min(wanted, batch.size() - used);
    used += rows;
    position += rows;
  }
}

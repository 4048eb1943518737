package io.pinotsorted.join.set;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Pairs each left row with an equal right row, using each once, and gives either the left rows that
 * found one or those that did not. It holds a batch of each side. A side whose unpaired rows nobody
 * wants skips to the other's head.
 */
final class PairedRows implements OrderedStream {
  private final Cursor left;
  private final Cursor right;
  private final KeyOrder order;
  private final boolean givesPaired;
  private final Workspace workspace;

  PairedRows(OrderedStream left, OrderedStream right, boolean givesPaired, Workspace workspace) {
    MemoryLease memory = new MemoryLease(workspace);
    this.left = new Cursor(left, memory);
    this.right = new Cursor(right, memory);
    this.order = left.order();
    this.givesPaired = givesPaired;
    this.workspace = workspace;
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    while (!left.isEnded() && !(givesPaired && right.isEnded())) {
      workspace.checkpoint();
      if (!left.hasRow()) {
        if (givesPaired) {
          left.skipTo(right.headKey());
        }
        left.load();
        if (!left.hasRow() && !left.isEnded()) {
          return Batch.watermark(left.headKey());
        }
      } else if (right.hasRow()) {
        return pair();
      } else {
        int unpaired = right.isEnded() ? left.remaining() : rowsBefore(right.headKey());
        if (unpaired > 0) {
          Batch rows =
              givesPaired ? Batch.EMPTY : left.batch().slice(left.row(), left.row() + unpaired);
          left.advance(unpaired);
          return rows.withBound(left.headKey());
        }
        right.skipTo(left.headKey());
        right.load();
      }
    }
    return null;
  }

  /** Only the left side may lose rows. Without its partner, a left row would change its fate. */
  @Override
  public void skipTo(Key key) {
    left.skipTo(key);
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    if (wanted.suits(order)) {
      left.keepOnly(wanted);
    }
  }

  @Override
  public void close() {
    left.close();
    right.close();
  }

  private int rowsBefore(Key place) {
    int from = left.row();
    return Gallop.endOfRun(
            from, from + left.remaining(), row -> order.isBefore(left.batch(), row, place))
        - from;
  }

  /** Until one of the two batches ends. */
  private Batch pair() {
    Batch rows = left.batch();
    long[] lefts = left.prefixes();
    long[] rights = right.prefixes();
    int l = left.row();
    int r = right.row();
    int leftEnd = l + left.remaining();
    int rightEnd = r + right.remaining();
    int[] given = new int[left.remaining()];
    int count = 0;
    while (l < leftEnd && r < rightEnd) {
      int result = Long.compare(lefts[l], rights[r]);
      if (result == 0 && !order.isWholeKey(lefts[l])) {
        result = order.compare(rows, l, right.batch(), r);
      }
      given[count] = l;
      count += (givesPaired ? result == 0 : result < 0) ? 1 : 0;
      l += result <= 0 ? 1 : 0;
      r += result >= 0 ? 1 : 0;
    }
    left.advance(l - left.row());
    right.advance(r - right.row());
    return rows.pick(Arrays.copyOf(given, count)).withBound(left.headKey());
  }
}

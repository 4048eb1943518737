package io.pinotsorted.core.exchange;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderCheck;
import org.jspecify.annotations.Nullable;

/** One sender of an {@link Inbox}, behind the rows that were taken from it early. */
final class Backlog {
  static final int NOTHING = -1;

  /** Unspent allowance is kept, so that many short stalls over tiny blocks do not each wait. */
  private static final int ROWS_PER_STALL = 4096;

  private final Sender sender;
  private final OrderCheck order;
  private final RowBuffer rows;
  private final MemoryLease queued;

  /** The latest bound that was taken early. It holds once the rows have been read. */
  private Key bound = Key.START;

  private long allowance;
  private boolean finished;
  private boolean stopped;

  Backlog(Sender sender, KeyOrder order, Workspace workspace) {
    this.sender = sender;
    this.order = new OrderCheck(sender.name(), order);
    this.rows =
        new RowBuffer(
            workspace,
            "the backlog of " + sender.name(),
            Integer.MAX_VALUE,
            RowBuffer.sequentialPageBytes(workspace));
    this.queued = new MemoryLease(workspace);
  }

  @Nullable Batch poll() {
    if (!rows.isEmpty()) {
      return rows.take();
    }
    if (bound.size() > 0) {
      Batch watermark = Batch.watermark(bound);
      bound = Key.START;
      return watermark;
    }
    return stopped ? null : receive();
  }

  boolean isDrained() {
    return stopped || (finished && rows.isEmpty());
  }

  void allowMore(long extraRows) {
    allowance = ROWS_PER_STALL + extraRows;
  }

  /** Takes one batch early if it may. Returns its size, or {@link #NOTHING}. */
  int takeEarly() {
    Batch batch = allowance > 0 && !stopped ? receive() : null;
    if (batch == null) {
      return NOTHING;
    }
    rows.add(batch);
    bound = batch.hasBound() ? batch.bound() : bound;
    allowance -= batch.size();
    return batch.size();
  }

  void stop() {
    if (!stopped) {
      stopped = true;
      rows.close();
      bound = Key.START;
      queued.releaseAll();
      if (!finished) {
        sender.stop();
      }
    }
  }

  /** Drops what a stopped sender still had on its way. Returns whether it has finished. */
  boolean discardArrivals() {
    Batch batch;
    do {
      batch = pollSender();
    } while (batch != null);
    return finished;
  }

  private @Nullable Batch receive() {
    Batch batch = pollSender();
    if (batch != null && !batch.isEmpty()) {
      queued.pinOnly(sender.queueCapacity() * batch.bytes());
    }
    return batch == null ? null : order.check(batch);
  }

  private @Nullable Batch pollSender() {
    if (finished) {
      return null;
    }
    Batch batch = sender.poll();
    finished = batch == null && sender.isFinished();
    return batch;
  }
}

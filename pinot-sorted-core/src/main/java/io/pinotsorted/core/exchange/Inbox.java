package io.pinotsorted.core.exchange;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.StreamMerge;
import io.pinotsorted.core.range.RangeUnion;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Turns the senders that one thread reads into streams that wait, and keeps that waiting from
 * deadlocking an exchange.
 *
 * <pre>
 *   A ══ full ══► worker 1, which waits for B      Each sender is stuck on a full queue, so the
 *   B ══ full ══► worker 2, which waits for A      block that the other worker needs never comes.
 * </pre>
 *
 * <p>A stream that has stalled therefore moves blocks from all the inbox's other senders to their
 * backlogs, which spill. It cannot tell a deadlock from a slow sender, so it takes little at first
 * and more the longer the stall lasts. For this to work, every sender that a thread reads, on both
 * sides of all its joins, must be in the same inbox before the first read.
 */
public final class Inbox {
  private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final Workspace workspace;
  private final boolean relieves;
  private final Semaphore arrivals = new Semaphore(0);
  private final List<Backlog> backlogs = new ArrayList<>();

  public Inbox(Workspace workspace) {
    this(workspace, true);
  }

  private Inbox(Workspace workspace, boolean relieves) {
    this.workspace = workspace;
    this.relieves = relieves;
  }

  /** For senders that serve this reader alone and cannot hold each other up. */
  public static Inbox withoutBacklog(Workspace workspace) {
    return new Inbox(workspace, false);
  }

  /** Says that some sender has news. Any thread may call it. */
  public void wake() {
    arrivals.release();
  }

  /** The rows of senders that each keep {@code order}, in that order. Their order is checked. */
  public OrderedStream merge(List<? extends Sender> senders, KeyOrder order) {
    if (order.isNone()) {
      return read(senders, order);
    }
    List<RemoteStream> streams =
        senders.stream()
            .map(it -> new RemoteStream(read(List.of(it), order), it::keepOnly))
            .toList();
    return order.isRanged()
        ? new RangeUnion(streams, order)
        : new StreamMerge(streams, order, workspace);
  }

  /** Asks every sender for no more rows. It may be repeated. */
  public void stop() {
    backlogs.forEach(Backlog::stop);
  }

  /** Stops every sender, and waits until each has finished, as for its closing statistics. */
  public void stopAndAwait() {
    stop();
    while (true) {
      arrivals.drainPermits();
      boolean finished = true;
      for (Backlog backlog : backlogs) {
        finished &= backlog.discardArrivals();
      }
      if (finished) {
        return;
      }
      await(STALL_NANOS);
    }
  }

  /** The batches of whichever sender is ready. */
  private OrderedStream read(List<? extends Sender> senders, KeyOrder order) {
    List<Backlog> own =
        senders.stream().map(sender -> new Backlog(sender, order, workspace)).toList();
    backlogs.addAll(own);
    return new Reader(own, order);
  }

  private void await(long nanos) {
    workspace.checkpoint();
    try {
      arrivals.tryAcquire(nanos, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      // The engine may know a better reason.
      workspace.checkpoint();
      throw SortedError.SORTED_CANCELLED.exception("Interrupted while waiting for rows", e);
    }
  }

  private final class Reader implements OrderedStream {
    private final KeyOrder order;
    private final List<Backlog> own;
    private int turn;

    Reader(List<Backlog> own, KeyOrder order) {
      this.own = own;
      this.order = order;
    }

    @Override
    public KeyOrder order() {
      return order;
    }

    @Override
    public @Nullable Batch next() {
      long stallsAt = System.nanoTime() + STALL_NANOS;
      long rowsTaken = 0;
      while (true) {
        arrivals.drainPermits();
        Batch batch = poll();
        if (batch != null || own.stream().allMatch(Backlog::isDrained)) {
          return batch;
        }
        long now = System.nanoTime();
        if (now - stallsAt >= 0) {
          stallsAt = now + STALL_NANOS;
          grantToOthers(rowsTaken / (2L * backlogs.size()));
        }
        long takenNow = 0;
        boolean moved = false;
        for (Backlog backlog : backlogs) {
          int rows = own.contains(backlog) ? Backlog.NOTHING : backlog.takeEarly();
          moved |= rows != Backlog.NOTHING;
          takenNow += Math.max(rows, 0);
        }
        rowsTaken += takenNow;
        await(moved ? 0 : stallsAt - now);
      }
    }

    @Override
    public void close() {
      own.forEach(Backlog::stop);
    }

    private @Nullable Batch poll() {
      for (int i = 0; i < own.size(); i++) {
        turn = (turn + 1) % own.size();
        Batch batch = own.get(turn).poll();
        if (batch != null) {
          return batch;
        }
      }
      return null;
    }

    private void grantToOthers(long extraRows) {
      for (Backlog backlog : backlogs) {
        if (relieves && !own.contains(backlog)) {
          backlog.allowMore(extraRows);
        }
      }
    }
  }
}

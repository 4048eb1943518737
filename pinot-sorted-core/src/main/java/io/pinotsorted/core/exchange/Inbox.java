package io.pinotsorted.core.exchange;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.KeyOrder;
import io.pinotsorted.core.stream.BlockStream;
import io.pinotsorted.core.stream.Source;
import io.pinotsorted.core.stream.StreamMerge;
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
  private final List<Lane> lanes = new ArrayList<>();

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

  /** One sender's blocks, as they come. */
  public Source add(Sender sender) {
    return new Source(sender.name(), interleave(List.of(sender)));
  }

  /** The rows of senders that each keep {@code order}, in that order. */
  public BlockStream merge(List<? extends Sender> senders, KeyOrder order) {
    return new StreamMerge(senders.stream().map(this::add).toList(), order, workspace);
  }

  /** The blocks of whichever sender is ready, in no order. */
  public BlockStream interleave(List<? extends Sender> senders) {
    List<Lane> own = senders.stream().map(sender -> new Lane(sender, workspace)).toList();
    lanes.addAll(own);
    return new Reader(own);
  }

  /** Stops every sender, and waits until each has finished, as for its closing statistics. */
  public void stopAndAwait() {
    lanes.forEach(Lane::stop);
    while (true) {
      arrivals.drainPermits();
      boolean finished = true;
      for (Lane lane : lanes) {
        finished &= lane.discardArrivals();
      }
      if (finished) {
        return;
      }
      await(STALL_NANOS);
    }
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

  private final class Reader implements BlockStream {
    private final List<Lane> own;
    private int turn;

    Reader(List<Lane> own) {
      this.own = own;
    }

    @Override
    public @Nullable List<@Nullable Object[]> next() {
      long stallsAt = System.nanoTime() + STALL_NANOS;
      long rowsParked = 0;
      while (true) {
        arrivals.drainPermits();
        List<@Nullable Object[]> block = poll();
        if (block != null || own.stream().allMatch(Lane::isDrained)) {
          return block;
        }
        long now = System.nanoTime();
        if (now - stallsAt >= 0) {
          stallsAt = now + STALL_NANOS;
          grantToOthers(rowsParked / (2L * lanes.size()));
        }
        long parkedNow = 0;
        boolean moved = false;
        for (Lane lane : lanes) {
          int rows = own.contains(lane) ? Lane.NOTHING : lane.park();
          moved |= rows != Lane.NOTHING;
          parkedNow += Math.max(rows, 0);
        }
        rowsParked += parkedNow;
        await(moved ? 0 : stallsAt - now);
      }
    }

    @Override
    public void close() {
      own.forEach(Lane::stop);
    }

    private @Nullable List<@Nullable Object[]> poll() {
      for (int i = 0; i < own.size(); i++) {
        turn = (turn + 1) % own.size();
        List<@Nullable Object[]> block = own.get(turn).poll();
        if (block != null) {
          return block;
        }
      }
      return null;
    }

    private void grantToOthers(long extraRows) {
      for (Lane lane : lanes) {
        if (relieves && !own.contains(lane)) {
          lane.allowParking(extraRows);
        }
      }
    }
  }
}

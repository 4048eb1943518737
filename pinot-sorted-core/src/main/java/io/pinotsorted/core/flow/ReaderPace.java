package io.pinotsorted.core.flow;

import io.grpc.Context;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.error.SortedError;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.query.QueryThreadContext;

/**
 * Holds a node's gRPC streams to the pace of their readers, and caps how many may wait. Pinot
 * queues every block in direct memory, whether the reader is slow or gone. Thread-safe.
 *
 * <p>The wait is on the call's own thread, never on a shared worker. It polls, because gRPC runs a
 * call's callbacks on that same thread.
 */
public final class ReaderPace {
  /** Every healthy stream pauses briefly. Those pauses need no slot, so they are never refused. */
  private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final long MIN_POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(100);
  private static final long MAX_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final String SCOPE = "waiting for the gRPC reader";

  private final String capName;
  private final int maxWaiting;
  private final Semaphore waitingSlots;
  private final long graceNanos;

  /** An error tells users to raise {@code capName}. */
  public ReaderPace(String capName, int maxWaiting, long graceNanos) {
    this.capName = capName;
    this.maxWaiting = maxWaiting;
    this.waitingSlots = new Semaphore(maxWaiting);
    this.graceNanos = graceNanos;
  }

  /** Call once, at start-up: the cap holds among the streams of one instance. */
  public static ReaderPace cappedBy(ServerKey<Integer> cap, PinotConfiguration config) {
    return new ReaderPace(cap.fullName(), cap.read(config), GRACE_NANOS);
  }

  public int waitingStreams() {
    return maxWaiting - waitingSlots.availablePermits();
  }

  /** Waits until the reader has room. Throws if it has gone, or if the query must end. */
  public void await(BooleanSupplier ready, Context call, long deadlineMs) {
    long start = System.nanoTime();
    boolean holdsSlot = false;
    try {
      while (!call.isCancelled() && !ready.getAsBoolean()) {
        checkStillWanted(deadlineMs);
        long waited = System.nanoTime() - start;
        if (!holdsSlot && waited >= graceNanos) {
          takeSlot();
          holdsSlot = true;
        }
        // Sleeping an eighth of the time waited keeps the delay that polling adds in proportion.
        LockSupport.parkNanos(Math.max(MIN_POLL_NANOS, Math.min(waited / 8, MAX_POLL_NANOS)));
      }
    } finally {
      if (holdsSlot) {
        waitingSlots.release();
      }
    }
    if (call.isCancelled()) {
      throw QueryErrorCode.QUERY_CANCELLATION.asException("The gRPC reader has gone");
    }
  }

  private static void checkStillWanted(long deadlineMs) {
    // A server's own time-out is on the query alone, and may be the earlier of the two.
    if (System.currentTimeMillis() >= deadlineMs) {
      throw QueryErrorCode.EXECUTION_TIMEOUT.asException("Timing out on: " + SCOPE);
    }
    QueryThreadContext.checkTerminationAndSampleUsage(SCOPE);
  }

  private void takeSlot() {
    if (!waitingSlots.tryAcquire()) {
      throw SortedError.SORTED_TOO_MANY_WAITING_STREAMS.exception(
          ("the reader has paused, and %d other streams on this node already wait for theirs."
                  + " Read faster, try again later, or raise %s")
              .formatted(maxWaiting, capName));
    }
  }
}

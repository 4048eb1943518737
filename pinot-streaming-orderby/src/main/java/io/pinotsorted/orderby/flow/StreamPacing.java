package io.pinotsorted.orderby.flow;

import io.grpc.Context;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.config.Syntax;
import io.pinotsorted.core.error.SortedError;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.transport.grpc.GrpcResultsBlockStreamer;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.query.QueryThreadContext;

/**
 * Makes a gRPC stream go at its reader's pace. Pinot's own streamer queues every block in direct
 * memory, whether the reader is slow or gone.
 *
 * <p>The wait is on the call's own thread, never on a shared worker. It polls, because gRPC runs a
 * call's callbacks on that same thread.
 */
public final class StreamPacing {
  public static final ServerKey<Integer> MAX_WAITING_STREAMS =
      new ServerKey<>("sorted.selection.merge.max.waiting.streams", Syntax.integer(1, 100_000), 64);

  /** Every healthy stream pauses briefly. Those pauses need no slot, so they are never refused. */
  private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final long MIN_POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(100);
  private static final long MAX_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final String SCOPE = "waiting for the gRPC reader";

  private final GrpcCalls calls;
  private final int maxWaiting;
  private final Semaphore waitingSlots;
  private final long graceNanos;

  StreamPacing(GrpcCalls calls, int maxWaiting, long graceNanos) {
    this.calls = calls;
    this.maxWaiting = maxWaiting;
    this.waitingSlots = new Semaphore(maxWaiting);
    this.graceNanos = graceNanos;
  }

  /** Call once, at start-up: the cap holds among the streams of one instance. */
  public static StreamPacing fromConfig(PinotConfiguration config) {
    return new StreamPacing(
        new GrpcCalls(GrpcCalls.OBSERVER_FIELD), MAX_WAITING_STREAMS.read(config), GRACE_NANOS);
  }

  /**
   * Returns a streamer whose {@code send} waits until the reader has room, and throws if the reader
   * has gone or the query must end. Any other kind of streamer is returned as it is. Call this on
   * the thread that Pinot plans on, which carries the call's context.
   */
  public ResultsBlockStreamer pace(ResultsBlockStreamer streamer, QueryContext query) {
    if (!(streamer instanceof GrpcResultsBlockStreamer grpcStreamer)) {
      return streamer;
    }
    BooleanSupplier ready = calls.readiness(grpcStreamer);
    Context call = Context.current();
    ShutdownWatch.start(call);
    return block -> {
      awaitReader(ready, call, query);
      streamer.send(block);
    };
  }

  int waitingStreams() {
    return maxWaiting - waitingSlots.availablePermits();
  }

  private void awaitReader(BooleanSupplier ready, Context call, QueryContext query) {
    long start = System.nanoTime();
    boolean holdsSlot = false;
    try {
      while (!call.isCancelled() && !ready.getAsBoolean()) {
        checkStillWanted(query);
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

  private static void checkStillWanted(QueryContext query) {
    // The server's own time-out is on the query alone, and may be the earlier of the two.
    if (System.currentTimeMillis() >= query.getEndTimeMs()) {
      throw QueryErrorCode.EXECUTION_TIMEOUT.asException("Timing out on: " + SCOPE);
    }
    QueryThreadContext.checkTerminationAndSampleUsage(SCOPE);
  }

  private void takeSlot() {
    if (!waitingSlots.tryAcquire()) {
      throw SortedError.SORTED_TOO_MANY_WAITING_STREAMS.exception(
          ("the reader has paused, and %d other streams on this server already wait for theirs."
                  + " Read faster, try again later, or raise %s")
              .formatted(maxWaiting, MAX_WAITING_STREAMS.fullName()));
    }
  }
}

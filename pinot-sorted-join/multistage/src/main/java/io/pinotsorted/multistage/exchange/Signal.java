package io.pinotsorted.multistage.exchange;

import io.pinotsorted.core.exchange.Outbox;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;

/** Lets an operator's thread sleep until another has news for it. */
public final class Signal implements Outbox.Wait {
  private final Semaphore rings = new Semaphore(0);
  private final String waitingFor;
  private final long deadlineMs;
  private volatile @Nullable ErrorMseBlock failure;

  public Signal(String waitingFor, long deadlineMs) {
    this.waitingFor = waitingFor;
    this.deadlineMs = deadlineMs;
  }

  /** Has the next wait throw. */
  void fail(ErrorMseBlock error) {
    failure = error;
    ring();
  }

  @Override
  public void ring() {
    rings.release();
  }

  @Override
  public void await() {
    try {
      if (rings.tryAcquire(deadlineMs - System.currentTimeMillis(), TimeUnit.MILLISECONDS)) {
        rings.drainPermits();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    ErrorMseBlock error = failure;
    if (error != null) {
      throw new RelayedError(error);
    }
    QueryThreadContext.checkTermination(() -> waitingFor, deadlineMs);
  }
}

package io.pinotsorted.multistage.exchange;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.pinot.spi.query.QueryThreadContext;

/** Lets an operator's thread sleep until another has news for it. */
public final class Signal {
  private final Semaphore rings = new Semaphore(0);
  private final String waitingFor;
  private final long deadlineMs;

  public Signal(String waitingFor, long deadlineMs) {
    this.waitingFor = waitingFor;
    this.deadlineMs = deadlineMs;
  }

  public void ring() {
    rings.release();
  }

  /** Returns at once if it rang since the last wait. Throws if the query ends meanwhile. */
  public void await() {
    try {
      if (rings.tryAcquire(deadlineMs - System.currentTimeMillis(), TimeUnit.MILLISECONDS)) {
        rings.drainPermits();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    QueryThreadContext.checkTermination(() -> waitingFor, deadlineMs);
  }
}

package io.pinotsorted.it.cluster;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;

/** Waits for what a cluster does in its own time. */
public final class Await {
  /** Generous, because a loaded machine must not fail a test. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final long POLL_MS = 100;

  private Await() {}

  /** A check that may ask the cluster. */
  public interface Condition {
    boolean holds() throws IOException;
  }

  public static void until(String what, Condition condition) throws IOException {
    until(what, PATIENCE, condition);
  }

  public static void until(String what, Duration patience, Condition condition) throws IOException {
    long start = System.nanoTime();
    while (!condition.holds()) {
      if (System.nanoTime() - start > patience.toNanos()) {
        throw new IOException("Waited " + patience.toSeconds() + " s in vain until " + what);
      }
      try {
        Thread.sleep(POLL_MS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("While waiting until " + what);
      }
    }
  }
}

package io.pinotsorted.testkit;

import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for what a server does after its reader has moved on. */
public final class Eventually {
  /** Less than the tests' query time-outs, which must not be what ends a wait. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private Eventually() {}

  public static void holds(String what, BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() < deadline, "Waited in vain until " + what);
      Thread.sleep(5);
    }
  }
}

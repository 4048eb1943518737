package io.pinotsorted.cli.testing;

import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for what a server does after its reader has moved on. */
public final class Eventually {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private Eventually() {}

  public static void holds(String what, BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() < deadline, "Waited in vain until " + what);
      Thread.sleep(10);
    }
  }
}

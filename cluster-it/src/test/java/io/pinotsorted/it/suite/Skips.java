package io.pinotsorted.it.suite;

import org.testng.SkipException;

/** Maven's summary counts skipped tests but hides why, so the reason is printed too. */
final class Skips {
  private Skips() {}

  static SkipException because(String reason) {
    System.err.println("SKIPPED: " + reason);
    return new SkipException(reason);
  }
}

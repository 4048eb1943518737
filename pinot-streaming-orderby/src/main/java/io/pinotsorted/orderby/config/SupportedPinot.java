package io.pinotsorted.orderby.config;

import io.pinotsorted.core.error.SortedError;
import org.apache.pinot.common.version.PinotVersion;

/** The plugin leans on Pinot's internals, so it starts only on the version it was tested with. */
public final class SupportedPinot {
  private static final String VERSION = "1.5.1";

  private SupportedPinot() {}

  public static void check() {
    check(PinotVersion.VERSION);
  }

  /** A suffix, as in {@code 1.5.1-acme}, marks a rebuild of the same release. */
  static void check(String running) {
    if (!running.equals(VERSION) && !running.startsWith(VERSION + "-")) {
      throw SortedError.SORTED_UNSUPPORTED_PINOT.exception(
          ("Pinot Sorted runs on Apache Pinot %s, but this is Pinot %s. Install a build made for"
                  + " this version, or remove the plugin's lines from the configuration")
              .formatted(VERSION, running));
    }
  }
}

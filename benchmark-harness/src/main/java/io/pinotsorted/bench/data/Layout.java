package io.pinotsorted.bench.data;

import java.util.Locale;

/** How the key ranges of a table's segments lie against each other. */
public enum Layout {
  /** Each starts where the one before ends. */
  DISJOINT(1),
  /** Each starts in the middle of the one before. */
  HALF(0.5),
  /** All cover the same range. */
  INTERLEAVED(0);

  private final double shift;

  Layout(double shift) {
    this.shift = shift;
  }

  long start(int segment, long span) {
    return (long) (segment * shift * span);
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}

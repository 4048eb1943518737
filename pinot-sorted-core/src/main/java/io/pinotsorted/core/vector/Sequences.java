package io.pinotsorted.core.vector;

import java.util.stream.IntStream;

/** Runs of consecutive ints. The JIT adds to many at once, but would count one at a time. */
public final class Sequences {
  private static final int[] FROM_ZERO = IntStream.range(0, 1024).toArray();

  private Sequences() {}

  /** Sets the first {@code count} to {@code first} and the ints after it. */
  public static void fill(int[] into, int count, int first) {
    for (int at = 0; at < count; at += FROM_ZERO.length) {
      int length = Math.min(FROM_ZERO.length, count - at);
      System.arraycopy(FROM_ZERO, 0, into, at, length);
      for (int i = at, base = first + at; i < at + length; i++) {
        into[i] += base;
      }
    }
  }
}

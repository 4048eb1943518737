package io.pinotsorted.core.stream;

import java.util.function.IntPredicate;

/**
 * Finds where a run ends, in time that grows with the logarithm of the run and not of the range.
 */
public final class Gallop {
  private Gallop() {}

  /**
   * The first index from {@code from} on that fails, or else {@code to}.
   *
   * @param inRun holds for some first part of the range, and for none of the rest
   */
  public static int endOfRun(int from, int to, IntPredicate inRun) {
    int low = from;
    int high = to;
    for (long step = 1; low < high; ) {
      int probe = low + (int) Math.min(step - 1, (high - low) >>> 1);
      if (inRun.test(probe)) {
        // Most runs are a single row, so the second probe is right beside the first.
        step = probe == from ? 1 : 2 * step;
        low = probe + 1;
      } else {
        high = probe;
      }
    }
    return low;
  }
}

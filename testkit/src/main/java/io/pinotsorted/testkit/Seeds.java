package io.pinotsorted.testkit;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.Random;
import java.util.function.Consumer;

/**
 * Runs a property over seeds. {@code -Dsoak.scale=N} multiplies the number of cases, and {@code
 * -Dsoak.seed=S} starts at the seed that a failure names.
 */
public final class Seeds {
  private Seeds() {}

  public static void forEach(int cases, Consumer<Random> property) {
    long first = Long.getLong("soak.seed", 0);
    long end = first + (long) cases * Integer.getInteger("soak.scale", 1);
    for (long seed = first; seed < end; seed++) {
      try {
        // Random's first values barely differ between neighbouring seeds.
        property.accept(new Random(HashCommon.murmurHash3(seed)));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Replay with -Dsoak.seed=" + seed + ": " + e.getMessage(), e);
      }
    }
  }

  @SafeVarargs
  public static <T> T oneOf(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}

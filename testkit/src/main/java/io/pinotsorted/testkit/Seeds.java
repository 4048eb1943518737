package io.pinotsorted.testkit;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.function.FailableConsumer;

/** The seeds of every random suite, and the flags that lengthen and replay them. */
public final class Seeds {
  /** Where a suite that runs in one process starts. A failure names the value that replays it. */
  public static final long FIRST = Long.getLong("soak.seed", 0);

  private static final long CLUSTER = Long.getLong("cluster.seed", 1);

  private Seeds() {}

  /** Checks a property on one seed after another. {@code -Dsoak.scale} multiplies the cases. */
  public static void forEach(int cases, FailableConsumer<Random, Exception> property) {
    long end = FIRST + (long) cases * Integer.getInteger("soak.scale", 1);
    for (long seed = FIRST; seed < end; seed++) {
      try {
        property.accept(random(seed));
      } catch (AssertionError | Exception e) {
        throw failure(seed, e.getMessage(), e);
      }
    }
  }

  public static Random random(long seed) {
    // Random's first values barely differ between neighbouring seeds.
    return new Random(HashCommon.murmurHash3(seed));
  }

  public static AssertionError failure(long seed, String message, Throwable cause) {
    return new AssertionError("Replay with -Dsoak.seed=" + seed + ": " + message, cause);
  }

  /**
   * Case numbers for a data provider. A cluster loads its tables once, so one seed serves all of
   * its cases. {@code -Dcluster.cases} says how many run, and {@code -Dcluster.case} picks one.
   */
  public static Object[][] clusterCases(int byDefault) {
    Integer only = Integer.getInteger("cluster.case");
    IntStream numbers =
        only != null
            ? IntStream.of(only)
            : IntStream.range(0, Integer.getInteger("cluster.cases", byDefault));
    return numbers.mapToObj(number -> new Object[] {number}).toArray(Object[][]::new);
  }

  public static SplittableRandom clusterRandom(String purpose, int number) {
    return new SplittableRandom((CLUSTER * 1_000_003 + purpose.hashCode()) * 1_000_003 + number);
  }

  public static String clusterReplay(int number) {
    return "-Dcluster.seed=" + CLUSTER + " -Dcluster.case=" + number + "\n";
  }

  @SafeVarargs
  public static <T> T oneOf(RandomGenerator random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  public static <T> T pick(RandomGenerator random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

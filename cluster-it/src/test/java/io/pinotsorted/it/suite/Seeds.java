package io.pinotsorted.it.suite;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The randomness of the suite. {@code -Dcluster.seed} picks the tables and cases, {@code
 * -Dcluster.cases} says how many of each kind to run, and {@code -Dcluster.case} replays one.
 */
final class Seeds {
  private static final long SEED = Long.getLong("cluster.seed", 1);

  private Seeds() {}

  static Object[][] cases(int byDefault) {
    Integer only = Integer.getInteger("cluster.case");
    IntStream numbers =
        only != null
            ? IntStream.of(only)
            : IntStream.range(0, Integer.getInteger("cluster.cases", byDefault));
    return numbers.mapToObj(number -> new Object[] {number}).toArray(Object[][]::new);
  }

  static SplittableRandom random(String purpose, int number) {
    return new SplittableRandom((SEED * 1_000_003 + purpose.hashCode()) * 1_000_003 + number);
  }

  static String replay(int number) {
    return "-Dcluster.seed=" + SEED + " -Dcluster.case=" + number + "\n";
  }

  static <T> T pick(SplittableRandom random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  static String pick(SplittableRandom random, String... choices) {
    return pick(random, List.of(choices));
  }

  /**
   * Options that move block boundaries, workers and spills about, and must never change an answer.
   */
  static String harmlessOptions(SplittableRandom random) {
    return ClusterTest.blockSize(pick(random, List.of(1, 2, 7, 10_000)))
        + pick(
            random, "", "", "SET sortedJoinMemoryBytes = 1; ", "SET sortedJoinMemoryBytes = 2000; ")
        + "SET stageParallelism = "
        + pick(random, "1", "1", "2", "3")
        + "; ";
  }
}

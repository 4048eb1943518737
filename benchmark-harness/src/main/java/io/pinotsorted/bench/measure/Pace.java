package io.pinotsorted.bench.measure;

/**
 * How long a case is measured.
 *
 * @param rounds how many turns each contestant gets
 * @param turnMillis a turn repeats the query until this has passed, and runs it at least once
 * @param maxSeconds a contestant whose turns have taken this long sits out the other rounds
 * @param warmUpSeconds the longest that a contestant waits for the JIT compilers to rest
 * @param reversing whether every other round is in reverse order
 */
public record Pace(
    int rounds, int turnMillis, double maxSeconds, double warmUpSeconds, boolean reversing) {
  public Pace {
    if (rounds < 1 || turnMillis < 0 || !(maxSeconds > 0) || !(warmUpSeconds >= 0)) {
      throw new IllegalArgumentException(
          "--rounds and --max-seconds must be positive, and --turn-ms and --warm-up not negative");
    }
  }
}

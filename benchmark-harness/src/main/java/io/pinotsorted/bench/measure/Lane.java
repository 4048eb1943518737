package io.pinotsorted.bench.measure;

import io.pinotsorted.bench.cases.AnswerCheck;
import io.pinotsorted.bench.report.Figures;
import io.pinotsorted.bench.report.Outcome;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.doubles.DoubleList;
import org.jspecify.annotations.Nullable;

/** One contestant's runs of one case. What is timed, and whose CPU counts, depends on the place. */
abstract class Lane {
  private static final double SHORTEST_SLICE_MILLIS = 100;
  private static final double IDLE_JIT_SHARE = 0.05;
  private static final int QUIET_SLICES = 2;

  final DoubleList wallMillis = new DoubleArrayList();
  private double timedMillis;
  private @Nullable String fault;

  /** Records what a turn used, from its start until now. */
  interface Meter {
    void stop(int runs) throws Exception;
  }

  /** The untimed run, if the place has one, that comes before anyone's warm-up. */
  abstract void check() throws Exception;

  /** How long the JIT compilers of every process that runs it have worked. */
  abstract long compileMillis() throws Exception;

  /** Runs until the compilers rest, or {@code spentMillis} and this have used up the warm-up. */
  final void repeatWhileCompiling(Pace pace, double spentMillis) throws Exception {
    long start = System.nanoTime();
    // A compilation counts only once it ends, so one quiet slice proves little.
    for (int quiet = 0;
        quiet < QUIET_SLICES && spentMillis + millisSince(start) < pace.warmUpSeconds() * 1000; ) {
      long sliceStart = System.nanoTime();
      long compiledBefore = compileMillis();
      do {
        timeOneRun();
      } while (millisSince(sliceStart) < Math.max(SHORTEST_SLICE_MILLIS, 2.0 * pace.turnMillis()));
      double compiled = (double) compileMillis() - compiledBefore;
      quiet = compiled > millisSince(sliceStart) * IDLE_JIT_SHARE ? 0 : quiet + 1;
    }
  }

  abstract void warmUp(Pace pace) throws Exception;

  abstract Meter startMeter() throws Exception;

  /** Returns the wall time in milliseconds. */
  abstract double timeOneRun() throws Exception;

  abstract Figures figures();

  final void takeTurn(Pace pace) throws Exception {
    if (timedMillis < pace.maxSeconds() * 1000) {
      timedMillis += repeat(pace.turnMillis());
    }
  }

  /** Runs once, and again until {@code millis} have passed. Returns how long that took. */
  final double repeat(double millis) throws Exception {
    // A CPU clock ticks every 10 ms, so usage is taken over a turn, not a run.
    Meter meter = startMeter();
    long start = System.nanoTime();
    int runs = 0;
    do {
      wallMillis.add(timeOneRun());
      runs++;
    } while (millisSince(start) < millis);
    double took = millisSince(start);
    meter.stop(runs);
    return took;
  }

  /** A wrong answer is still timed. */
  final void judge(AnswerCheck check) {
    fault = check.fault().orElse(fault);
  }

  final Outcome outcome() {
    return new Outcome(figures(), fault, null);
  }

  static double millisSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e6;
  }
}

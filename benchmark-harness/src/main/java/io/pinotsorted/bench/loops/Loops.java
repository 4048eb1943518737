package io.pinotsorted.bench.loops;

import io.pinotsorted.bench.measure.HeapSearch;
import io.pinotsorted.bench.measure.Pace;
import io.pinotsorted.bench.report.Results;
import io.pinotsorted.bench.report.Spread;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.Statistics;

/** The cases of the group {@code loop/}, each run by JMH in a JVM of its own. */
public final class Loops {
  /** How many rows one call of any benchmark method handles. */
  static final int ROWS = 100_000;

  private Loops() {}

  /** One benchmark method with one value of its class's parameter. */
  public record Loop(String name, Class<?> type, String method, String parameter, String value) {
    public Results.Loop run(Pace pace) throws RunnerException {
      Options options =
          new OptionsBuilder()
              .include(Pattern.quote(type.getName() + "." + method) + "$")
              .param(parameter, value)
              .mode(Mode.AverageTime)
              .timeUnit(TimeUnit.NANOSECONDS)
              .forks(1)
              .jvmArgs(HeapSearch.JVM_FLAGS.toArray(new String[0]))
              .warmupIterations(2)
              .warmupTime(TimeValue.milliseconds((long) (pace.warmUpSeconds() * 1000)))
              .measurementIterations(pace.rounds())
              .measurementTime(TimeValue.milliseconds(2L * pace.turnMillis()))
              .shouldFailOnError(true)
              .verbosity(VerboseMode.SILENT)
              .build();
      Statistics nanos = new Runner(options).runSingle().getPrimaryResult().getStatistics();
      return new Results.Loop(
          name, new Spread(nanos.getPercentile(50), nanos.getMin(), nanos.getMax()));
    }
  }

  public static List<Loop> all() {
    List<Loop> loops = new ArrayList<>();
    for (String inputs : List.of("2", "100", "10000")) {
      loops.add(merge("merge-tree", MergeTreeLoop.class, "tree", inputs));
    }
    loops.add(merge("priority-queue", MergeTreeLoop.class, "priorityQueue", "100"));
    for (String type : List.of("LONG", "STRING")) {
      loops.add(new Loop("loop/key-prefix/" + type, KeyPrefixLoop.class, "prefixes", "type", type));
    }
    for (String inputs : List.of("2", "20")) {
      loops.add(merge("stream-merge", StreamLoop.class, "merge", inputs));
    }
    loops.add(merge("equi-join", StreamLoop.class, "join", "2"));
    return loops;
  }

  private static Loop merge(String name, Class<?> type, String method, String inputs) {
    return new Loop("loop/" + name + "/" + inputs + "-inputs", type, method, "inputs", inputs);
  }
}

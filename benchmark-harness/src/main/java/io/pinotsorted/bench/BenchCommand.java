package io.pinotsorted.bench;

import io.pinotsorted.bench.cases.BenchCase;
import io.pinotsorted.bench.data.DataCache;
import io.pinotsorted.bench.data.Dataset;
import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.bench.engine.Engines;
import io.pinotsorted.bench.loops.Loops;
import io.pinotsorted.bench.measure.FlightRecording;
import io.pinotsorted.bench.measure.Race;
import io.pinotsorted.bench.report.CaseResult;
import io.pinotsorted.bench.report.Console;
import io.pinotsorted.bench.report.Figures;
import io.pinotsorted.bench.report.Outcome;
import io.pinotsorted.bench.report.Report;
import io.pinotsorted.bench.report.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code bin/pinot-sorted bench}. */
@Command(
    name = "pinot-sorted bench",
    description = {
      "Measures the plugin against stock Pinot, an unordered scan and DuckDB, and checks every answer.",
      "Exits with 1 if any contestant but stock Pinot gives a wrong answer; with --cluster, if any does."
    },
    sortOptions = false,
    usageHelpWidth = 100)
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BenchCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private BenchOptions options;

  private final Instant start = Instant.now();

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new BenchCommand())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              boolean cluster = parsed.hasMatchedOption("--cluster");
              if (!(cluster
                  || failure instanceof IllegalArgumentException
                  || failure instanceof IOException)) {
                throw failure;
              }
              command
                  .getErr()
                  .println(
                      "pinot-sorted bench: "
                          + (failure instanceof IOException ? failure : failure.getMessage()));
              return cluster ? CommandLine.ExitCode.SOFTWARE : CommandLine.ExitCode.USAGE;
            });
  }

  @Override
  public Integer call() throws Exception {
    if (options.publish != null) {
      new Report(Results.read(options.out().resolve(Results.FILE_NAME))).publish(options.publish);
      return 0;
    }
    options.check();
    List<BenchCase> cases = options.selectedCases();
    if (options.list) {
      cases.forEach(it -> print("%-32s %s".formatted(it.name(), it.sql(Contestant.ON))));
      options.selectedLoops().forEach(loop -> print(loop.name()));
      return 0;
    }
    DataCache cache = new DataCache(options.data, spec.commandLine().getErr()::println);
    Path file = options.out().resolve(Results.FILE_NAME);
    Results results = startingResults(file);
    boolean allRight = true;
    try (Engines engines = new Engines(cache, options.baselineJars)) {
      prepareData(cases, cache, engines);
      if (options.prepare) {
        return 0;
      }
      Files.createDirectories(options.out());
      for (BenchCase benchCase : cases) {
        CaseResult result = measure(benchCase, engines);
        print(Console.describe(result));
        allRight &=
            result.outcomes().keySet().stream().allMatch(who -> passes(benchCase, result, who));
        results = results.with(List.of(result), List.of());
        results.write(file);
        if (options.profiles != null && result.figures(Contestant.ON).isPresent()) {
          FlightRecording.record(benchCase, engines, options.profiles);
        }
      }
    }
    for (Loops.Loop loop : options.selectedLoops()) {
      Results.Loop result = loop.run(options.pace(loop.name()));
      print(Console.describe(result));
      results = results.with(List.of(), List.of(result));
      results.write(file);
    }
    print("");
    Console.verdicts(results).forEach(this::print);
    print(
        "Report, after %s s: %s"
            .formatted(
                Duration.between(start, Instant.now()).toSeconds(),
                new Report(results).writeTo(options.out())));
    return allRight ? 0 : 1;
  }

  /** The plugin keeps Pinot's order of joins, so it may fail to finish where Pinot does. */
  private boolean passes(BenchCase benchCase, CaseResult result, Contestant who) {
    boolean pinotGaveUp =
        benchCase.mayTimeOut()
            && result.faulty(Contestant.STOCK)
            && result.figures(Contestant.STOCK).isEmpty();
    // Stock Pinot is known to be wrong where keys are null, which no cluster case has.
    return !result.faulty(who)
        || (who == Contestant.STOCK && !options.cluster)
        || (pinotGaveUp && !who.isDuckDb() && result.figures(who).isEmpty());
  }

  private void prepareData(List<BenchCase> cases, DataCache cache, Engines engines)
      throws IOException {
    Set<Dataset> onCluster = new LinkedHashSet<>();
    for (BenchCase benchCase : cases) {
      for (Contestant contestant : options.contestantsOf(benchCase)) {
        for (Dataset dataset : benchCase.datasets()) {
          if (contestant.isDuckDb()) {
            cache.duckDb(dataset);
          } else if (options.cluster && contestant != Contestant.FLOOR) {
            onCluster.add(dataset);
          } else {
            cache.segments(dataset);
          }
        }
      }
    }
    if (!onCluster.isEmpty()) {
      List<String> names = onCluster.stream().map(Dataset::tableName).toList();
      spec.commandLine().getErr().println("Starting a cluster, and loading " + names + "...");
      engines.startCluster(onCluster);
    }
  }

  private Results startingResults(Path file) throws IOException {
    Results.Setup setup = options.setup();
    if (!options.merge || !Files.exists(file)) {
      return new Results(setup, List.of(), List.of());
    }
    Results earlier = Results.read(file);
    if (!earlier.setup().equals(setup)) {
      throw new IllegalArgumentException(
          "Cannot merge: %s was measured with %s, but this run has %s"
              .formatted(file, earlier.setup(), setup));
    }
    return earlier;
  }

  private CaseResult measure(BenchCase benchCase, Engines engines) throws Exception {
    Set<Contestant> chosen = options.contestantsOf(benchCase);
    List<String> notes = benchCase.observe(chosen, engines);
    Map<Contestant, Outcome> outcomes =
        benchCase.isTimed()
            ? Race.run(benchCase, chosen, engines, options.pace(benchCase.name()))
            : Map.of();
    for (Map.Entry<Contestant, Outcome> entry : outcomes.entrySet()) {
      Figures figures = entry.getValue().figures();
      if (figures != null && options.wantsHeap(benchCase, entry.getKey())) {
        Outcome.Heap heap =
            options.heapSearch(entry.getKey()).find(benchCase.name(), entry.getKey(), figures);
        entry.setValue(entry.getValue().withHeap(heap));
      }
    }
    int segments = benchCase.datasets().get(0).segments();
    return new CaseResult(
        benchCase.name(),
        start.toString(),
        benchCase.sql(Contestant.ON),
        segments,
        outcomes,
        benchCase.speedUpTarget(),
        notes);
  }

  private void print(String text) {
    spec.commandLine().getOut().println(text);
  }
}

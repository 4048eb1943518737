package io.pinotsorted.bench.report;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Everything measured, as it is stored in {@code results.json}. */
public record Results(Setup setup, List<CaseResult> cases, List<Loop> loops) {
  public static final String FILE_NAME = "results.json";

  private static final ObjectMapper JSON =
      new ObjectMapper().setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);

  /** What must be the same for results to stand in one report. */
  public record Setup(
      String machine,
      int cores,
      String java,
      long maxHeapMb,
      double scale,
      List<String> options,
      boolean cluster) {}

  /** An inner loop, as JMH measured it. */
  public record Loop(String name, Spread nanosPerRow) {}

  public static Results read(Path file) throws IOException {
    return JSON.readValue(file.toFile(), Results.class);
  }

  public void write(Path file) throws IOException {
    JSON.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), this);
  }

  public Optional<CaseResult> find(String name) {
    return cases.stream().filter(result -> result.name().equals(name)).findFirst();
  }

  /** These results and the newer ones, which replace any of the same name. */
  public Results with(List<CaseResult> newCases, List<Loop> newLoops) {
    return new Results(
        setup, merge(cases, newCases, CaseResult::name), merge(loops, newLoops, Loop::name));
  }

  private static <T> List<T> merge(List<T> older, List<T> newer, Function<T, String> name) {
    Map<String, T> byName = new LinkedHashMap<>();
    older.forEach(item -> byName.put(name.apply(item), item));
    newer.forEach(item -> byName.put(name.apply(item), item));
    return new ArrayList<>(byName.values());
  }
}

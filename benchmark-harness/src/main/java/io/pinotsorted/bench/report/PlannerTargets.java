package io.pinotsorted.bench.report;

import io.pinotsorted.bench.cases.CostCases;
import io.pinotsorted.bench.cases.EverydayCases;
import io.pinotsorted.bench.engine.Contestant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.math3.stat.StatUtils;

/**
 * Whether {@code AUTO} gains on queries that were not made for it, and whether its costs are true.
 */
final class PlannerTargets {
  private static final double TPCH_GAIN = 3;

  /** The planner tells plans apart that differ by more than its errors. */
  private static final double COST_ERROR = 3;

  private static final double NANOS_IN_A_MILLI = 1e6;

  private PlannerTargets() {}

  /** None for cases that were not run at all. */
  static List<Verdict> judge(List<CaseResult> cases) {
    Map<String, CaseResult> byKind = new LinkedHashMap<>();
    cases.forEach(it -> byKind.put(StringUtils.substringBefore(it.name(), "/"), it));
    List<Verdict> verdicts = new ArrayList<>();
    List<String> joins =
        byKind.keySet().stream()
            .filter(
                kind ->
                    kind.startsWith(EverydayCases.TPCH) && !EverydayCases.ONE_TABLE.contains(kind))
            .toList();
    if (!joins.isEmpty()) {
      verdicts.add(meanGain(joins.stream().map(byKind::get).toList()));
    }
    for (CostCases.Probe probe : CostCases.probes()) {
      CaseResult own = byKind.get(probe.caseName());
      CaseResult base = byKind.get(probe.baseName());
      if (own != null && base != null) {
        verdicts.add(cost(probe, own, base));
      }
    }
    return verdicts;
  }

  /** A query that Pinot cannot finish has no ratio, so it is named and left out. */
  private static Verdict meanGain(List<CaseResult> joins) {
    String target =
        "TPC-H with joins: %sx faster than stock, as a geometric mean"
            .formatted(Units.number(TPCH_GAIN));
    Map<Boolean, List<CaseResult>> byFailure =
        joins.stream().collect(Collectors.partitioningBy(it -> it.faulty(Contestant.STOCK)));
    List<CaseResult> finished = byFailure.getOrDefault(false, List.of());
    if (finished.stream().anyMatch(it -> it.faulty(Contestant.ON))) {
      return Verdict.of(target, false, "no right answer");
    }
    double[] gains =
        finished.stream()
            .flatMap(it -> it.ratio(Contestant.STOCK, Contestant.ON).stream())
            .mapToDouble(it -> it)
            .toArray();
    if (gains.length == 0) {
      return Verdict.notRun(target);
    }
    double mean = StatUtils.geometricMean(gains);
    List<String> failed =
        byFailure.getOrDefault(true, List.of()).stream().map(CaseResult::name).toList();
    return Verdict.of(
        target,
        mean >= TPCH_GAIN,
        "%sx over %s queries%s"
            .formatted(
                Units.number(mean),
                gains.length,
                failed.isEmpty() ? "" : "; stock fails " + String.join(", ", failed)));
  }

  private static Verdict cost(CostCases.Probe probe, CaseResult own, CaseResult base) {
    String target =
        "Costs.%s: within %sx of %s ns"
            .formatted(probe.constant(), Units.number(COST_ERROR), Units.number(probe.assumed()));
    Function<CaseResult, Optional<Double>> millis =
        it ->
            it.figures(Contestant.ON)
                .filter(figures -> !it.faulty(Contestant.ON))
                .map(figures -> (probe.isWaiting() ? figures.wallMs() : figures.cpuMs()).median());
    double units =
        probe
            .units()
            .applyAsDouble(Double.parseDouble(StringUtils.substringAfter(own.name(), "/")));
    return millis
        .apply(own)
        .flatMap(whole -> millis.apply(base).map(rest -> (whole - rest) * NANOS_IN_A_MILLI / units))
        .map(
            nanos ->
                Verdict.of(
                    target,
                    nanos <= probe.assumed() * COST_ERROR && nanos >= probe.assumed() / COST_ERROR,
                    Units.number(nanos) + " ns"))
        .orElse(Verdict.of(target, false, "no right answer"));
  }
}

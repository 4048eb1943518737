package io.pinotsorted.bench.report;

import io.pinotsorted.bench.engine.Contestant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All contestants on one case.
 *
 * @param run when the command that measured it started: only cases of one run are compared
 * @param segments how many segments its first table has
 */
public record CaseResult(
    String name, String run, String sql, int segments, Map<Contestant, Outcome> outcomes) {
  public CaseResult {
    outcomes = new EnumMap<>(outcomes);
  }

  /** Those who ran any of the cases, in their usual order. */
  static List<Contestant> contestantsOf(List<CaseResult> cases) {
    return cases.stream().flatMap(it -> it.outcomes.keySet().stream()).distinct().sorted().toList();
  }

  public Optional<Outcome> outcome(Contestant contestant) {
    return Optional.ofNullable(outcomes.get(contestant));
  }

  public Optional<Figures> figures(Contestant contestant) {
    return outcome(contestant).map(Outcome::figures);
  }

  public boolean faulty(Contestant contestant) {
    return outcome(contestant).map(Outcome::fault).isPresent();
  }
}

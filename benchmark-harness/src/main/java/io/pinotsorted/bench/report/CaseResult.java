package io.pinotsorted.bench.report;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.pinotsorted.bench.engine.Contestant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * All contestants on one case.
 *
 * @param run when the command that measured it started: only cases of one run are compared
 * @param segments how many segments its first table has
 * @param speedUpTarget how many times faster than stock ON should be, or 0
 * @param notes what was observed, apart from times
 */
public record CaseResult(
    String name,
    String run,
    String sql,
    int segments,
    Map<Contestant, Outcome> outcomes,
    @JsonInclude(Include.NON_DEFAULT) double speedUpTarget,
    @JsonInclude(Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> notes) {
  public CaseResult {
    outcomes = new TreeMap<>(outcomes);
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

  /** How many times as long {@code over} takes as {@code under}, by their median wall times. */
  Optional<Double> ratio(Contestant over, Contestant under) {
    return millis(over).flatMap(top -> millis(under).map(bottom -> top / bottom));
  }

  Optional<Double> millis(Contestant contestant) {
    return figures(contestant).map(it -> it.wallMs().median());
  }

  public boolean faulty(Contestant contestant) {
    return outcome(contestant).map(Outcome::fault).isPresent();
  }
}

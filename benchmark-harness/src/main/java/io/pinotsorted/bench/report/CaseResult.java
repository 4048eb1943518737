package io.pinotsorted.bench.report;

import io.pinotsorted.bench.engine.Contestant;
import java.util.EnumMap;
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

  /** The part of the name before the first slash. */
  public String group() {
    return name.substring(0, name.indexOf('/'));
  }

  public String nameInGroup() {
    return name.substring(name.indexOf('/') + 1);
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

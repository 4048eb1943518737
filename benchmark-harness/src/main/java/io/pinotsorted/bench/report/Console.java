package io.pinotsorted.bench.report;

import io.pinotsorted.bench.engine.Contestant;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Results as plain lines. */
public final class Console {
  private Console() {}

  public static String describe(CaseResult result) {
    StringBuilder text = new StringBuilder(result.name());
    result.outcomes().forEach((who, outcome) -> text.append('\n').append(line(who, outcome)));
    result.notes().forEach(note -> text.append("\n  ").append(note));
    return text.toString();
  }

  public static String describe(Results.Loop loop) {
    return "%-40s %s ns a row".formatted(loop.name(), Units.number(loop.nanosPerRow().median()));
  }

  /** The targets that the results bear on. */
  public static List<String> verdicts(Results results) {
    return Targets.judge(results).stream()
        .filter(verdict -> verdict.status() != Verdict.Status.NOT_RUN)
        .map(it -> "%-7s %s: %s".formatted(it.status().label(), it.target(), it.measured()))
        .toList();
  }

  private static String line(Contestant contestant, Outcome outcome) {
    StringBuilder line = new StringBuilder("  %-14s".formatted(contestant.label()));
    Figures figures = outcome.figures();
    if (figures != null) {
      line.append(
          "%-26s first row %-10s CPU %-10s allocated %-10s %5d runs"
              .formatted(
                  Units.timeWithRange(figures.wallMs()).replace('–', '-'),
                  Units.time(figures.firstRowMs().median()),
                  Units.time(figures.cpuMs().median()),
                  StringUtils.defaultIfEmpty(Units.allocated(figures), "-"),
                  figures.runs()));
    }
    if (outcome.heap() != null) {
      line.append("  heap ").append(Units.heap(outcome.heap()));
    }
    if (outcome.fault() != null) {
      line.append("  WRONG: ").append(outcome.fault());
    }
    return line.toString();
  }
}

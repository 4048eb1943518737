package io.pinotsorted.bench.report;

import io.pinotsorted.bench.engine.Contestant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Results as Markdown tables. */
final class Tables {
  /** Two runs of one plan can differ by so much. */
  private static final double NOISE = 1.1;

  private Tables() {}

  /** Wall time for each contestant, and how many times faster ON is than stock and the baseline. */
  static String times(List<CaseResult> cases) {
    List<Contestant> contestants = CaseResult.contestantsOf(cases);
    List<Contestant> rivals =
        Stream.of(Contestant.STOCK, Contestant.BASELINE)
            .filter(rival -> contestants.containsAll(List.of(rival, Contestant.ON)))
            .toList();
    List<String> header = new ArrayList<>(List.of("Case"));
    contestants.forEach(contestant -> header.add(contestant.label()));
    rivals.forEach(rival -> header.add(rival.label() + " / ON"));
    List<List<String>> rows = new ArrayList<>();
    for (CaseResult result : cases) {
      List<String> row = new ArrayList<>(List.of(code(result.name())));
      contestants.forEach(contestant -> row.add(time(result, contestant)));
      for (Contestant rival : rivals) {
        row.add(result.ratio(rival, Contestant.ON).map(Tables::times).orElse(""));
      }
      rows.add(row);
    }
    return table(header, rows);
  }

  /** For a page: the medians of Pinot's plan, of the plugin's, and of DuckDB. */
  static String medians(List<CaseResult> cases, UnaryOperator<String> title) {
    List<List<String>> rows = new ArrayList<>();
    for (CaseResult result : cases) {
      List<String> row = new ArrayList<>(List.of(title.apply(result.name())));
      for (Contestant who : List.of(Contestant.STOCK, Contestant.ON, Contestant.DUCKDB)) {
        row.add(result.faulty(who) ? "fails" : result.millis(who).map(Units::number).orElse(""));
      }
      row.add(result.ratio(Contestant.STOCK, Contestant.ON).map(Tables::times).orElse(""));
      rows.add(row);
    }
    return table(List.of("Case", "Pinot, ms", "Sorted, ms", "DuckDB, ms", "Speed-up"), rows);
  }

  /** For a page: the cases that lose over a tenth to Pinot's plan, and a count of the others. */
  static String slower(List<CaseResult> cases) {
    List<Double> ratios =
        cases.stream().flatMap(it -> it.ratio(Contestant.ON, Contestant.STOCK).stream()).toList();
    List<CaseResult> slower =
        cases.stream()
            .filter(it -> it.ratio(Contestant.ON, Contestant.STOCK).orElse(1d) > NOISE)
            .toList();
    long faster = ratios.stream().filter(it -> it < 1 / NOISE).count();
    return "Of %s cases, %s are over a tenth faster than Pinot's plan, %s are within a tenth of it, and %s are slower.\n"
            .formatted(ratios.size(), faster, ratios.size() - faster - slower.size(), slower.size())
        + (slower.isEmpty()
            ? ""
            : "\n" + medians(slower, name -> StringUtils.substringBefore(name, "/")));
  }

  /** The medians of everything but wall time, and the least heap where it was searched for. */
  static String costs(List<CaseResult> cases) {
    List<List<String>> rows = new ArrayList<>();
    for (CaseResult result : cases) {
      String label = code(result.name());
      for (Contestant contestant : CaseResult.contestantsOf(List.of(result))) {
        Function<Function<Figures, String>, String> cell =
            format -> result.figures(contestant).map(format).orElse("");
        rows.add(
            List.of(
                label,
                contestant.label(),
                cell.apply(it -> Units.time(it.firstRowMs().median())),
                cell.apply(it -> Units.time(it.cpuMs().median())),
                cell.apply(Units::allocated),
                result.outcome(contestant).map(Outcome::heap).map(Units::heap).orElse("")));
        label = "";
      }
    }
    return table(
        List.of("Case", "Contestant", "First row", "CPU", "Allocated", "Least heap"), rows);
  }

  static String verdicts(List<Verdict> verdicts) {
    return table(
        List.of("Target", "Verdict", "Measured"),
        verdicts.stream()
            .map(it -> List.of(it.target(), it.status().label(), it.measured()))
            .toList());
  }

  /** Every case in which the plugin is slower than a rival, and every wrong answer. */
  static String losses(List<CaseResult> cases) {
    List<List<String>> rows = new ArrayList<>();
    for (CaseResult result : cases) {
      for (Contestant rival : List.of(Contestant.STOCK, Contestant.DUCKDB)) {
        result
            .ratio(Contestant.ON, rival)
            .filter(slowdown -> slowdown > 1)
            .map(slowdown -> "ON takes %s as long as %s".formatted(times(slowdown), rival.label()))
            .ifPresent(loss -> rows.add(List.of(code(result.name()), loss)));
      }
      result
          .outcomes()
          .forEach(
              (contestant, outcome) -> {
                if (outcome.fault() != null) {
                  String fault = contestant.label() + " has no right answer: " + outcome.fault();
                  rows.add(List.of(code(result.name()), fault));
                }
              });
    }
    return rows.isEmpty() ? "None in these results.\n" : table(List.of("Case", "Loss"), rows);
  }

  /** What the cases observed, and how ON's time grows between a cluster case's sizes. */
  static String notes(Results results) {
    StringBuilder list = new StringBuilder();
    Map<String, CaseResult> smaller = new HashMap<>();
    for (CaseResult result : results.cases()) {
      String item = "- " + code(result.name()) + ": ";
      result.notes().forEach(note -> list.append(item + note + "\n"));
      CaseResult before = smaller.put(StringUtils.substringBefore(result.name(), "/"), result);
      if (before != null && before.run().equals(result.run())) {
        result
            .millis(Contestant.ON)
            .flatMap(now -> before.millis(Contestant.ON).map(then -> times(now / then)))
            .map(ratio -> "ON takes %s as long as in %s".formatted(ratio, code(before.name())))
            .ifPresent(growth -> list.append(item + growth + "\n"));
      }
    }
    return list.toString();
  }

  static String loops(List<Results.Loop> loops) {
    return table(
        List.of("Loop", "Nanoseconds a row", "Range"),
        loops.stream()
            .map(
                loop ->
                    List.of(
                        code(loop.name()),
                        Units.number(loop.nanosPerRow().median()),
                        Units.number(loop.nanosPerRow().min())
                            + "–"
                            + Units.number(loop.nanosPerRow().max())))
            .toList());
  }

  private static String time(CaseResult result, Contestant contestant) {
    boolean faulty = result.faulty(contestant);
    return result
        .figures(contestant)
        .map(
            it ->
                it.runs() == 1
                    ? Units.time(it.wallMs().median()) + " (one run)"
                    : Units.timeWithRange(it.wallMs()))
        .map(time -> faulty ? time + " **wrong**" : time)
        .orElse(faulty ? "**failed**" : "");
  }

  private static String times(double ratio) {
    return Units.number(ratio) + "x";
  }

  private static String code(String text) {
    return "`" + text + "`";
  }

  private static String table(List<String> header, List<List<String>> rows) {
    if (rows.isEmpty()) {
      return "Not measured.\n";
    }
    StringBuilder table = new StringBuilder(line(header));
    table.append(line(Collections.nCopies(header.size(), "---")));
    rows.forEach(row -> table.append(line(row)));
    return table.toString();
  }

  private static String line(List<String> cells) {
    StringBuilder line = new StringBuilder("|");
    for (String cell : cells) {
      line.append(' ').append(cell.replace("|", "\\|").replaceAll("\\R", " ")).append(" |");
    }
    return line.append('\n').toString();
  }
}

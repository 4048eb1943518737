package io.pinotsorted.bench.report;

import static io.pinotsorted.bench.engine.Contestant.AUTO;
import static io.pinotsorted.bench.engine.Contestant.BASELINE;
import static io.pinotsorted.bench.engine.Contestant.DUCKDB;
import static io.pinotsorted.bench.engine.Contestant.FLOOR;
import static io.pinotsorted.bench.engine.Contestant.ON;
import static io.pinotsorted.bench.engine.Contestant.STOCK;

import io.pinotsorted.bench.cases.AutoSweep;
import io.pinotsorted.bench.cases.EverydayCases;
import io.pinotsorted.bench.data.Layout;
import io.pinotsorted.bench.engine.Contestant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoublePredicate;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/** The project's targets, each judged by a ratio of medians from one run. */
final class Targets {
  private static final String ALL_INTERLEAVED = "layout/interleaved-asc/all";
  private static final double AUTO_SLACK_SHARE = 0.1;
  private static final double AUTO_SLACK_MILLIS = 0.5;
  private static final double SWEEP_SLACK_MILLIS = 2;
  private static final double BASELINE_RATIO = 1.1;
  private static final String SPILLED = "-spilled/";
  private static final int SPILL_RATIO = 5;
  private static final String MANY_WORKERS = "-16-workers/";
  private static final int FLOOR_CPU_RATIO = 3;
  private static final Map<String, Double> TIMES_DUCKDB =
      Map.ofEntries(
          Map.entry("whole", 1.0),
          Map.entry("whole-grouped", 1.0),
          Map.entry("unmatched", 1.0),
          Map.entry("except", 1.0),
          Map.entry("latest-rows", 1.0),
          Map.entry("session-starts", 1.0),
          Map.entry("asof", 0.7),
          Map.entry("not-exists", 0.7),
          Map.entry("users-having", 1.5),
          Map.entry("top-users", 1.5),
          Map.entry("device-lag", 1.5));

  private final Results results;
  private final List<Verdict> verdicts = new ArrayList<>();

  private Targets(Results results) {
    this.results = results;
  }

  static List<Verdict> judge(Results results) {
    Targets targets = new Targets(results);
    if (results.setup().cluster()) {
      results.cases().stream()
          .filter(it -> it.speedUpTarget() > 0)
          .forEach(it -> targets.faster(it.name(), STOCK, it.speedUpTarget()));
      results.cases().stream()
          .filter(it -> it.name().contains(SPILLED))
          .forEach(
              it ->
                  targets.nearItsTwin(
                      it, SPILLED, Figures::wallMs, SPILL_RATIO, "its time in memory"));
      results.cases().forEach(targets::judgeRanges);
      targets.verdicts.addAll(PlannerTargets.judge(results.cases()));
      List<CaseResult> swept =
          results.cases().stream()
              .filter(
                  it ->
                      StringUtils.startsWithAny(
                          it.name(), AutoSweep.PREFIX, EverydayCases.TPCH, EverydayCases.OTHERS))
              .filter(it -> !it.faulty(STOCK))
              .toList();
      if (!swept.isEmpty()) {
        targets.autoIsNeverSlower(swept, ON, SWEEP_SLACK_MILLIS);
      }
    } else {
      targets.judgeSelections();
    }
    return targets.verdicts;
  }

  private void judgeRanges(CaseResult result) {
    String name = result.name();
    String kind = StringUtils.substringBefore(name, "/");
    // Beside its full size, a case may have a smaller one that only shows growth.
    boolean largest =
        results.cases().stream()
            .filter(it -> it.name().startsWith(kind + "/"))
            .reduce((a, b) -> b)
            .equals(Optional.of(result));
    Double times = TIMES_DUCKDB.get(kind);
    if (times != null && largest) {
      near(name, DUCKDB, times);
    }
    if (result.outcome(FLOOR).isPresent()) {
      String target = "%s: servers' CPU within %sx of the floor's".formatted(name, FLOOR_CPU_RATIO);
      ratio(target, name, ON, FLOOR, Figures::cpuMs, measured -> measured <= FLOOR_CPU_RATIO);
    }
    if (name.contains(MANY_WORKERS)) {
      nearItsTwin(result, MANY_WORKERS, Figures::cpuMs, 1.5, "its CPU on two workers");
    }
  }

  private void judgeSelections() {
    nearFloor("layout/disjoint-asc/all", 1.3);
    nearFloor(ALL_INTERLEAVED, 3);
    faster(ALL_INTERLEAVED, DUCKDB, 3);
    faster("layout/interleaved-asc/10k", STOCK, 10);
    faster("layout/interleaved-desc/10", STOCK, 20);
    faster("layout/interleaved-desc/10k", STOCK, 20);
    List<String> large = new ArrayList<>();
    for (Layout layout : Layout.values()) {
      large.add("layout/" + layout.label() + "-asc/1m");
      large.add("layout/" + layout.label() + "-asc/all");
    }
    large.add("layout/interleaved-desc/1m");
    large.add("layout/disjoint-unpruned/1m");
    large.add("layout/half-unpruned/1m");
    large.forEach(name -> faster(name, STOCK, 10));
    for (String name : large) {
      String target = name + ": first row 200x sooner than stock";
      ratio(target, name, STOCK, ON, Figures::firstRowMs, measured -> measured >= 200);
    }
    faster("export/reader/all", DUCKDB, 2);
    near("export/parquet/all", DUCKDB, 1.5);
    near("segments/10000-disjoint/10", STOCK, 1.1);
    near("segments/10000/all", DUCKDB, 2);
    faster("threads/order-by/all", Contestant.ONE_THREAD, 1.6);
    faster("threads/groups/all", Contestant.ONE_THREAD, 1.6);
    heap(48);
    autoIsNeverSlower(results.cases(), AUTO, AUTO_SLACK_MILLIS);
    keepsUpWithTheBaseline();
    growth("scale/tenth-of-rows/all", "Ten times the rows");
    growth("scale/tenth-of-segments/all", "Ten times the segments");
  }

  private void nearFloor(String name, double times) {
    String target = "%s: within %sx of the floor".formatted(name, Units.number(times));
    ratio(target, name, ON, FLOOR, Figures::wallMs, measured -> measured <= times);
  }

  private void near(String name, Contestant rival, double times) {
    String target = "%s: within %sx of %s".formatted(name, Units.number(times), rival.label());
    ratio(target, name, ON, rival, Figures::wallMs, measured -> measured <= times);
  }

  /** Against the case whose name lacks {@code suffix}. */
  private void nearItsTwin(
      CaseResult result,
      String suffix,
      Function<Figures, Spread> measure,
      double times,
      String what) {
    String target = "%s: within %sx of %s".formatted(result.name(), Units.number(times), what);
    Function<CaseResult, Optional<Double>> median =
        it -> it.figures(ON).map(measure).map(Spread::median);
    Optional<Double> ratio =
        results
            .find(result.name().replace(suffix, "/"))
            .filter(twin -> twin.run().equals(result.run()) && !twin.faulty(ON))
            .flatMap(median)
            .flatMap(twin -> median.apply(result).map(own -> own / twin));
    verdicts.add(
        result.faulty(ON)
            ? Verdict.of(target, false, "no right answer")
            : ratio
                .map(it -> Verdict.of(target, it <= times, Units.number(it) + "x"))
                .orElse(Verdict.notRun(target)));
  }

  private void faster(String name, Contestant rival, double times) {
    String target = "%s: %sx faster than %s".formatted(name, Units.number(times), rival.label());
    ratio(target, name, rival, ON, Figures::wallMs, measured -> measured >= times);
  }

  private void ratio(
      String target,
      String name,
      Contestant over,
      Contestant under,
      Function<Figures, Spread> measure,
      DoublePredicate goal) {
    Optional<CaseResult> result = results.find(name);
    Optional<Spread> top = result.flatMap(it -> it.figures(over)).map(measure);
    Optional<Spread> bottom = result.flatMap(it -> it.figures(under)).map(measure);
    if (result.isPresent() && result.get().faulty(ON)) {
      verdicts.add(Verdict.of(target, false, "no right answer"));
    } else if (top.isPresent() && bottom.isPresent()) {
      double ratio = top.get().median() / bottom.get().median();
      verdicts.add(Verdict.of(target, goal.test(ratio), Units.number(ratio) + "x"));
    } else {
      verdicts.add(Verdict.notRun(target));
    }
  }

  private void heap(int megabytes) {
    String target = "%s: completes in %s MB of heap".formatted(ALL_INTERLEAVED, megabytes);
    Outcome.Heap heap =
        results.find(ALL_INTERLEAVED).flatMap(it -> it.outcome(ON)).map(Outcome::heap).orElse(null);
    if (heap != null && heap.completesAtMb() != null && heap.completesAtMb() <= megabytes) {
      verdicts.add(Verdict.of(target, true, Units.heap(heap)));
    } else if (heap != null && heap.failsAtMb() != null && heap.failsAtMb() >= megabytes) {
      verdicts.add(Verdict.of(target, false, Units.heap(heap)));
    } else {
      verdicts.add(Verdict.notRun(target));
    }
  }

  private void autoIsNeverSlower(List<CaseResult> cases, Contestant underAuto, double slackMillis) {
    int compared = 0;
    List<String> losses = new ArrayList<>();
    for (CaseResult result : cases) {
      Optional<Double> stock = result.millis(STOCK);
      Optional<Double> auto = result.millis(underAuto);
      if (result.faulty(underAuto)) {
        compared++;
        losses.add(result.name() + " (no right answer)");
      } else if (stock.isPresent() && auto.isPresent()) {
        compared++;
        double slack = Math.max(stock.get() * AUTO_SLACK_SHARE, slackMillis);
        if (auto.get() > stock.get() + slack) {
          losses.add(
              "%s (%s against %s)"
                  .formatted(result.name(), Units.time(auto.get()), Units.time(stock.get())));
        }
      }
    }
    String target =
        "Any case: AUTO at most 10% or " + Units.number(slackMillis) + " ms slower than stock";
    verdicts.add(
        compared == 0 ? Verdict.notRun(target) : Verdict.ofCases(target, compared, "", losses));
  }

  /** Has no verdict at all unless a baseline ran beside ON. */
  private void keepsUpWithTheBaseline() {
    List<CaseResult> compared =
        results.cases().stream()
            .filter(it -> it.outcomes().keySet().containsAll(List.of(ON, BASELINE)))
            .toList();
    List<String> misses = new ArrayList<>();
    double worstRatio = 0;
    String worst = "";
    for (CaseResult result : compared) {
      if (result.faulty(ON) || result.faulty(BASELINE)) {
        String who = (result.faulty(ON) ? ON : BASELINE).label();
        misses.add("%s (%s has no right answer)".formatted(result.name(), who));
        continue;
      }
      double ratio = result.ratio(ON, BASELINE).orElseThrow();
      String entry = "%s (%sx)".formatted(result.name(), Units.number(ratio));
      if (ratio > BASELINE_RATIO) {
        misses.add(entry);
      }
      if (ratio > worstRatio) {
        worstRatio = ratio;
        worst = "; worst " + entry;
      }
    }
    if (!compared.isEmpty()) {
      String target = "No selection more than 10% slower than the baseline";
      verdicts.add(Verdict.ofCases(target, compared.size(), worst, misses));
    }
  }

  /** Both tables are fully interleaved, so their overlap is their number of segments. */
  private void growth(String smallName, String change) {
    String target = change + ": time grows no faster than rows times log of overlap";
    CaseResult small = results.find(smallName).orElse(null);
    CaseResult whole = results.find("scale/whole/all").orElse(null);
    if (small == null || whole == null || !small.run().equals(whole.run())) {
      verdicts.add(Verdict.notRun(target));
      return;
    }
    Figures before = small.figures(ON).orElse(null);
    Figures after = whole.figures(ON).orElse(null);
    if (small.faulty(ON) || whole.faulty(ON)) {
      verdicts.add(Verdict.of(target, false, "no right answer"));
    } else if (before == null || after == null) {
      verdicts.add(Verdict.notRun(target));
    } else {
      double grew = after.wallMs().median() / before.wallMs().median();
      double allowed =
          after.rows() * Math.log(whole.segments()) / (before.rows() * Math.log(small.segments()));
      String measured = "%sx, of %sx allowed".formatted(Units.number(grew), Units.number(allowed));
      verdicts.add(Verdict.of(target, grew <= allowed, measured));
    }
  }
}

package io.pinotsorted.bench.report;

import static io.pinotsorted.bench.engine.Contestant.AUTO;
import static io.pinotsorted.bench.engine.Contestant.ON;
import static io.pinotsorted.bench.engine.Contestant.STOCK;

import io.pinotsorted.bench.engine.Contestant;
import io.pinotsorted.orderby.config.SelectionSettings;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.pinot.spi.env.PinotConfiguration;

/** What the plugin's defaults cost against the best choice in a sweep, as a closing paragraph. */
final class Defaults {
  private static final SelectionSettings DEFAULTS =
      SelectionSettings.ofServer(new PinotConfiguration());

  private Defaults() {}

  /** Empty unless the sweep has the default size, and is from one run. */
  static String blockSize(List<CaseResult> sweep) {
    List<CaseResult> timed = sweep.stream().filter(it -> isTimed(it, ON)).toList();
    String name = "block-size/" + DEFAULTS.blockSize() + "/all";
    Optional<CaseResult> usual = timed.stream().filter(it -> it.name().equals(name)).findFirst();
    if (usual.isEmpty() || timed.stream().map(CaseResult::run).distinct().count() > 1) {
      return "";
    }
    CaseResult best = timed.stream().min(Comparator.comparing(it -> millis(it, ON))).orElseThrow();
    return "%nThe default of %s rows takes %sx as long as the fastest, `%s`.%n"
        .formatted(
            DEFAULTS.blockSize(),
            Units.number(millis(usual.get(), ON) / millis(best, ON)),
            best.name());
  }

  static String sortedRatio(List<CaseResult> sweep) {
    return sweep.stream()
        .filter(it -> isTimed(it, STOCK) && isTimed(it, ON) && isTimed(it, AUTO))
        .max(Comparator.comparing(Defaults::regret))
        .map(
            worst ->
                ("%nAt the default ratio of %s, AUTO does worst in `%s`, where it takes %sx as long"
                        + " as the faster of stock and ON.%n")
                    .formatted(
                        DEFAULTS.minSortedRatio(), worst.name(), Units.number(regret(worst))))
        .orElse("");
  }

  private static double regret(CaseResult result) {
    return millis(result, AUTO) / Math.min(millis(result, STOCK), millis(result, ON));
  }

  private static boolean isTimed(CaseResult result, Contestant contestant) {
    return result.figures(contestant).isPresent() && !result.faulty(contestant);
  }

  private static double millis(CaseResult result, Contestant contestant) {
    return result.figures(contestant).orElseThrow().wallMs().median();
  }
}

package io.pinotsorted.cli.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.core.protocol.ServerNote;
import io.pinotsorted.planner.control.LiveMode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.math3.stat.StatUtils;

/** What the runs of one query under {@code OFF} and {@code AUTO} have shown. It keeps no rows. */
public final class Comparison {
  /** A smaller change is taken for noise. */
  private static final double LEAST_RATIO = 1.1;

  private static final double LEAST_MILLIS = 2;

  /** With fewer timed runs, only the report can show that a change is the plugin's doing. */
  private static final int ENOUGH_RUNS = 3;

  /** What the switch does to the query. */
  public enum Effect {
    /** It is not known: the query was not run, fails either way, or ran under {@code DISABLED}. */
    UNKNOWN,
    NONE,
    FASTER,
    SLOWER,
    /** Pinot's answer was cut short, or it failed, and that of {@code AUTO} is whole. */
    MENDED,
    /** It fails only under {@code AUTO}, or answers otherwise for no reason that Pinot gives. */
    NEEDS_A_LOOK
  }

  private final SavedQuery query;
  private final int times;
  private final List<Double> offMillis = new ArrayList<>();
  private final List<Double> autoMillis = new ArrayList<>();
  private Optional<String> offError = Optional.empty();
  private Optional<String> autoError = Optional.empty();
  private Optional<String> cut = Optional.empty();
  private Agreement agreement = Agreement.DIFFERENT;
  private final Set<Integer> answersOfPinot = new HashSet<>();
  private String report = "";
  private boolean refused;

  /** {@code times} is how often the file has the query. */
  Comparison(SavedQuery query, int times) {
    this.query = query;
    this.times = times;
  }

  void add(Reply off, Reply auto) {
    offMillis.add(off.nanos() / 1e6);
    autoMillis.add(auto.nanos() / 1e6);
    offError = off.error();
    autoError = auto.error();
    refused = offError.isPresent() && autoError.isPresent() && !off.timedOut();
    cut = cut.or(off::cut);
    report = auto.report();
    if (!hasFailed()) {
      // Rows may arrive between two runs, so one round that agrees is enough.
      agreement = ObjectUtils.min(agreement, Agreement.of(query, off, auto));
      answersOfPinot.add(off.rows().stream().mapToInt(JsonNode::hashCode).sum());
    }
  }

  public SavedQuery query() {
    return query;
  }

  public boolean hasRun() {
    return !offMillis.isEmpty();
  }

  boolean needsMoreRuns() {
    return !hasFailed() && !isDisabled();
  }

  /** Whether the engine would not run it in either mode. */
  boolean wasRefused() {
    return refused;
  }

  private boolean isDisabled() {
    return report.startsWith(LiveMode.DISABLED.name());
  }

  private boolean hasFailed() {
    return offError.isPresent() || autoError.isPresent();
  }

  public Effect effect() {
    if (!hasRun()
        || isDisabled()
        || (offError.isPresent() && (autoError.isPresent() || !hasMerged()))) {
      return Effect.UNKNOWN;
    }
    if (autoError.isPresent()) {
      return Effect.NEEDS_A_LOOK;
    }
    boolean differs = agreement == Agreement.DIFFERENT;
    if (offError.isPresent() || (differs && cut.isPresent())) {
      return Effect.MENDED;
    }
    if (differs && answersOfPinot.size() == 1) {
      return Effect.NEEDS_A_LOOK;
    }
    if (!hasMerged() && timed(offMillis).length < ENOUGH_RUNS) {
      return Effect.NONE;
    }
    return beats(autoMillis, offMillis)
        ? Effect.FASTER
        : beats(offMillis, autoMillis) ? Effect.SLOWER : Effect.NONE;
  }

  /** Over all the times that the file has it. It is negative for a loss, and 0 for noise. */
  public double millisSaved() {
    return effect() == Effect.FASTER || effect() == Effect.SLOWER
        ? times * (median(offMillis) - millisUnderAuto())
        : 0;
  }

  public double millisUnderAuto() {
    return hasRun() ? median(autoMillis) : 0;
  }

  /** For a query that has run. */
  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Line " + query.line() + (times > 1 ? ", " + times + " times" : "") + ": " + query.title());
    if (isDisabled()) {
      lines.add("  It cannot be compared, as the switch is " + report + ".");
      return lines;
    }
    lines.add(
        "  OFF %s, AUTO %s%s."
            .formatted(
                time(offMillis, offError),
                time(autoMillis, autoError),
                hasFailed() ? "" : ": " + change()));
    offError.ifPresent(error -> lines.add("  Under OFF: " + error));
    autoError.ifPresent(error -> lines.add("  Under AUTO: " + error));
    if (!hasFailed()) {
      lines.add("  " + agreement.sentence() + " " + wholeness());
    }
    if (!report.isEmpty()) {
      lines.add(
          "  "
              + StringUtils.capitalize(
                  report.replace("; AUTO by the query", "").replace("AUTO by the query; ", ""))
              + ".");
    }
    return lines;
  }

  private String wholeness() {
    if (cut.isPresent()) {
      return "Pinot's was cut short (" + cut.get() + ").";
    }
    return agreement == Agreement.DIFFERENT && answersOfPinot.size() > 1
        ? "Pinot's was not cut short, but itself changes from run to run."
        : "Pinot's was not cut short.";
  }

  private String change() {
    double ratio = median(offMillis) / median(autoMillis);
    if (beats(autoMillis, offMillis)) {
      return String.format(Locale.ROOT, "%.1f times as fast", ratio);
    }
    return beats(offMillis, autoMillis)
        ? String.format(Locale.ROOT, "%.1f times as slow", 1 / ratio)
        : "no clear change";
  }

  private boolean hasMerged() {
    return report.startsWith(ServerNote.MERGED);
  }

  private static String time(List<Double> millis, Optional<String> error) {
    return error.isPresent() ? "fails" : String.format(Locale.ROOT, "%,.1f ms", median(millis));
  }

  /** Whether its usual run is well below the other's usual one, and below the other's best. */
  private static boolean beats(List<Double> one, List<Double> other) {
    double usual = median(one);
    return median(other) > Math.max(LEAST_RATIO * usual, usual + LEAST_MILLIS)
        && usual < StatUtils.min(timed(other));
  }

  private static double median(List<Double> millis) {
    return StatUtils.percentile(timed(millis), 50);
  }

  /** The first run warms the caches, and counts only if it is the only one. */
  private static double[] timed(List<Double> millis) {
    return millis.stream()
        .skip(millis.size() > 1 ? 1 : 0)
        .mapToDouble(Double::doubleValue)
        .toArray();
  }
}

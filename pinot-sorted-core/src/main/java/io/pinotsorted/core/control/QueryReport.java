package io.pinotsorted.core.control;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.collections4.ListUtils;

/** What merged in one query, what did not, and why. The planner fills it from another thread. */
public final class QueryReport {
  /** Its key in a response's {@code traceInfo}. */
  public static final String KEY = "sortedExecution";

  private static final String MERGED = "merged ";
  private static final String DECLINED = "left to Pinot: ";

  private final Set<String> lines = Collections.synchronizedSet(new LinkedHashSet<>());
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private volatile boolean planned;
  private volatile boolean rewriteFailed;

  /** The line for one operator. */
  public static String line(boolean merged, String operator, String reason) {
    return (merged ? MERGED : DECLINED) + operator + (reason.isEmpty() ? "" : " (" + reason + ")");
  }

  public void merged(String operator) {
    add(line(true, operator, ""));
  }

  public void declined(String operator, String reason) {
    add(line(false, operator, reason));
  }

  /** The multi-stage rewrite has seen the plan. */
  public void onPlanned() {
    planned = true;
  }

  boolean wasPlanned() {
    return planned;
  }

  public void onRewriteFailed() {
    rewriteFailed = true;
  }

  void add(String line) {
    lines.add(line);
  }

  void warn(String warning) {
    warnings.add(warning);
  }

  boolean anyMerged() {
    return lines().stream().anyMatch(line -> line.startsWith(MERGED));
  }

  boolean anyDeclined() {
    return lines().stream().anyMatch(line -> line.startsWith(DECLINED));
  }

  /** Whether a failure may be the plugin's doing. */
  boolean pluginTookPart() {
    return rewriteFailed || anyMerged();
  }

  /** Forgets the operators of an attempt that failed. */
  void startAgain(String why) {
    lines.removeIf(line -> line.startsWith(MERGED) || line.startsWith(DECLINED));
    add(why);
  }

  public List<String> lines() {
    return ListUtils.union(new ArrayList<>(lines), warnings);
  }

  /** A plan shows by itself what merged. */
  List<String> linesForExplain() {
    return lines().stream().filter(line -> !line.startsWith(MERGED)).toList();
  }
}

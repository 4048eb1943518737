package io.pinotsorted.planner.control;

import static io.pinotsorted.core.protocol.ServerNote.DECLINED;
import static io.pinotsorted.core.protocol.ServerNote.MERGED;
import static io.pinotsorted.core.protocol.ServerNote.line;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;

/** What merged in one query, what did not, and why. The planner fills it from another thread. */
public final class QueryReport {
  /** Its key in a response's {@code traceInfo}. */
  public static final String KEY = "sortedExecution";

  /** The name that operators know the broker's log by. */
  static final String LOGGER = "io.pinotsorted.core.control";

  private final Set<String> lines = Collections.synchronizedSet(new LinkedHashSet<>());
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private volatile long deadlineMs;
  private volatile boolean onExactPath;

  public void declined(String operator, String reason) {
    add(line(false, operator, reason));
  }

  /** When the query's time is up. It is known once an engine has planned the query. */
  public void setDeadline(long epochMs) {
    deadlineMs = epochMs;
  }

  long deadlineMs() {
    return deadlineMs;
  }

  /** Forgets the operators of a run whose answer was cut short. */
  public void onExactPath(String cause) {
    onExactPath = true;
    startAgain("run again on the exact path, as " + cause);
  }

  boolean tookExactPath() {
    return onExactPath;
  }

  public void add(String line) {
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

  boolean mentions(String operator) {
    return lines().stream()
        .anyMatch(line -> StringUtils.startsWithAny(line, MERGED + operator, DECLINED + operator));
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

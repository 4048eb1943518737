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

/** What merged in one query, what did not, and why. The planner fills it from another thread. */
public final class QueryReport {
  /** Its key in a response's {@code traceInfo}. */
  public static final String KEY = "sortedExecution";

  /** The name that operators know the broker's log by. */
  static final String LOGGER = "io.pinotsorted.core.control";

  /** Of each kind. A report is one line of a log, and explain shows the whole plan. */
  private static final int MOST_DECISIONS = 4;

  private final Set<String> lines = Collections.synchronizedSet(new LinkedHashSet<>());
  private final List<OperatorStatistics> operators =
      Collections.synchronizedList(new ArrayList<>());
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

  public void count(OperatorStatistics operator) {
    operators.add(operator);
  }

  public List<OperatorStatistics> operators() {
    return List.copyOf(operators);
  }

  void warn(String warning) {
    warnings.add(warning);
  }

  boolean anyMerged() {
    return !startingWith(MERGED).isEmpty();
  }

  boolean anyDeclined() {
    return !startingWith(DECLINED).isEmpty();
  }

  boolean mentions(String operator) {
    return !startingWith(MERGED + operator).isEmpty()
        || !startingWith(DECLINED + operator).isEmpty();
  }

  /** Forgets the operators of an attempt that failed. */
  void startAgain(String why) {
    lines.removeIf(QueryReport::isDecision);
    operators.clear();
    add(why);
  }

  /** What merged comes first, then what did not, and then the mode and all else. */
  public List<String> lines() {
    List<String> all = firstOf(MERGED);
    all.addAll(firstOf(DECLINED));
    new ArrayList<>(lines).stream().filter(line -> !isDecision(line)).forEach(all::add);
    all.addAll(warnings);
    return all;
  }

  /** A plan shows by itself what merged. */
  List<String> linesForExplain() {
    return ListUtils.union(
        new ArrayList<>(lines).stream().filter(line -> !line.startsWith(MERGED)).toList(),
        warnings);
  }

  private List<String> firstOf(String kind) {
    List<String> all = startingWith(kind);
    if (all.size() > MOST_DECISIONS + 1) {
      String rest = kind + (all.size() - MOST_DECISIONS) + " more operators";
      all.subList(MOST_DECISIONS, all.size()).clear();
      all.add(rest);
    }
    return all;
  }

  private List<String> startingWith(String words) {
    List<String> found = new ArrayList<>(lines);
    found.removeIf(line -> !line.startsWith(words));
    return found;
  }

  private static boolean isDecision(String line) {
    return line.startsWith(MERGED) || line.startsWith(DECLINED);
  }
}

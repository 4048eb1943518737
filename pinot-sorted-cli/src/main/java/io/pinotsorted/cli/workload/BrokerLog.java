package io.pinotsorted.cli.workload;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds the queries in a broker's log, a line at a time. Pinot logs a query when it arrives and
 * when it ends. Only the second entry names the engine, and only the first is never cut short.
 */
final class BrokerLog {
  private static final Pattern ARRIVED = Pattern.compile("SQL query for request (-?\\d+): ");
  private static final Pattern ENDED =
      Pattern.compile("requestId=(-?\\d+),table=(?:.*?,queryEngine=(\\w+))?.*?,query=");

  /**
   * A query's own line ends are logged as they are, so an entry runs on until one that has a time.
   */
  private static final Pattern NEXT_ENTRY =
      Pattern.compile(
          "\\[?(\\d{4}[-/]\\d\\d[-/]\\d\\d[ T])?\\d\\d:\\d\\d:\\d\\d|(?:WARN(?:ING)?|INFO|ERROR)\\b");

  private static final int MOST_RUNNING = 10_000;

  /** {@code multiStage} is null if the log does not say. */
  record Entry(int line, StringBuilder sql, @Nullable Boolean multiStage) {}

  private final Consumer<Entry> queries;
  private final Map<String, Entry> running = new LinkedHashMap<>();
  private @Nullable Entry open;
  private @Nullable Entry ended;
  private boolean recognised;

  BrokerLog(Consumer<Entry> queries) {
    this.queries = queries;
  }

  /** Whether some line so far was one of a broker's about a query. */
  boolean isRecognised() {
    return recognised;
  }

  void add(int number, String line) {
    Matcher arrival = ARRIVED.matcher(line);
    Matcher end = ENDED.matcher(line);
    if (isComment(line)) {
      continueWith(line);
    } else if (arrival.find()) {
      closeEntry();
      open = new Entry(number, new StringBuilder(line.substring(arrival.end())), null);
      if (running.size() == MOST_RUNNING) {
        queries.accept(running.remove(running.keySet().iterator().next()));
      }
      running.put(arrival.group(1), open);
      recognised = true;
    } else if (end.find()) {
      closeEntry();
      Boolean multiStage = end.group(2) == null ? null : end.group(2).equals("multiStage");
      Entry whole = running.remove(end.group(1));
      open =
          whole == null
              ? new Entry(number, new StringBuilder(line.substring(end.end())), multiStage)
              : null;
      ended = whole == null ? open : new Entry(whole.line(), whole.sql(), multiStage);
      recognised = true;
    } else if (NEXT_ENTRY.matcher(line).lookingAt()) {
      closeEntry();
    } else {
      continueWith(line);
    }
  }

  void finish() {
    closeEntry();
    running.values().forEach(queries);
  }

  /** People paste a line of the log above the query that it is about. */
  private static boolean isComment(String line) {
    return StringUtils.startsWithAny(line.stripLeading(), "--", "/*");
  }

  private void continueWith(String line) {
    if (open != null) {
      open.sql().append('\n').append(line);
    }
  }

  private void closeEntry() {
    if (ended != null) {
      queries.accept(ended);
    }
    ended = null;
    open = null;
  }
}

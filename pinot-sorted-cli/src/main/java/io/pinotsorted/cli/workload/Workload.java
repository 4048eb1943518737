package io.pinotsorted.cli.workload;

import static io.pinotsorted.client.error.ClientError.SORTED_BAD_SQL;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/** The distinct queries of a file of SQL, or of a broker's log. */
public final class Workload {
  private static final int MOST_SCRIPT_CHARS = 16 << 20;
  private static final int MOST_QUERIES = 10_000;
  private static final int MOST_NOTES = 20;

  private final Consumer<String> notes;
  private final Map<String, SavedQuery> queries = new LinkedHashMap<>();
  private final Map<String, Integer> counts = new HashMap<>();
  private final Map<String, Integer> shapeCounts = new HashMap<>();
  private int skipped;

  private Workload(Consumer<String> notes) {
    this.notes = notes;
  }

  /** {@code notes} is told of each statement that is left out, and why. */
  public static Workload read(BufferedReader text, Consumer<String> notes) throws IOException {
    Workload workload = new Workload(notes);
    BrokerLog log =
        new BrokerLog(
            entry -> workload.addAll(entry.sql().toString(), entry.line(), entry.multiStage()));
    StringBuilder script = new StringBuilder();
    int number = 0;
    for (String line = text.readLine(); line != null; line = text.readLine()) {
      // Files that were joined together keep their byte order marks.
      String plain = StringUtils.stripStart(line, "\uFEFF");
      log.add(++number, plain);
      if (!log.isRecognised() && script.length() <= MOST_SCRIPT_CHARS) {
        script.append(plain).append('\n');
      }
    }
    if (log.isRecognised()) {
      log.finish();
    } else if (script.length() > MOST_SCRIPT_CHARS) {
      throw SORTED_BAD_SQL.exception(
          "the file has over %d MB, and is not a log in which a broker names its queries"
              .formatted(MOST_SCRIPT_CHARS >> 20));
    } else {
      workload.addAll(script.toString(), 1, null);
    }
    if (workload.queries.isEmpty()) {
      throw SORTED_BAD_SQL.exception(
          "the file has no SELECT that can be run. Give SQL, or a broker's log at level INFO");
    }
    return workload;
  }

  /**
   * In the sequence to run them in, since time may run out: one of each shape before a second of
   * any, and the commonest first.
   */
  public List<SavedQuery> queries() {
    Map<String, Integer> seen = new HashMap<>();
    Map<String, Integer> ranks = new HashMap<>();
    List<SavedQuery> all = new ArrayList<>(queries.values());
    all.sort(Comparator.comparing(this::timesOf).reversed().thenComparing(SavedQuery::line));
    all.forEach(query -> ranks.put(query.identity(), seen.merge(query.shape(), 1, Integer::sum)));
    all.sort(
        Comparator.comparing((SavedQuery query) -> ranks.getOrDefault(query.identity(), 0))
            .thenComparing(query -> -shapeCounts.getOrDefault(query.shape(), 0)));
    return all;
  }

  /** How often the file has it. */
  public int timesOf(SavedQuery query) {
    return counts.getOrDefault(query.identity(), 0);
  }

  /** How many statements were left out. */
  public int skipped() {
    return skipped;
  }

  private void addAll(String text, int line, @Nullable Boolean multiStage) {
    for (SqlScript.Part part : SqlScript.split(text, line)) {
      try {
        add(SavedQuery.of(part, multiStage));
      } catch (QueryException whole) {
        try {
          SqlScript.paragraphs(part).stream()
              .map(it -> SavedQuery.of(it, multiStage))
              .toList()
              .forEach(this::add);
        } catch (QueryException ofParagraph) {
          skip(part.line(), String.valueOf(whole.getMessage()));
        }
      }
    }
  }

  private void add(SavedQuery query) {
    if (queries.size() < MOST_QUERIES) {
      queries.putIfAbsent(query.identity(), query);
    }
    SavedQuery first = queries.get(query.identity());
    if (first == null) {
      skip(query.line(), "there are over %d distinct queries".formatted(MOST_QUERIES));
    } else {
      counts.merge(first.identity(), 1, Integer::sum);
      shapeCounts.merge(first.shape(), 1, Integer::sum);
    }
  }

  private void skip(int line, String why) {
    if (++skipped <= MOST_NOTES) {
      notes.accept("The statement at line %d is left out: %s".formatted(line, why));
    }
  }
}

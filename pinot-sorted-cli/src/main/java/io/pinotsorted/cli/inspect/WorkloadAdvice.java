package io.pinotsorted.cli.inspect;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pinotsorted.cli.workload.Comparison;
import io.pinotsorted.cli.workload.Comparison.Effect;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.spi.utils.JsonUtils;

/** Says, from a user's own queries, which tables to switch on and which to sort. */
public final class WorkloadAdvice {
  /** A faster query, or a key with fewer values in a segment, gains too little to repay a sort. */
  private static final double SLOW_MILLIS = 50;

  private static final int MANY_VALUES = 1000;
  private static final int MOST_LINES_NAMED = 5;

  private final ClusterTables cluster;
  private final Consumer<String> out;
  private final Map<String, List<Comparison>> byTable = new TreeMap<>();

  public WorkloadAdvice(ClusterTables cluster, Consumer<String> out) {
    this.cluster = cluster;
    this.out = out;
  }

  /** Prints each comparison and then the advice. Returns those of {@code tables} to switch on. */
  public List<String> write(List<Comparison> comparisons, List<String> tables) {
    List<Comparison> inFileOrder =
        comparisons.stream().sorted(Comparator.comparing(it -> it.query().line())).toList();
    for (Comparison comparison : inFileOrder) {
      cluster
          .of(comparison.query())
          .forEach(
              table -> byTable.computeIfAbsent(table, name -> new ArrayList<>()).add(comparison));
      if (comparison.hasRun()) {
        comparison.lines().forEach(out);
        out.accept("");
      }
    }
    List<Comparison> notRun = inFileOrder.stream().filter(it -> !it.hasRun()).toList();
    if (!notRun.isEmpty()) {
      out.accept(
          "The time ran out before "
              + linesOf(notRun)
              + " had run in both modes. Give more with --max-seconds.");
    }
    List<String> chosen = new ArrayList<>();
    byTable.forEach(
        (table, queries) -> {
          if (tables.contains(table) && advise(table, queries)) {
            chosen.add(table);
          }
        });
    return chosen;
  }

  /**
   * A table's switch also turns on its joins to tables that have none, so each of its queries
   * counts.
   */
  private boolean advise(String table, List<Comparison> queries) {
    List<String> facts = new ArrayList<>();
    addFact(facts, "faster", with(Effect.FASTER, queries));
    addFact(facts, "answered in full only under AUTO", with(Effect.MENDED, queries));
    addFact(facts, "slower", with(Effect.SLOWER, queries));
    addFact(facts, "failing or answered otherwise under AUTO", with(Effect.NEEDS_A_LOOK, queries));
    addFact(facts, "not compared", with(Effect.UNKNOWN, queries));
    boolean gains =
        with(Effect.NEEDS_A_LOOK, queries).isEmpty()
            && (!with(Effect.MENDED, queries).isEmpty()
                || queries.stream().mapToDouble(Comparison::millisSaved).sum() > 0);
    out.accept(
        table + ": " + (facts.isEmpty() ? "no query changes" : String.join("; ", facts)) + ".");
    try {
      cluster
          .describe(table)
          .forEach(
              half ->
                  keyToSortOn(half, queries).ifPresent(key -> adviseSorting(half, key, queries)));
    } catch (QueryException e) {
      out.accept("  Its segments cannot be looked at: " + e.getMessage());
    }
    return gains;
  }

  /**
   * Sorting on one column ends the order of any other, and its index with it. So there is no advice
   * if some query uses a column that is sorted now, or if two keys compete.
   */
  private Optional<StoredColumn> keyToSortOn(StoredTable table, List<Comparison> queries) {
    Set<String> used =
        queries.stream()
            .flatMap(it -> it.query().columnsUsed().stream())
            .collect(Collectors.toSet());
    if (!table.declared().isEmpty()
        || table.columns().stream()
            .anyMatch(it -> it.isSortedAnywhere() && used.contains(lowerCase(it)))) {
      return Optional.empty();
    }
    List<StoredColumn> keys =
        table.columns().stream()
            .filter(it -> it.mostValues() >= MANY_VALUES && !helpedBy(it, queries).isEmpty())
            .toList();
    return keys.size() == 1 ? Optional.of(keys.get(0)) : Optional.empty();
  }

  /** A join to a small table is a lookup, which needs no order. */
  private List<Comparison> helpedBy(StoredColumn key, List<Comparison> queries) {
    return queries.stream()
        .filter(it -> it.millisUnderAuto() >= SLOW_MILLIS && it.effect() != Effect.UNKNOWN)
        .filter(it -> it.query().leadingKeys().contains(lowerCase(key)))
        .filter(
            it ->
                cluster.of(it.query()).stream()
                    .allMatch(
                        table -> cluster.describe(table).stream().anyMatch(StoredTable::isLarge)))
        .toList();
  }

  private void adviseSorting(StoredTable table, StoredColumn key, List<Comparison> queries) {
    out.accept(
        "  Sorting %s on %s should help %s under AUTO, and no query here uses its present order."
            .formatted(table.name(), key.name, linesOf(helpedBy(key, queries))));
    ObjectNode config = JsonUtils.newObjectNode();
    config.putObject("tableIndexConfig").putArray("sortedColumn").add(key.name);
    out.accept(
        table.isRealtime()
            ? "  To sort its new segments, merge this into its config: " + config
            : "  Pinot does not sort offline data, so sort the files that its segments are built from.");
  }

  private static String lowerCase(StoredColumn column) {
    return column.name.toLowerCase(Locale.ROOT);
  }

  private static List<Comparison> with(Effect effect, List<Comparison> queries) {
    return queries.stream().filter(it -> it.effect() == effect).toList();
  }

  private static void addFact(List<String> facts, String state, List<Comparison> queries) {
    if (!queries.isEmpty()) {
      facts.add(linesOf(queries) + (queries.size() == 1 ? " is " : " are ") + state);
    }
  }

  private static String linesOf(List<Comparison> queries) {
    return (queries.size() == 1 ? "line " : "lines ")
        + queries.stream()
            .limit(MOST_LINES_NAMED)
            .map(it -> Integer.toString(it.query().line()))
            .collect(Collectors.joining(", "))
        + (queries.size() > MOST_LINES_NAMED
            ? " and " + (queries.size() - MOST_LINES_NAMED) + " more"
            : "");
  }
}

package io.pinotsorted.planner.control;

import io.pinotsorted.core.config.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Reads and edits a statement's {@code joinOptions} hints, before Pinot's planner sees them. */
public final class SortedHints {
  public static final String EARLY_FIRE = "early_fire";

  private static final String HINT = "joinOptions";
  private static final String STRATEGY = "join_strategy";
  private static final String SORTED = "sorted";
  private static final List<String> KEYS = List.of(STRATEGY, "merge_order", EARLY_FIRE);

  /** What other engines call the strategy. */
  private static final Pattern SYNONYM = Pattern.compile("(?i).*(sort|merge|smj).*");

  private SortedHints() {}

  /** Spells each sorted hint as Pinot's planner needs it. Returns whether there is one. */
  static boolean normalise(SqlNode statement) {
    return edit(statement, options -> {});
  }

  /** For a statement whose hints have been normalised. */
  static boolean asksForChangelog(SqlNode statement) {
    return SqlTree.findAll(statement, SqlHint.class).stream()
        .map(SqlHint::getOptionKVPairs)
        .anyMatch(
            options -> SORTED.equals(options.get(STRATEGY)) && options.containsKey(EARLY_FIRE));
  }

  /** Leaves what Pinot itself understands of each sorted hint. */
  static void remove(SqlNode statement) {
    edit(statement, options -> options.keySet().removeAll(KEYS));
  }

  /** A sentence for each name, key or value that was probably meant for the plugin. */
  public static List<String> nearMisses(SqlNode statement) {
    List<String> notes = new ArrayList<>();
    for (SqlHint hint : SqlTree.findAll(statement, SqlHint.class)) {
      boolean named = hint.getName().equalsIgnoreCase(HINT);
      Map<String, String> options = hint.getOptionKVPairs();
      boolean meansSorted = options.values().stream().anyMatch(SortedHints::meansSorted);
      if (!named && meansSorted && Spelling.nearMiss(hint.getName(), List.of(HINT)).isPresent()) {
        notes.add(Spelling.ignored("the hint " + hint.getName(), HINT));
      } else if (named && meansSorted) {
        options.forEach(
            (key, value) -> {
              Spelling.nearMiss(key, KEYS)
                  .ifPresent(meant -> notes.add(Spelling.ignored("the hint key " + key, meant)));
              if (key.equalsIgnoreCase(STRATEGY) && meansSorted(value) && !isSorted(value)) {
                notes.add(Spelling.ignored("%s='%s'".formatted(key, value), "'" + SORTED + "'"));
              }
            });
      }
    }
    return notes;
  }

  private static boolean isSorted(String strategy) {
    return strategy.strip().equalsIgnoreCase(SORTED);
  }

  private static boolean meansSorted(String value) {
    return SYNONYM.matcher(value).matches()
        || Spelling.nearMiss(value, List.of(SORTED)).isPresent();
  }

  private static boolean edit(SqlNode statement, Consumer<Map<String, String>> change) {
    boolean found = false;
    for (SqlSelect select : SqlTree.findAll(statement, SqlSelect.class)) {
      if (!select.hasHints()) {
        continue;
      }
      SqlNodeList edited = new SqlNodeList(SqlParserPos.ZERO);
      for (SqlNode node : Objects.requireNonNull(select.getHints())) {
        Map<String, String> options = new TreeMap<>();
        if (node instanceof SqlHint hint && hint.getName().equalsIgnoreCase(HINT)) {
          hint.getOptionKVPairs()
              .forEach((key, value) -> options.put(key.toLowerCase(Locale.ROOT), value));
        }
        if (!isSorted(options.getOrDefault(STRATEGY, ""))) {
          edited.add(node);
          continue;
        }
        found = true;
        options.put(STRATEGY, SORTED);
        change.accept(options);
        if (!options.isEmpty()) {
          edited.add(hint(options));
        }
      }
      select.setHints(edited);
    }
    return found;
  }

  private static SqlHint hint(Map<String, String> options) {
    SqlParserPos nowhere = SqlParserPos.ZERO;
    SqlNodeList pairs = new SqlNodeList(nowhere);
    options.forEach(
        (key, value) -> {
          pairs.add(new SqlIdentifier(key, nowhere));
          pairs.add(SqlLiteral.createCharString(value, nowhere));
        });
    return new SqlHint(
        nowhere, new SqlIdentifier(HINT, nowhere), pairs, SqlHint.HintOptionFormat.KV_LIST);
  }
}

package io.pinotsorted.cli.inspect;

import io.pinotsorted.planner.control.LiveMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/** What a table's metadata alone can say. That is never enough to advise a {@code sortedColumn}. */
final class TableAdvice {
  private TableAdvice() {}

  /** {@code mode} is the one in force for the table. */
  static List<String> sentences(StoredTable table, Optional<LiveMode> mode) {
    if (!table.isLarge()) {
      return List.of(
          String.format(
              Locale.ROOT,
              "With about %,d rows it is too small to gain. A join to it follows the other table's switch.",
              table.rows()));
    }
    List<String> sorted = table.sorted().stream().map(it -> it.name).toList();
    List<String> sentences = new ArrayList<>();
    if (!sorted.isEmpty()) {
      sentences.add(
          "May gain: ORDER BY, joins, groups, windows and set operations on "
              + String.join(" or ", sorted)
              + ".");
    }
    String time = table.timeColumn();
    if (!sorted.contains(time)
        && table.columns().stream().anyMatch(it -> it.name.equals(time) && it.cutsSegments())) {
      sentences.add(
          "May gain: the first or last rows and time buckets of "
              + time
              + ", by which the segments are cut.");
    }
    if (sentences.isEmpty()) {
      sentences.add(
          "May gain only in joins and large groups, as no column is sorted in most segments.");
    }
    if (!table.declared().isEmpty() && !sorted.contains(table.declared())) {
      sentences.add(
          "The config declares "
              + table.declared()
              + " as sorted, but most segments are not. That costs time, never an answer.");
    }
    sentences.add(
        switch (mode.orElse(LiveMode.OFF)) {
          case DISABLED -> "Nothing merges while the switch is DISABLED.";
          case AUTO -> "The switch is on, and the config needs nothing more.";
          case OFF ->
              "Measure that with --queries, or switch it on with --apply --table "
                  + TableNameBuilder.extractRawTableName(table.name())
                  + ".";
        });
    return sentences;
  }
}

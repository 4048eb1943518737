package io.pinotsorted.cli.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pinotsorted.planner.control.LiveMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.pinot.spi.utils.JsonUtils;

/** Sets what a table's config declares beside what its segments hold. */
final class TableAdvice {
  private final Collection<StoredColumn> columns;
  private final String declared;
  private final String time;
  private final Optional<LiveMode> mode;
  private final Optional<StoredColumn> sorted;

  /** {@code mode} is the one in force for the table. */
  TableAdvice(JsonNode config, Collection<StoredColumn> columns, Optional<LiveMode> mode) {
    this.columns = columns;
    this.declared = config.at("/tableIndexConfig/sortedColumn/0").asText("");
    this.time = config.at("/segmentsConfig/timeColumnName").asText("");
    this.mode = mode;
    // A config names one sorted column, so the one that it implies already comes first.
    this.sorted =
        columns.stream()
            .filter(StoredColumn::isSorted)
            .min(
                Comparator.comparing((StoredColumn it) -> !it.name.equals(believed()))
                    .thenComparing(StoredColumn::deepestOverlap));
  }

  boolean isWorthListing(StoredColumn column) {
    return column.isSortedAnywhere() || !declarationOf(column).isEmpty();
  }

  String declarationOf(StoredColumn column) {
    return column.name.equals(declared)
        ? "sortedColumn"
        : column.name.equals(time) ? "time column" : "";
  }

  List<String> sentences() {
    List<String> sentences = new ArrayList<>();
    sorted.ifPresent(
        it ->
            sentences.add(
                "Would gain: ORDER BY, joins, groups, windows and set operations on "
                    + it.name
                    + "."));
    cutByTime()
        .ifPresent(
            it ->
                sentences.add(
                    "Would gain: the first or last time buckets of "
                        + it.name
                        + ", by which the segments are cut."));
    if (sentences.isEmpty()) {
      sentences.add("Would gain little: no column is sorted in most segments.");
    }
    if (!declared.isEmpty()
        && columns.stream().noneMatch(it -> it.name.equals(declared) && it.isSorted())) {
      sentences.add(
          "The config declares "
              + declared
              + " as sorted, but most segments are not. That costs time, never an answer.");
    }
    boolean gains = sorted.isPresent() || cutByTime().isPresent();
    ObjectNode addition = JsonUtils.newObjectNode();
    sorted
        .filter(it -> !it.name.equals(believed()))
        .ifPresent(
            it -> addition.putObject("tableIndexConfig").putArray("sortedColumn").add(it.name));
    if (mode.equals(Optional.of(LiveMode.DISABLED))) {
      sentences.add("Nothing merges while the switch is DISABLED.");
    } else if (gains && !mode.equals(Optional.of(LiveMode.AUTO))) {
      addition
          .putObject("metadata")
          .putObject("customConfigs")
          .put(LiveMode.TABLE_KEY, LiveMode.AUTO.name());
    }
    if (!addition.isEmpty()) {
      sentences.addAll(List.of("Add to the table's config:", "  " + addition));
    } else if (gains) {
      sentences.add("The config needs nothing more.");
    }
    return sentences;
  }

  private String believed() {
    return declared.isEmpty() ? time : declared;
  }

  private Optional<StoredColumn> cutByTime() {
    return columns.stream()
        .filter(it -> it.name.equals(time) && it.cutsSegments() && !sorted.equals(Optional.of(it)))
        .findAny();
  }
}

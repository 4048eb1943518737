package io.pinotsorted.cli.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.orderby.config.SelectionSettings;
import io.pinotsorted.orderby.plan.KeyStatistics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pinot.spi.env.PinotConfiguration;

/** How one column lies in a table's sealed segments, from the metadata that its servers give. */
final class StoredColumn {
  /** The default of the share at which {@code AUTO} merges. */
  private static final double SORTED_SHARE =
      SelectionSettings.ofServer(new PinotConfiguration()).minSortedRatio();

  final String name;
  private final int numSegments;
  private final List<JsonNode> least = new ArrayList<>();
  private final List<JsonNode> greatest = new ArrayList<>();
  private int numSorted;
  private boolean varies;
  private boolean text;
  private int mostValues;

  private StoredColumn(String name, int numSegments) {
    this.name = name;
    this.numSegments = numSegments;
  }

  /** The single-value columns, by name. */
  static Collection<StoredColumn> in(List<JsonNode> segments) {
    Map<String, StoredColumn> columns = new TreeMap<>();
    for (JsonNode segment : segments) {
      for (JsonNode column : segment.path("columns")) {
        String name = column.path("columnName").asText();
        if (column.path("singleValue").asBoolean(true) && !name.startsWith("$")) {
          columns.computeIfAbsent(name, key -> new StoredColumn(key, segments.size())).add(column);
        }
      }
    }
    return columns.values();
  }

  private void add(JsonNode column) {
    JsonNode min = column.path("minValue");
    JsonNode max = column.path("maxValue");
    if (column.path("sorted").asBoolean()) {
      numSorted++;
      varies |= column.path("cardinality").asInt() != 1;
    }
    mostValues = Math.max(mostValues, column.path("cardinality").asInt());
    text = column.path("dataType").asText().equals("STRING");
    if (text ? min.isTextual() && max.isTextual() : min.isNumber() && max.isNumber()) {
      least.add(min);
      greatest.add(max);
    }
  }

  /**
   * A column with one value in each segment is sorted too, but is seldom the one that was meant.
   */
  boolean isSortedAnywhere() {
    return varies;
  }

  boolean isSorted() {
    return varies && numSorted >= SORTED_SHARE * numSegments;
  }

  boolean isText() {
    return text;
  }

  /** In one segment. */
  int mostValues() {
    return mostValues;
  }

  /** Whether the latest values are in a few of the segments. */
  boolean cutsSegments() {
    return 2 * deepestOverlap() <= numSegments;
  }

  String sortedSegments() {
    return numSorted + " of " + numSegments;
  }

  /** A segment with no known range overlaps every other. */
  int deepestOverlap() {
    Comparator<JsonNode> order =
        Comparator.comparing(JsonNode::decimalValue)
            .thenComparing(value -> value.isTextual() ? value.asText() : "");
    return KeyStatistics.deepestOverlap(least, greatest, order) + numSegments - least.size();
  }
}

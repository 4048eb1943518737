package io.pinotsorted.cli.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.core.config.Costs;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.apache.pinot.spi.utils.CommonConstants;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/**
 * One half of a table: what its config declares, beside what its segments hold.
 *
 * @param sampled how many sealed segments {@code columns} and {@code rows} are worked out from
 */
record StoredTable(
    String name,
    JsonNode config,
    int segments,
    int sampled,
    long rows,
    Collection<StoredColumn> columns) {
  /** Pinot's operators are done with fewer rows before one of the plugin's exchanges is set up. */
  private static final long FEWEST_ROWS = (long) (Costs.EXCHANGE / Costs.PINOT_ROW);

  static StoredTable of(String name, JsonNode config, int segments, List<JsonNode> sample) {
    double rows =
        sample.stream()
            .mapToLong(it -> it.path(CommonConstants.Segment.TOTAL_DOCS).asLong())
            .average()
            .orElse(0);
    return new StoredTable(
        name,
        config,
        segments,
        sample.size(),
        Math.round(rows * segments),
        StoredColumn.in(sample));
  }

  boolean isLarge() {
    return rows >= FEWEST_ROWS;
  }

  boolean isRealtime() {
    return TableNameBuilder.isRealtimeTableResource(name);
  }

  /** Its {@code sortedColumn}, or an empty text. */
  String declared() {
    return config.at("/tableIndexConfig/sortedColumn/0").asText("");
  }

  String timeColumn() {
    return config.at("/segmentsConfig/timeColumnName").asText("");
  }

  /**
   * The columns that most segments are sorted on. A text that follows a key comes after that key.
   */
  List<StoredColumn> sorted() {
    return columns.stream()
        .filter(StoredColumn::isSorted)
        .sorted(
            Comparator.comparing((StoredColumn it) -> !it.name.equals(declared()))
                .thenComparing(it -> !it.name.equals(timeColumn()))
                .thenComparing(StoredColumn::isText))
        .toList();
  }

  String declarationOf(StoredColumn column) {
    return column.name.equals(declared())
        ? "sortedColumn"
        : column.name.equals(timeColumn()) ? "time column" : "";
  }
}

package io.pinotsorted.it.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A broker's response to {@code sql}. */
public record Answer(String sql, JsonNode json) {
  public boolean failed() {
    return !json.path("exceptions").isEmpty();
  }

  /** Each error as {@code code: message}, one a line; empty if the query succeeded. */
  public String errors() {
    List<String> lines = new ArrayList<>();
    for (JsonNode error : json.path("exceptions")) {
      lines.add(error.path("errorCode").asInt() + ": " + error.path("message").asText());
    }
    return String.join("\n", lines);
  }

  /**
   * Throws if the query failed. Whole numbers are {@code Long}, floating ones {@code Double}, and
   * BYTES and TIMESTAMP the text that the broker sent.
   */
  public List<List<@Nullable Object>> rows() {
    if (failed()) {
      throw new IllegalStateException(errors() + "\nfrom: " + sql);
    }
    JsonNode types = json.at("/resultTable/dataSchema/columnDataTypes");
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (JsonNode cells : json.at("/resultTable/rows")) {
      List<@Nullable Object> row = new ArrayList<>();
      for (int i = 0; i < cells.size(); i++) {
        row.add(cells.get(i).isNull() ? null : value(types.path(i).asText(), cells.get(i)));
      }
      rows.add(row);
    }
    return rows;
  }

  /** Whether the mailbox with this id is one of the query's. */
  public boolean owns(String mailbox) {
    return mailbox.startsWith(json.path("requestId").asText() + "|");
  }

  /** What the plugin says that it did. */
  public String report() {
    return json.at("/traceInfo/sortedExecution").asText();
  }

  public boolean ranAgain(Rerun rerun) {
    return report().contains(rerun.words());
  }

  /** Those flags that are set, of all by which Pinot says that it left something out. */
  public List<String> cuts() {
    return Stream.of(
            "partialResult",
            "numGroupsLimitReached",
            "groupsTrimmed",
            "maxRowsInJoinReached",
            "maxRowsInWindowReached")
        .filter(flag -> json.path(flag).asBoolean())
        .toList();
  }

  /** Each column's name and type. */
  public List<String> columns() {
    JsonNode names = json.at("/resultTable/dataSchema/columnNames");
    JsonNode types = json.at("/resultTable/dataSchema/columnDataTypes");
    List<String> columns = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      columns.add(names.path(i).asText() + " " + types.path(i).asText());
    }
    return columns;
  }

  /** The plan that an {@code EXPLAIN} returned. */
  public String plan() {
    return rows().stream().map(row -> String.valueOf(row.get(1))).collect(Collectors.joining("\n"));
  }

  private static Object value(String type, JsonNode cell) {
    return switch (type) {
      case "INT", "LONG" -> cell.asLong();
      case "FLOAT" -> (double) Float.parseFloat(cell.asText());
      case "DOUBLE" -> Double.parseDouble(cell.asText());
      case "BIG_DECIMAL" -> new BigDecimal(cell.asText());
      case "BOOLEAN" -> cell.asBoolean();
      default -> cell.isValueNode() ? cell.asText() : cell.toString();
    };
  }
}

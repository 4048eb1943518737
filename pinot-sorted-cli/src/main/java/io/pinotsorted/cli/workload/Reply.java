package io.pinotsorted.cli.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pinotsorted.planner.control.QueryReport;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.collections4.IterableUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.spi.utils.JsonUtils;

/** A broker's response to one run of a query, and how long it took to come. */
record Reply(JsonNode json, long nanos) {
  private static final List<String> CUTS =
      List.of(
          "numGroupsLimitReached",
          "groupsTrimmed",
          "maxRowsInJoinReached",
          "maxRowsInWindowReached",
          "partialResult");
  private static final int LONGEST_ERROR = 200;

  /** For a request that had no response of Pinot's. */
  static Reply of(QueryException failure, long nanos) {
    ObjectNode json = JsonUtils.newObjectNode();
    json.putArray("exceptions")
        .addObject()
        .put("errorCode", failure.getErrorCode().getId())
        .put("message", failure.getMessage());
    return new Reply(json, nanos);
  }

  Optional<String> error() {
    return Optional.ofNullable(json.path("exceptions").get(0))
        .map(
            it ->
                StringUtils.abbreviate(
                    StringUtils.normalizeSpace(it.path("message").asText()), LONGEST_ERROR));
  }

  boolean failedWith(QueryErrorCode... codes) {
    int code = json.at("/exceptions/0/errorCode").asInt(-1);
    return Stream.of(codes).anyMatch(it -> it.getId() == code);
  }

  boolean timedOut() {
    return failedWith(
        QueryErrorCode.BROKER_TIMEOUT,
        QueryErrorCode.EXECUTION_TIMEOUT,
        QueryErrorCode.SERVER_NOT_RESPONDING,
        QueryErrorCode.QUERY_SCHEDULING_TIMEOUT);
  }

  /** The flag by which Pinot says that it left rows or groups out. */
  Optional<String> cut() {
    return error().isPresent()
        ? Optional.empty()
        : CUTS.stream().filter(flag -> json.path(flag).asBoolean()).findFirst();
  }

  /** Empty from a broker without the plugin. */
  String report() {
    return json.path("traceInfo").path(QueryReport.KEY).asText();
  }

  JsonNode schema() {
    return json.at("/resultTable/dataSchema");
  }

  List<JsonNode> rows() {
    return IterableUtils.toList(json.at("/resultTable/rows"));
  }
}

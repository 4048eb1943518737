package io.pinotsorted.client.catalog;

import static io.pinotsorted.client.error.ClientError.SORTED_ACCESS_DENIED;
import static io.pinotsorted.client.error.ClientError.SORTED_CLUSTER_UNAVAILABLE;
import static io.pinotsorted.client.error.ClientError.SORTED_GROOVY_REFUSED;
import static io.pinotsorted.client.error.ClientError.SORTED_INCOMPLETE_RESULT;
import static io.pinotsorted.client.error.ClientError.SORTED_QUOTA_EXCEEDED;
import static io.pinotsorted.client.error.ClientError.SORTED_SERVER_FAILED;
import static io.pinotsorted.client.error.ClientError.SORTED_TABLE_DISABLED;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.client.error.ClientError;
import java.net.URI;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.utils.JsonUtils;

/** Has a broker apply its own rules to a table, by sending it queries that read no rows. */
record BrokerProbe(RestClient rest, URI broker, TableName table) {
  /** Fails unless the caller may query the table, and all of it is being served. */
  void checkReadable() {
    // Every table has $docId, whereas * fails if some column has no forward index.
    ask("SELECT \"$docId\" FROM " + table.quoted() + " LIMIT 0", SORTED_CLUSTER_UNAVAILABLE);
  }

  /** A broker checks the scripts, and then sees that the filter spares it from asking a server. */
  void checkScripts(List<String> scripts) {
    String calls =
        scripts.stream()
            .map(script -> "groovy('{}', '" + script.replace("'", "''") + "', \"$docId\")")
            .collect(Collectors.joining(", "));
    ask("SELECT " + calls + " FROM " + table.quoted() + " WHERE 1 = 0", SORTED_GROOVY_REFUSED);
  }

  /** {@code refusal} names an HTTP 500, which is how a broker turns down a script. */
  private void ask(String select, ClientError refusal) {
    String sql = "SET ignoreMissingSegments=false; SET useMultistageEngine=false; " + select;
    JsonNode error =
        rest.post(broker, "/query/sql", JsonUtils.newObjectNode().put("sql", sql), refusal)
            .path("exceptions")
            .path(0);
    if (!error.isMissingNode()) {
      int code = error.path("errorCode").asInt();
      throw nameOf(
              Stream.of(QueryErrorCode.values())
                  .filter(known -> known.getId() == code)
                  .findAny()
                  .orElse(QueryErrorCode.UNKNOWN))
          .exception(
              "the broker failed a trial query on %s with code %d: %s"
                  .formatted(table, code, rest.quote(error.path("message").asText())));
    }
  }

  private static ClientError nameOf(QueryErrorCode code) {
    return switch (code) {
      case ACCESS_DENIED -> SORTED_ACCESS_DENIED;
      case TOO_MANY_REQUESTS, WORKLOAD_BUDGET_EXCEEDED -> SORTED_QUOTA_EXCEEDED;
      case TABLE_IS_DISABLED -> SORTED_TABLE_DISABLED;
      case BROKER_SEGMENT_UNAVAILABLE, SERVER_SEGMENT_MISSING, SERVER_TABLE_MISSING ->
          SORTED_INCOMPLETE_RESULT;
      case BROKER_REQUEST_SEND,
          SERVER_NOT_RESPONDING,
          SERVER_SHUTTING_DOWN,
          SERVER_OUT_OF_CAPACITY,
          SERVER_RESOURCE_LIMIT_EXCEEDED,
          QUERY_SCHEDULING_TIMEOUT,
          QUERY_EXECUTION,
          EXECUTION_TIMEOUT ->
          SORTED_SERVER_FAILED;
      // The controller has the table, so the fault is this broker's, and another may do better.
      default -> SORTED_CLUSTER_UNAVAILABLE;
    };
  }
}

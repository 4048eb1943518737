package io.pinotsorted.client.catalog;

import static io.pinotsorted.client.error.ClientError.SORTED_CLUSTER_UNAVAILABLE;
import static io.pinotsorted.client.error.ClientError.SORTED_GROOVY_REFUSED;
import static io.pinotsorted.client.error.ClientError.SORTED_ROW_FILTERS_APPLY;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.client.error.ClientError;
import java.net.URI;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.pinot.spi.utils.JsonUtils;

/** Has a broker apply its own rules to a table, by sending it queries that read no rows. */
record BrokerProbe(RestClient rest, URI broker, TableName table) {
  private static final String FILTERED = "rlsFiltersApplied";

  /**
   * Fails unless the caller may read every row of the table, and all of it is being served.
   *
   * @param routing is asked once the broker has let the caller in
   */
  List<Route> checkReadable(Supplier<List<Route>> routing) {
    boolean asked = trialReachesServers();
    List<Route> routes = routing.get();
    // A broker reports no filter if it asks no server, as when the filter prunes every segment.
    // The second trial is for a table whose first segment has just come.
    if (!asked && !routes.isEmpty() && !trialReachesServers()) {
      throw SORTED_ROW_FILTERS_APPLY.exception(
          ("%s has segments, but the broker asked no server for them, as it does under a row filter"
                  + " that passes no row")
              .formatted(table));
    }
    return routes;
  }

  private boolean trialReachesServers() {
    // Every table has $docId, whereas * fails if some column has no forward index.
    JsonNode reply =
        ask("SELECT \"$docId\" FROM " + table.quoted() + " LIMIT 0", SORTED_CLUSTER_UNAVAILABLE);
    if (!reply.path(FILTERED).isBoolean()) {
      throw SORTED_CLUSTER_UNAVAILABLE.exception(
          "%s does not say whether row filters apply to %s, as a broker of Pinot 1.5.1 does"
              .formatted(broker, table));
    }
    return reply.path("numServersQueried").asInt() > 0;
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
  private JsonNode ask(String select, ClientError refusal) {
    String sql = "SET ignoreMissingSegments=false; SET useMultistageEngine=false; " + select;
    JsonNode reply =
        rest.post(broker, "/query/sql", JsonUtils.newObjectNode().put("sql", sql), refusal);
    if (reply.path(FILTERED).asBoolean()) {
      throw SORTED_ROW_FILTERS_APPLY.exception(
          "the broker filters the rows of %s for this token, and the servers would not"
              .formatted(table));
    }
    JsonNode error = reply.path("exceptions").path(0);
    if (!error.isMissingNode()) {
      int code = error.path("errorCode").asInt();
      // The controller has the table, so any other fault is this broker's, and another may do.
      throw ClientError.reportedAs(ClientError.pinotCodeOf(code))
          .orElse(SORTED_CLUSTER_UNAVAILABLE)
          .exception(
              "the broker failed a trial query on %s with code %d: %s"
                  .formatted(table, code, rest.quote(error.path("message").asText())));
    }
    return reply;
  }
}

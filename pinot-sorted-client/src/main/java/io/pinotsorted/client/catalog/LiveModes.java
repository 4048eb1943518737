package io.pinotsorted.client.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.planner.control.LiveMode;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;

/**
 * The live switch, as a controller shows it. The reader bypasses the brokers, which apply it to
 * other queries.
 */
public final class LiveModes {
  private LiveModes() {}

  public static Optional<LiveMode> ofTable(JsonNode config, Consumer<String> complaints) {
    return read(config.path("metadata").path("customConfigs"), LiveMode.TABLE_KEY, complaints);
  }

  /** Nothing if the caller may read its tables, but not the cluster's config. */
  public static Optional<LiveMode> ofCluster(
      RestClient rest, URI controller, Consumer<String> complaints) {
    try {
      return rest.find(controller, "/cluster/configs")
          .flatMap(config -> read(config, LiveMode.CLUSTER_KEY, complaints));
    } catch (QueryException e) {
      if (e.getErrorCode() != QueryErrorCode.ACCESS_DENIED) {
        throw e;
      }
      return Optional.empty();
    }
  }

  static void checkNotDisabled(RestClient rest, URI controller, TableName table, JsonNode configs) {
    for (Map.Entry<String, JsonNode> half : configs.properties()) {
      String name = table.raw() + "_" + half.getKey();
      refuseIfDisabled(
          ofTable(half.getValue(), complaint -> {}).filter(mode -> table.covers(name)),
          table,
          LiveMode.TABLE_KEY,
          "the config of " + name);
    }
    refuseIfDisabled(
        ofCluster(rest, controller, complaint -> {}),
        table,
        LiveMode.CLUSTER_KEY,
        "the cluster config");
  }

  private static void refuseIfDisabled(
      Optional<LiveMode> mode, TableName table, String key, String place) {
    if (mode.equals(Optional.of(LiveMode.DISABLED))) {
      throw SortedError.SORTED_EXECUTION_DISABLED.exception(
          "%s cannot be read in order, as %s is DISABLED in %s. Ask the cluster's operator, or query a broker"
              .formatted(table, key, place));
    }
  }

  private static Optional<LiveMode> read(JsonNode config, String key, Consumer<String> complaints) {
    Map<String, String> values = new HashMap<>();
    config.properties().forEach(entry -> values.put(entry.getKey(), entry.getValue().asText()));
    return LiveMode.read(values, key, complaints);
  }
}

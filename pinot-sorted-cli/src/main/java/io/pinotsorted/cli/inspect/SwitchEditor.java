package io.pinotsorted.cli.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pinotsorted.client.catalog.LiveModes;
import io.pinotsorted.planner.control.LiveMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.pinot.spi.exception.QueryException;

/** Sets the switch in tables' configs, and changes nothing else in them. */
public record SwitchEditor(ClusterTables cluster, Consumer<String> out) {
  /** Whether {@code AUTO} is in force for all of a table already. */
  public boolean isOn(String table) {
    Optional<LiveMode> ofCluster = cluster.clusterMode(complaint -> {});
    return cluster.configs(table).stream()
        .allMatch(
            config ->
                LiveModes.ofTable(config, complaint -> {})
                    .or(() -> ofCluster)
                    .equals(Optional.of(LiveMode.AUTO)));
  }

  /**
   * Returns false if some half of the table was left off. Each config is read just before it is
   * written.
   */
  public boolean switchOn(String table) {
    try {
      List<JsonNode> halves = cluster.configs(table);
      if (halves.stream()
          .anyMatch(
              it ->
                  LiveModes.ofTable(it, complaint -> {}).equals(Optional.of(LiveMode.DISABLED)))) {
        out.accept(
            "%s: not changed, as someone has set its %s to DISABLED."
                .formatted(table, LiveMode.TABLE_KEY));
        return false;
      }
      halves.forEach(config -> switchOn(table, config));
      return true;
    } catch (QueryException e) {
      out.accept("%s: not changed: %s".formatted(table, e.getMessage()));
      return false;
    }
  }

  private void switchOn(String table, JsonNode config) {
    String half = config.path("tableName").asText(table);
    if (LiveModes.ofTable(config, complaint -> {}).equals(Optional.of(LiveMode.AUTO))) {
      out.accept("%s: %s is AUTO already.".formatted(half, LiveMode.TABLE_KEY));
      return;
    }
    ObjectNode custom = config.withObjectProperty("metadata").withObjectProperty("customConfigs");
    // The key matches in any letter case, and the most cautious of two would win.
    List<String> spellings =
        custom.properties().stream()
            .map(Map.Entry::getKey)
            .filter(key -> key.strip().equalsIgnoreCase(LiveMode.TABLE_KEY))
            .toList();
    String before = spellings.isEmpty() ? "not set" : custom.path(spellings.get(0)).toString();
    custom.remove(spellings).put(LiveMode.TABLE_KEY, LiveMode.AUTO.name());
    cluster.update(table, config);
    out.accept(
        "%s: metadata.customConfigs.%s was %s, and is now \"AUTO\"."
            .formatted(half, LiveMode.TABLE_KEY, before));
  }
}

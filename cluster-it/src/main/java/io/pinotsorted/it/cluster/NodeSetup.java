package io.pinotsorted.it.cluster;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Whether a node has the plugin's jar and config lines, and what other keys it sets.
 *
 * @param otherJar a build of the plugin to load in place of this checkout's
 */
public record NodeSetup(boolean hasPlugin, Map<String, String> overrides, @Nullable Path otherJar) {
  public static final NodeSetup PLUGIN = new NodeSetup(true, Map.of());
  public static final NodeSetup STOCK = new NodeSetup(false, Map.of());

  private static final String UNSET = "(unset)";

  public NodeSetup(boolean hasPlugin, Map<String, String> overrides) {
    this(hasPlugin, overrides, null);
  }

  /** The lines that docs/install.md has a user add to a server. */
  public static final Map<String, String> SERVER_LINES =
      Map.of(
          "pinot.server.query.executor.plan.maker.class",
          "io.pinotsorted.orderby.SortedSelectionPlanMaker",
          "pinot.server.query.executor.pruner.class",
          "ColumnValueSegmentPruner,BloomFilterSegmentPruner");

  /** The line that docs/install.md has a user add to a broker. */
  public static final Map<String, String> BROKER_LINES =
      Map.of("pinot.broker.startable.class", "io.pinotsorted.multistage.SortedBrokerStarter");

  public NodeSetup with(String key, String value) {
    Map<String, String> all = new HashMap<>(overrides);
    all.put(key, value);
    return new NodeSetup(hasPlugin, all, otherJar);
  }

  /** Leaves a key at Pinot's default, even one of the plugin's lines. */
  public NodeSetup without(String key) {
    return with(key, UNSET);
  }

  public NodeSetup withJar(Path jar) {
    return new NodeSetup(true, overrides, jar);
  }

  /** {@code base}, then the plugin's lines if the node has it, then the overrides. */
  public Map<String, String> applyTo(Map<String, String> base, Map<String, String> pluginLines) {
    Map<String, String> all = new HashMap<>(base);
    if (hasPlugin) {
      all.putAll(pluginLines);
    }
    all.putAll(overrides);
    all.values().removeIf(UNSET::equals);
    return all;
  }
}

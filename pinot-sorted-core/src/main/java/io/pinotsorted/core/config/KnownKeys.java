package io.pinotsorted.core.config;

import io.pinotsorted.core.error.SortedError;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.spi.env.PinotConfiguration;

/**
 * Stops a process that is given a key which looks like the plugin's but is not, since it would
 * otherwise run on a default in silence. The keys are listed here, whichever module reads them, so
 * that both jars accept the same ones.
 */
public final class KnownKeys {
  private static final String BROKER = "pinot.broker.";
  private static final String CLUSTER = "pinot.";

  private static final List<Key> KEYS =
      Stream.concat(
              Stream.of(
                  new Key(BROKER, "sorted.execution"),
                  new Key(BROKER, "sorted.max.waiting.streams"),
                  new Key(BROKER, "streaming.sorted.mailbox.receive"),
                  new Key(CLUSTER, "sorted.execution")),
              Stream.of(
                      "sorted.execution",
                      "sorted.selection.merge.mode",
                      "sorted.selection.merge.auto.min.sorted.ratio",
                      "sorted.selection.merge.block.size",
                      "sorted.selection.merge.max.block.size",
                      "sorted.selection.merge.max.waiting.streams",
                      "sorted.selection.merge.single.stage",
                      "sorted.join.max.block.size",
                      "sorted.memory.bytes",
                      "sorted.max.memory.bytes",
                      "sorted.server.memory.bytes",
                      "sorted.spill.enabled",
                      "sorted.spill.dir",
                      "sorted.spill.bytes",
                      "sorted.max.spill.bytes",
                      "sorted.server.spill.bytes")
                  .map(name -> new Key(ServerKey.EXECUTOR, name)))
          .toList();

  private record Key(String prefix, String name) {
    String fullName() {
      return prefix + name;
    }
  }

  private KnownKeys() {}

  public static List<String> fullNames() {
    return KEYS.stream().map(Key::fullName).toList();
  }

  /** Takes the query executor's keys, without their prefix. */
  public static void checkServer(PinotConfiguration executorConfig) {
    refuse(unknown(ServerKey.EXECUTOR, executorConfig));
  }

  /** Takes all of a broker's keys, to which Pinot has added the cluster's. */
  public static void checkBroker(PinotConfiguration config) {
    refuse(
        Stream.concat(
            unknown(BROKER, config.subset("pinot.broker")),
            unknown(CLUSTER, config.subset("pinot"))));
  }

  /**
   * Pinot has put the names in lower case, and dropped each - and _. So no dot is asked for after
   * "sorted", which catches sorted_execution too.
   */
  private static Stream<Key> unknown(String prefix, PinotConfiguration subset) {
    return subset.getKeys().stream()
        .filter(name -> name.matches("(streaming\\.?)?sorted.*"))
        .sorted()
        .map(name -> new Key(prefix, name))
        .filter(key -> !KEYS.contains(key));
  }

  private static void refuse(Stream<Key> unknown) {
    String complaints =
        unknown
            .map(
                key ->
                    "%s is not a key of the plugin. Did you mean %s?"
                        .formatted(key.fullName(), nearest(key).fullName()))
            .collect(Collectors.joining(" "));
    if (!complaints.isEmpty()) {
      throw SortedError.SORTED_BAD_CONFIG.exception(complaints);
    }
  }

  /** It may be another role's, as when a server's key is given to a broker. */
  private static Key nearest(Key typed) {
    return KEYS.stream()
        .min(
            Comparator.comparing(Key::name, Spelling.byLikenessTo(typed.name()))
                .thenComparing(key -> !key.prefix().equals(typed.prefix())))
        .orElseThrow();
  }
}

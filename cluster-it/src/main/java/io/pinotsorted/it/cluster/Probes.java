package io.pinotsorted.it.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Reads the probes of some local servers together. */
public record Probes(List<Node> servers) {
  private static final String BLOCKS = "blocks in ";

  /** A meter or a gauge of the plugin's. A node without the plugin has none, and counts as 0. */
  public long meter(String name) throws IOException {
    return meters().getOrDefault(name, 0L);
  }

  public Map<String, Long> meters() throws IOException {
    return sum("/meters");
  }

  /** {@code queryThreads}, {@code segmentReferences}, {@code spillFiles} or {@code mailboxes}. */
  public long held(String name) throws IOException {
    return required("/holdings", name);
  }

  /** The mailboxes that hold blocks. An id starts with its request's. */
  public Set<String> mailboxesWithBlocks() throws IOException {
    return sum("/holdings").keySet().stream()
        .filter(name -> name.startsWith(BLOCKS))
        .map(name -> name.substring(BLOCKS.length()))
        .collect(Collectors.toSet());
  }

  public long cpuMillis() throws IOException {
    return required("/process", "cpuMillis");
  }

  /** How long their JIT compilers have worked. */
  public long compileMillis() throws IOException {
    return required("/process", "compileMillis");
  }

  /** {@code heapBytes} after a full collection, and {@code directBytes}. */
  public Map<String, Long> liveMemory() throws IOException {
    return sum("/memory");
  }

  /** Waits until queries hold no thread, segment or spill file. */
  public void awaitIdle(Duration patience) throws IOException {
    Map<String, Long> held = new TreeMap<>();
    try {
      Await.until(
          "the servers are idle",
          patience,
          () -> {
            held.clear();
            held.putAll(sum("/holdings"));
            held.keySet().removeIf(name -> name.startsWith(BLOCKS));
            held.remove("mailboxes");
            return held.values().stream().allMatch(count -> count == 0);
          });
    } catch (IOException e) {
      throw new IOException(e.getMessage() + "; they hold " + held, e);
    }
  }

  private long required(String path, String name) throws IOException {
    return Objects.requireNonNull(sum(path).get(name), name);
  }

  private Map<String, Long> sum(String path) throws IOException {
    Map<String, Long> sums = new TreeMap<>();
    for (Node server : servers) {
      for (Map.Entry<String, JsonNode> value :
          server.probe().orElseThrow().get(path).properties()) {
        sums.merge(value.getKey(), value.getValue().asLong(), Long::sum);
      }
    }
    return sums;
  }
}

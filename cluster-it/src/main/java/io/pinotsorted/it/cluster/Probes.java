package io.pinotsorted.it.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Reads the probes of some local servers together. */
public record Probes(List<Node> servers) {
  /** A meter of the plugin, which exists only once it has counted something. */
  public long meter(String name) throws IOException {
    return sum("/meters").getOrDefault(name, 0L);
  }

  /**
   * {@code queryThreads}, {@code segmentReferences}, {@code mailboxes}, {@code mailboxBlocks} or
   * {@code spillFiles}.
   */
  public long held(String name) throws IOException {
    return required("/holdings", name);
  }

  public long cpuMillis() throws IOException {
    return required("/process", "cpuMillis");
  }

  /** {@code heapBytes} after a full collection, and {@code directBytes}. */
  public Map<String, Long> liveMemory() throws IOException {
    return sum("/memory");
  }

  /** Waits until queries hold no thread, segment, block or spill file. */
  public void awaitIdle(Duration patience) throws IOException {
    Map<String, Long> held = new TreeMap<>();
    try {
      Await.until(
          "the servers are idle",
          patience,
          () -> {
            held.putAll(sum("/holdings"));
            // Pinot keeps the empty mailboxes of a failed query for five minutes.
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

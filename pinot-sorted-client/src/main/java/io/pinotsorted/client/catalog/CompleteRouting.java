package io.pinotsorted.client.catalog;

import static io.pinotsorted.client.catalog.RestClient.texts;
import static io.pinotsorted.client.error.ClientError.SORTED_INCOMPLETE_RESULT;
import static org.apache.pinot.spi.utils.CommonConstants.Helix.StateModel.SegmentStateModel.OFFLINE;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.core.error.SortedError;
import java.net.URI;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.pinot.spi.utils.CommonConstants.Segment;

/**
 * A broker's routing for one half of a table, checked against the controller's list of segments.
 *
 * <p>A routing leaves out unavailable segments in silence, and no other request to the broker can
 * tell what was away at that instant. The controller lists a segment whether it is served or not.
 *
 * @param half has a type
 */
record CompleteRouting(RestClient rest, URI controller, URI broker, TableName half) {
  /** A broker learns of a new or replaced segment a little after the controller does. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private static final Duration PAUSE = Duration.ofMillis(250);

  /** The segments to read, by server. */
  Map<String, List<String>> fetch() {
    long start = System.nanoTime();
    Set<String> expected = listed();
    while (true) {
      JsonNode routing =
          rest.get(
              broker,
              "/debug/routingTableWithOptionalSegments/sql?query="
                  + RestClient.encode("SELECT * FROM " + half.quoted()));
      Set<String> missing = new TreeSet<>(expected);
      Map<String, List<String>> byServer = new LinkedHashMap<>();
      for (Map.Entry<String, JsonNode> server : routing.properties()) {
        List<String> segments = texts(server.getValue().path("segments"));
        byServer.put(server.getKey(), segments);
        segments.forEach(missing::remove);
        // These are new, and the broker does not yet count on them.
        texts(server.getValue().path("optionalSegments")).forEach(missing::remove);
      }
      if (!missing.isEmpty()) {
        missing.removeAll(neverRouted());
      }
      if (missing.isEmpty()) {
        return byServer;
      }
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw SORTED_INCOMPLETE_RESULT.exception(
            "the broker has no route to these segments of %s, which are unavailable or still loading: %s"
                .formatted(half, Names.list(missing)));
      }
      pause();
      // Segments that were only added since may be left out. Those that replaced others may not.
      Set<String> now = listed();
      expected = now.containsAll(expected) ? expected : now;
    }
  }

  private Set<String> listed() {
    Set<String> segments = new HashSet<>();
    for (JsonNode byType : get("/segments/%s?excludeReplacedSegments=true")) {
      byType.forEach(names -> segments.addAll(texts(names)));
    }
    return segments;
  }

  /** A broker passes over segments with no rows, and those that no server is meant to serve. */
  private Set<String> neverRouted() {
    Set<String> segments = new HashSet<>();
    for (Map.Entry<String, JsonNode> segment : get("/segments/%s/zkmetadata").properties()) {
      if (segment.getValue().path(Segment.TOTAL_DOCS).asLong(-1) == 0) {
        segments.add(segment.getKey());
      }
    }
    for (JsonNode assignment : get("/tables/%s/idealstate")) {
      for (Map.Entry<String, JsonNode> segment : assignment.properties()) {
        if (texts(segment.getValue()).stream().allMatch(OFFLINE::equals)) {
          segments.add(segment.getKey());
        }
      }
    }
    return segments;
  }

  private JsonNode get(String pathFormat) {
    return rest.get(controller, pathFormat.replace("%s", RestClient.encode(half.toString())));
  }

  private static void pause() {
    try {
      Thread.sleep(PAUSE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw SortedError.SORTED_CANCELLED.exception("the reader was interrupted", e);
    }
  }
}

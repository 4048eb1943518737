package io.pinotsorted.client.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.util.List;

/** The nodes of a cluster, as its controller describes them. */
record Instances(RestClient rest, URI controller) {
  /** A port that it lacks is 0 or less. */
  record Instance(String host, int port, int grpcPort) {}

  List<String> ids() {
    return RestClient.texts(rest.get(controller, "/instances").path("instances"));
  }

  Instance get(String id) {
    JsonNode config = rest.get(controller, "/instances/" + RestClient.encode(id));
    // Helix takes an instance's role for part of its host name, unless Pinot has corrected it.
    return new Instance(
        config.path("hostName").asText().replaceFirst("^(Server|Broker)_", ""),
        config.path("port").asInt(),
        config.path("grpcPort").asInt());
  }
}

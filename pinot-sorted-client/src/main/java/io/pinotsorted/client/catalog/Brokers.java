package io.pinotsorted.client.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.net.HostAndPort;
import io.pinotsorted.client.error.ClientError;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.pinot.spi.utils.InstanceTypeUtils;
import org.jspecify.annotations.Nullable;

/** Finds the brokers that could stream a query. */
public final class Brokers {
  private final Instances instances;
  private final @Nullable URI named;

  /** A broker's ports. {@code grpcPort} is 0 or less if it has none. */
  public record Endpoint(String host, int httpPort, int grpcPort) {
    public String name() {
      return host + ":" + httpPort;
    }
  }

  /** {@code named} is the HTTP address of the one that the user has chosen. */
  Brokers(Instances instances, @Nullable URI named) {
    this.instances = instances;
    this.named = named;
  }

  /** The HTTP address of one, under the controller's scheme. */
  public static URI anyServing(RestClient rest, URI controller, List<String> tables) {
    Endpoint broker =
        new Brokers(new Instances(rest, controller), null)
            .serving(tables).stream()
                .findFirst()
                .orElseThrow(
                    () ->
                        ClientError.SORTED_CLUSTER_UNAVAILABLE.exception(
                            "no live broker serves " + tables));
    return URI.create(
        controller.getScheme() + "://" + HostAndPort.fromParts(broker.host(), broker.httpPort()));
  }

  /** In random order, so that exports spread over them. */
  public List<Endpoint> serving(List<String> tables) {
    List<Endpoint> all = new ArrayList<>();
    for (String id : idsFor(tables)) {
      Instances.Instance broker = instances.get(id);
      all.add(new Endpoint(broker.host(), broker.port(), broker.grpcPort()));
    }
    Collections.shuffle(all);
    URI chosen = named;
    if (chosen == null) {
      return all;
    }
    // The chosen host may be a proxy, which the controller does not know.
    return all.stream()
        .min(
            Comparator.comparing((Endpoint it) -> it.httpPort() != chosen.getPort())
                .thenComparing(it -> !it.host().equalsIgnoreCase(chosen.getHost())))
        .map(it -> new Endpoint(chosen.getHost(), it.httpPort(), it.grpcPort()))
        .stream()
        .toList();
  }

  /** The controller names no broker for a logical table, or for a name in another letter case. */
  private List<String> idsFor(List<String> tables) {
    for (String table : tables) {
      Optional<JsonNode> live =
          instances
              .rest()
              .find(instances.controller(), "/tables/" + RestClient.encode(table) + "/livebrokers");
      if (live.isPresent()) {
        return RestClient.texts(live.get());
      }
    }
    return instances.ids().stream().filter(InstanceTypeUtils::isBroker).toList();
  }
}

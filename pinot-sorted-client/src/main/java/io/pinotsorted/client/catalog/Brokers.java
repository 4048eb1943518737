package io.pinotsorted.client.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.net.HostAndPort;
import io.pinotsorted.client.error.CannotStream;
import io.pinotsorted.client.error.ClientError;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.spi.utils.InstanceTypeUtils;
import org.jspecify.annotations.Nullable;

/** Finds the brokers that could stream a query. */
public final class Brokers {
  /** A new broker gets its share of a reader's queries after this long. */
  private static final Duration REMEMBERED = Duration.ofMinutes(1);

  private final Instances instances;
  private final @Nullable URI named;
  private final Cache<List<String>, Set<Endpoint>> byTables =
      CacheBuilder.newBuilder().expireAfterWrite(REMEMBERED).build();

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

  /**
   * Begins a query on the brokers that serve these tables. They are remembered, since asking the
   * controller would take a quarter of the time to the first row. A failure stands only if the
   * controller still names the same ones.
   */
  public <T> T begin(List<String> tables, Function<List<Endpoint>, T> query) {
    Set<Endpoint> known = byTables.getIfPresent(tables);
    if (known == null) {
      return query.apply(shuffled(serving(tables)));
    }
    try {
      return query.apply(shuffled(known));
    } catch (QueryException | CannotStream e) {
      Set<Endpoint> now = serving(tables);
      if (now.equals(known)) {
        throw e;
      }
      return query.apply(shuffled(now));
    }
  }

  /** So that exports spread over them. */
  private static List<Endpoint> shuffled(Set<Endpoint> brokers) {
    List<Endpoint> all = new ArrayList<>(brokers);
    Collections.shuffle(all);
    return all;
  }

  private Set<Endpoint> serving(List<String> tables) {
    Set<Endpoint> found = Set.copyOf(lookUp(tables));
    byTables.put(tables, found);
    return found;
  }

  private List<Endpoint> lookUp(List<String> tables) {
    List<Endpoint> all = new ArrayList<>();
    for (String id : idsFor(tables)) {
      Instances.Instance broker = instances.get(id);
      all.add(new Endpoint(broker.host(), broker.port(), broker.grpcPort()));
    }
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

package io.pinotsorted.cli.inspect;

import static io.pinotsorted.client.catalog.RestClient.encode;
import static io.pinotsorted.client.catalog.RestClient.texts;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.cli.workload.SavedQuery;
import io.pinotsorted.client.catalog.Databases;
import io.pinotsorted.client.catalog.LiveModes;
import io.pinotsorted.client.catalog.Names;
import io.pinotsorted.client.catalog.RestClient;
import io.pinotsorted.client.catalog.TableName;
import io.pinotsorted.planner.control.LiveMode;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IterableUtils;
import org.apache.pinot.spi.exception.QueryException;

/** A cluster's tables, from their configs and their servers' segment metadata. It reads no rows. */
public final class ClusterTables {
  private static final int MOST_SEGMENTS = 200;

  private final URI controller;
  private final RestClient rest;
  private final Set<String> names = new TreeSet<>();
  private final Map<String, List<StoredTable>> described = new HashMap<>();

  public ClusterTables(URI controller, RestClient rest) {
    this.controller = controller;
    this.rest = rest;
    names.addAll(texts(rest.get(controller, "/tables").path("tables")));
    for (String database :
        rest.find(controller, "/databases").map(RestClient::texts).orElse(List.of())) {
      names.addAll(texts(rest.getInDatabase(controller, "/tables", database).path("tables")));
    }
  }

  /** With no names, every table. Throws if there is none of some name. */
  public List<String> named(List<String> wanted) {
    return wanted.isEmpty()
        ? List.copyOf(names)
        : wanted.stream()
            .map(name -> TableName.parse(Databases.fullName(name.strip(), Map.of())).among(names))
            .distinct()
            .toList();
  }

  /** Those that a query reads. A logical table stands for its parts. */
  public List<String> of(SavedQuery query) {
    Set<String> found = new TreeSet<>();
    for (String written : query.tables()) {
      try {
        String name = Databases.fullName(written, query.options());
        find(name).ifPresentOrElse(found::add, () -> found.addAll(partsOfLogical(name)));
      } catch (QueryException e) {
        // The broker will refuse the name too, and that error is shown.
      }
    }
    return List.copyOf(found);
  }

  Optional<LiveMode> clusterMode(Consumer<String> complaints) {
    return LiveModes.ofCluster(rest, controller, complaints);
  }

  /** The config of each half of a table, as it is now. */
  List<JsonNode> configs(String table) {
    return IterableUtils.toList(rest.get(controller, "/tables/" + encode(table)));
  }

  void update(String table, JsonNode config) {
    rest.put(controller, "/tables/" + encode(table), config);
  }

  /** One for each half. */
  List<StoredTable> describe(String table) {
    return described.computeIfAbsent(
        table,
        name ->
            rest.get(controller, "/tables/" + encode(table)).properties().stream()
                .map(half -> describe(table + "_" + half.getKey(), half.getValue()))
                .toList());
  }

  private StoredTable describe(String half, JsonNode config) {
    List<String> segments = new ArrayList<>();
    rest.get(controller, "/segments/" + encode(half) + "?excludeReplacedSegments=true")
        .forEach(byType -> byType.forEach(list -> segments.addAll(texts(list))));
    return StoredTable.of(half, config, segments.size(), sealedSample(half, segments));
  }

  /**
   * Evenly spaced. A consuming segment has no metadata of its columns. Each is asked for by itself,
   * because the controller's answer for a whole table has one server's segments only.
   */
  private List<JsonNode> sealedSample(String table, List<String> segments) {
    int size = Math.min(MOST_SEGMENTS, segments.size());
    return IntStream.range(0, size)
        .mapToObj(i -> segments.get((int) ((long) i * segments.size() / size)))
        .flatMap(
            name ->
                rest
                    .find(
                        controller,
                        "/segments/%s/%s/metadata?columns=*".formatted(encode(table), encode(name)))
                    .stream())
        .filter(segment -> !segment.path("columns").isEmpty())
        .toList();
  }

  private Optional<String> find(String name) {
    return Names.find(TableName.parse(name).raw(), names);
  }

  private List<String> partsOfLogical(String name) {
    return rest.find(controller, "/logicalTables/" + encode(name)).stream()
        .flatMap(config -> config.path("physicalTableConfigMap").properties().stream())
        .flatMap(part -> find(part.getKey()).stream())
        .toList();
  }
}

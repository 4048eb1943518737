package io.pinotsorted.client.catalog;

import static io.pinotsorted.client.catalog.RestClient.texts;
import static io.pinotsorted.client.error.ClientError.SORTED_CLUSTER_UNAVAILABLE;

import com.fasterxml.jackson.databind.JsonNode;
import io.pinotsorted.core.error.SortedError;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.request.Expression;
import org.apache.pinot.common.utils.request.RequestUtils;
import org.apache.pinot.segment.local.segment.virtualcolumn.VirtualColumnProviderFactory;
import org.apache.pinot.spi.config.table.TableType;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.sql.FilterKind;
import org.jspecify.annotations.Nullable;

/** Asks a controller what a table holds, and one of its brokers how it would route a query. */
public final class ClusterCatalog implements Catalog {
  private final URI controller;
  private final @Nullable URI broker;
  private final RestClient rest;
  private final Instances instances;
  private final Brokers brokers;

  /** With no {@code broker}, any live one is asked, under the controller's URL scheme. */
  public ClusterCatalog(URI controller, @Nullable URI broker, Credentials credentials) {
    this.controller = RestClient.checked(controller);
    this.broker = broker == null ? null : RestClient.checked(broker);
    this.rest = new RestClient(credentials);
    this.instances = new Instances(rest, this.controller);
    this.brokers = new Brokers(instances, broker);
  }

  @Override
  public Optional<Brokers> brokers() {
    return Optional.of(brokers);
  }

  @Override
  public Table table(String name) {
    TableName table = TableName.parse(name);
    Optional<JsonNode> found = rest.find(controller, path(table, ""));
    if (found.isEmpty()) {
      if (rest.find(controller, "/logicalTables/" + RestClient.encode(name)).isPresent()) {
        throw SortedError.SORTED_UNSUPPORTED_SQL.exception(
            "the logical table " + name + " needs Pinot's multi-stage engine");
      }
      List<String> names = namesInDatabaseOf(table);
      table = new TableName(table.among(names), table.type());
      found = rest.find(controller, path(table, ""));
      if (found.isEmpty()) {
        throw table.unknown(names);
      }
    }
    LiveModes.checkNotDisabled(rest, controller, table, found.get());
    Set<String> sortedColumns = new HashSet<>();
    for (JsonNode config : found.get()) {
      sortedColumns.addAll(texts(config.path("tableIndexConfig").path("sortedColumn")));
    }
    return routed(table, found.get(), sortedColumns);
  }

  private List<String> namesInDatabaseOf(TableName table) {
    if (!table.raw().contains(".")) {
      return texts(rest.get(controller, "/tables").path("tables"));
    }
    String database = StringUtils.substringBefore(table.raw(), '.');
    return Names.find(database, texts(rest.get(controller, "/databases")))
        .map(spelt -> texts(rest.getInDatabase(controller, "/tables", spelt).path("tables")))
        .orElse(List.of());
  }

  private Schema schema(TableName table) {
    JsonNode json = rest.get(controller, path(new TableName(table.raw(), null), "/schema"));
    try {
      Schema schema = Schema.fromString(json.toString());
      VirtualColumnProviderFactory.addBuiltInVirtualColumnsToSegmentSchema(schema, table.raw());
      return schema;
    } catch (IOException e) {
      throw SORTED_CLUSTER_UNAVAILABLE.exception("cannot read the schema of " + table, e);
    }
  }

  private Table routed(TableName table, JsonNode configs, Set<String> sortedColumns) {
    Schema schema = schema(table);
    return withBroker(
        table,
        via -> {
          BrokerProbe probe = new BrokerProbe(rest, via, table);
          List<Route> routes = probe.checkReadable(() -> routes(table, configs, via));
          return new Table(table.raw(), schema, sortedColumns, routes, probe::checkScripts);
        });
  }

  private Table withBroker(TableName table, Function<URI, Table> ask) {
    if (broker != null) {
      return ask.apply(broker);
    }
    QueryException failure = SORTED_CLUSTER_UNAVAILABLE.exception(table + " has no live broker");
    for (String id : texts(rest.get(controller, path(table, "/livebrokers")))) {
      try {
        return ask.apply(brokerUrl(id));
      } catch (QueryException e) {
        if (e.getErrorCode() != SORTED_CLUSTER_UNAVAILABLE.pinotCode()) {
          throw e;
        }
        failure = e;
      }
    }
    throw failure;
  }

  private List<Route> routes(TableName table, JsonNode configs, URI via) {
    List<TableName> halves =
        Stream.of(TableType.values())
            .filter(type -> configs.has(type.name()))
            .map(type -> new TableName(table.raw(), type))
            .filter(half -> table.covers(half.toString()))
            .toList();
    if (halves.isEmpty()) {
      throw RestClient.notPinot(controller, path(table, ""));
    }
    boolean hybrid = halves.size() > 1;
    // The boundary first: one that is newer than the routing would skip rows.
    Optional<JsonNode> boundary =
        hybrid
            ? rest.find(via, "/debug/timeBoundary/" + RestClient.encode(table.raw()))
            : Optional.empty();

    Map<String, InetSocketAddress> addresses = new HashMap<>();
    List<Route> routes = new ArrayList<>();
    for (TableName half : halves) {
      boolean offline = half.type() == TableType.OFFLINE;
      if (hybrid && offline && boundary.isEmpty()) {
        // With no boundary, a broker reads the real-time half alone.
        continue;
      }
      Expression filter = boundary.map(at -> timeFilter(at, offline)).orElse(null);
      new CompleteRouting(rest, controller, via, half)
          .fetch()
          .forEach(
              (server, segments) -> {
                if (!segments.isEmpty()) {
                  InetSocketAddress address = addresses.computeIfAbsent(server, this::grpcAddress);
                  routes.add(new Route(address, half.toString(), segments, filter));
                }
              });
    }
    return routes;
  }

  private static Expression timeFilter(JsonNode boundary, boolean offline) {
    return RequestUtils.getFunctionExpression(
        (offline ? FilterKind.LESS_THAN_OR_EQUAL : FilterKind.GREATER_THAN).name(),
        RequestUtils.getIdentifierExpression(boundary.path("timeColumn").asText()),
        RequestUtils.getLiteralExpression(boundary.path("timeValue").asText()));
  }

  private URI brokerUrl(String id) {
    Instances.Instance instance = instances.get(id);
    try {
      return new URI(
          controller.getScheme(), null, instance.host(), instance.port(), "", null, null);
    } catch (URISyntaxException e) {
      throw SORTED_CLUSTER_UNAVAILABLE.exception(id + " has no usable address", e);
    }
  }

  private InetSocketAddress grpcAddress(String id) {
    Instances.Instance instance = instances.get(id);
    if (instance.grpcPort() <= 0) {
      throw SORTED_CLUSTER_UNAVAILABLE.exception(
          id + " has no gRPC port. Set pinot.server.grpc.enable=true on it");
    }
    return InetSocketAddress.createUnresolved(instance.host(), instance.grpcPort());
  }

  private static String path(TableName table, String suffix) {
    return "/tables/" + RestClient.encode(table.toString()) + suffix;
  }
}

package io.pinotsorted.client.catalog;

import static io.pinotsorted.client.error.ClientError.SORTED_ACCESS_DENIED;
import static io.pinotsorted.client.error.ClientError.SORTED_CLUSTER_UNAVAILABLE;
import static io.pinotsorted.client.error.ClientError.SORTED_INCOMPLETE_RESULT;

import com.fasterxml.jackson.databind.JsonNode;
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
import org.apache.pinot.common.request.Expression;
import org.apache.pinot.common.utils.request.RequestUtils;
import org.apache.pinot.segment.local.segment.virtualcolumn.VirtualColumnProviderFactory;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.spi.utils.JsonUtils;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.apache.pinot.sql.FilterKind;
import org.jspecify.annotations.Nullable;

/** Asks a controller what a table holds, and one of its brokers how it would route a query. */
public final class ClusterCatalog implements Catalog {
  private final URI controller;
  private final @Nullable URI broker;
  private final RestClient rest;

  /** With no {@code broker}, any live one is asked, under the controller's URL scheme. */
  public ClusterCatalog(URI controller, @Nullable URI broker, Credentials credentials) {
    this.controller = RestClient.checked(controller);
    this.broker = broker == null ? null : RestClient.checked(broker);
    this.rest = new RestClient(credentials);
  }

  @Override
  public Table table(String name) {
    TableName table = TableName.parse(name);
    Optional<JsonNode> found = rest.find(controller, path(table, ""));
    if (found.isEmpty()) {
      List<String> names = texts(rest.get(controller, "/tables").path("tables"));
      table = new TableName(table.among(names), table.type());
      found = rest.find(controller, path(table, ""));
      if (found.isEmpty()) {
        throw table.unknown(names);
      }
    }
    Set<String> sortedColumns = new HashSet<>();
    for (JsonNode config : found.get()) {
      sortedColumns.addAll(texts(config.path("tableIndexConfig").path("sortedColumn")));
    }
    return new Table(table.raw(), schema(table), sortedColumns, routes(table));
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

  private List<Route> routes(TableName table) {
    if (broker != null) {
      return routes(table, broker);
    }
    QueryException failure = SORTED_CLUSTER_UNAVAILABLE.exception(table + " has no live broker");
    for (String id : texts(rest.get(controller, path(table, "/livebrokers")))) {
      try {
        return routes(table, brokerUrl(id));
      } catch (QueryException e) {
        if (e.getErrorCode() != SORTED_CLUSTER_UNAVAILABLE.pinotCode()) {
          throw e;
        }
        failure = e;
      }
    }
    throw failure;
  }

  private List<Route> routes(TableName table, URI via) {
    String name = RestClient.encode(table.toString());
    // The boundary first: one that is newer than the routing would skip rows.
    Optional<JsonNode> boundary =
        table.type() == null ? rest.find(via, "/debug/timeBoundary/" + name) : Optional.empty();
    JsonNode routing = rest.get(via, "/debug/routingTable/" + name);
    checkAvailable(table, via);

    boolean hybrid = routing.size() > 1;
    Map<String, InetSocketAddress> addresses = new HashMap<>();
    List<Route> routes = new ArrayList<>();
    for (Map.Entry<String, JsonNode> half : routing.properties()) {
      boolean offline = TableNameBuilder.isOfflineTableResource(half.getKey());
      if (hybrid && offline && boundary.isEmpty()) {
        // With no boundary, a broker reads the real-time half alone.
        continue;
      }
      Expression filter = hybrid ? boundary.map(at -> timeFilter(at, offline)).orElse(null) : null;
      for (Map.Entry<String, JsonNode> server : half.getValue().properties()) {
        List<String> segments = texts(server.getValue());
        if (!segments.isEmpty()) {
          InetSocketAddress address = addresses.computeIfAbsent(server.getKey(), this::grpcAddress);
          routes.add(new Route(address, half.getKey(), segments, filter));
        }
      }
    }
    return routes;
  }

  /** A routing table leaves out unavailable segments in silence. Only a query reports them. */
  private void checkAvailable(TableName table, URI via) {
    String sql =
        "SET ignoreMissingSegments=false; SET useMultistageEngine=false; SELECT * FROM \"%s\" LIMIT 0"
            .formatted(table.toString().replace("\"", "\"\""));
    JsonNode error =
        rest.post(via, "/query/sql", JsonUtils.newObjectNode().put("sql", sql))
            .path("exceptions")
            .path(0);
    if (!error.isMissingNode()) {
      boolean denied = error.path("errorCode").asInt() == QueryErrorCode.ACCESS_DENIED.getId();
      throw (denied ? SORTED_ACCESS_DENIED : SORTED_INCOMPLETE_RESULT)
          .exception(
              "the broker cannot read all of %s: %s"
                  .formatted(table, rest.quote(error.path("message").asText())));
    }
  }

  private static Expression timeFilter(JsonNode boundary, boolean offline) {
    return RequestUtils.getFunctionExpression(
        (offline ? FilterKind.LESS_THAN_OR_EQUAL : FilterKind.GREATER_THAN).name(),
        RequestUtils.getIdentifierExpression(boundary.path("timeColumn").asText()),
        RequestUtils.getLiteralExpression(boundary.path("timeValue").asText()));
  }

  private URI brokerUrl(String id) {
    JsonNode instance = instance(id);
    try {
      return new URI(
          controller.getScheme(),
          null,
          host(instance),
          instance.path("port").asInt(),
          "",
          null,
          null);
    } catch (URISyntaxException e) {
      throw SORTED_CLUSTER_UNAVAILABLE.exception(id + " has no usable address", e);
    }
  }

  private InetSocketAddress grpcAddress(String id) {
    JsonNode instance = instance(id);
    int port = instance.path("grpcPort").asInt();
    if (port <= 0) {
      throw SORTED_CLUSTER_UNAVAILABLE.exception(
          id + " has no gRPC port. Set pinot.server.grpc.enable=true on it");
    }
    return InetSocketAddress.createUnresolved(host(instance), port);
  }

  private JsonNode instance(String id) {
    return rest.get(controller, "/instances/" + RestClient.encode(id));
  }

  /** Helix takes an instance's role for part of its host name, unless Pinot has corrected it. */
  private static String host(JsonNode instance) {
    return instance.path("hostName").asText().replaceFirst("^(Server|Broker)_", "");
  }

  private static String path(TableName table, String suffix) {
    return "/tables/" + RestClient.encode(table.toString()) + suffix;
  }

  private static List<String> texts(JsonNode array) {
    List<String> texts = new ArrayList<>();
    array.forEach(element -> texts.add(element.asText()));
    return texts;
  }
}

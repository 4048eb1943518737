package io.pinotsorted.cli.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.catalog.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import org.apache.pinot.spi.utils.JsonUtils;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;

/**
 * A controller and a broker in one, on loopback, that gives set answers. The cluster suite runs the
 * same client against real ones.
 */
public final class FakeController implements AutoCloseable {
  public record Answer(int status, String body) {}

  public final Map<String, Answer> answers = new ConcurrentHashMap<>();

  /**
   * By a request's method and path, as in {@code PUT /tables/t}. Each is given the request's body.
   */
  public final Map<String, Function<JsonNode, Answer>> handlers = new ConcurrentHashMap<>();

  public final Set<String> tokensSeen = ConcurrentHashMap.newKeySet();

  private final HttpServer server;

  static {
    // Or each answer waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  /** {@code tls} may be null. */
  public FakeController(SSLContext tls) throws IOException {
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
    if (server instanceof HttpsServer https) {
      https.setHttpsConfigurator(new HttpsConfigurator(tls));
    }
    server.createContext("/", this::handle);
    server.start();
  }

  public int port() {
    return server.getAddress().getPort();
  }

  public String url() {
    return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:" + port();
  }

  /** Single quotes in {@code json} stand for double ones. */
  public void answer(String path, String json) {
    answers.put(path, new Answer(200, json.replace('\'', '"')));
  }

  /** Gives every answer that leads a reader to this table's servers. */
  public void publish(Table table) throws IOException {
    Map<String, Map<String, Object>> routing = new HashMap<>();
    for (Route route : table.routes()) {
      String id = "Server_" + route.server().getPort();
      routing
          .computeIfAbsent(route.tableWithType(), name -> new HashMap<>())
          .put(id, Map.of("segments", route.segments()));
      answer(
          "/instances/" + id,
          "{'hostName':'127.0.0.1','grpcPort':" + route.server().getPort() + "}");
    }
    Map<String, Object> configs = new HashMap<>();
    for (String half : routing.keySet()) {
      String type = TableNameBuilder.getTableTypeFromTableName(half).name();
      configs.put(type, Map.of("tableIndexConfig", Map.of("sortedColumn", table.sortedColumns())));
      List<String> segments =
          table.routes().stream()
              .filter(route -> route.tableWithType().equals(half))
              .flatMap(route -> route.segments().stream())
              .toList();
      answer("/segments/" + half, JsonUtils.objectToString(List.of(Map.of(type, segments))));
      answer(routingPath(half), JsonUtils.objectToString(routing.get(half)));
    }
    String path = "/tables/" + table.name();
    answer(path, JsonUtils.objectToString(configs));
    answer(path + "/schema", table.schema().toSingleLineJsonString());
    answer(path + "/livebrokers", "['Broker_1']");
    answer("/instances/Broker_1", "{'hostName':'Broker_127.0.0.1','port':'" + port() + "'}");
    answer("/query/sql", "{'exceptions':[],'rlsFiltersApplied':false,'numServersQueried':1}");
  }

  public static String routingPath(String tableWithType) {
    return "/debug/routingTableWithOptionalSegments/sql?query=SELECT * FROM \""
        + tableWithType
        + '"';
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handle(HttpExchange exchange) throws IOException {
    tokensSeen.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
    URI uri = exchange.getRequestURI();
    Function<JsonNode, Answer> handler =
        handlers.get(exchange.getRequestMethod() + " " + uri.getPath());
    Answer answer =
        handler != null
            ? handler.apply(JsonUtils.inputStreamToJsonNode(exchange.getRequestBody()))
            : answers.getOrDefault(
                uri.getPath() + "?" + uri.getQuery(),
                answers.getOrDefault(uri.getPath(), new Answer(404, "{}")));
    byte[] body = answer.body().getBytes(UTF_8);
    exchange.getResponseHeaders().add("Location", url() + "/elsewhere");
    exchange.sendResponseHeaders(answer.status(), body.length);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(body);
    }
  }
}

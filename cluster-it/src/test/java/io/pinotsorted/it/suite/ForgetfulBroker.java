package io.pinotsorted.it.suite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.pinotsorted.it.cluster.Http;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * Passes requests to a real broker, but leaves one segment out of its first routing tables. That is
 * what a reader sees when a segment is away just then, and is back for every other request.
 */
final class ForgetfulBroker implements AutoCloseable {
  private final HttpServer server;
  private final Http broker;
  private final String segment;
  private int omissionsLeft;

  /** {@code segment} must be the only one on its server. */
  ForgetfulBroker(Http broker, String segment, int omissions) throws IOException {
    this.broker = broker;
    this.segment = segment;
    this.omissionsLeft = omissions;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().toString();
      try {
        String body =
            exchange.getRequestMethod().equals("GET")
                ? broker.get(path).toString()
                : broker.post(path, new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        if (path.startsWith("/debug/routingTable") && omissionsLeft-- > 0) {
          body = body.replace('"' + segment + '"', "");
        }
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().write(body.getBytes(UTF_8));
      } catch (Http.Refusal refusal) {
        exchange.sendResponseHeaders(refusal.status(), -1);
      }
    }
  }
}

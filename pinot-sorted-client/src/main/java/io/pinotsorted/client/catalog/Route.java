package io.pinotsorted.client.catalog;

import java.net.InetSocketAddress;
import java.util.List;
import org.apache.pinot.common.request.Expression;
import org.jspecify.annotations.Nullable;

/**
 * The segments of one table that one server is to read.
 *
 * @param server the server's gRPC port
 * @param timeFilter keeps one half of a hybrid table to its side of the time boundary
 */
public record Route(
    InetSocketAddress server,
    String tableWithType,
    List<String> segments,
    @Nullable Expression timeFilter) {
  public Route {
    segments = List.copyOf(segments);
  }

  public String serverName() {
    return server.getHostString() + ":" + server.getPort();
  }
}

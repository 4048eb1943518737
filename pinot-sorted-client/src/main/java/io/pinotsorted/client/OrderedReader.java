package io.pinotsorted.client;

import io.pinotsorted.client.catalog.Catalog;
import io.pinotsorted.client.catalog.ClusterCatalog;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.catalog.Table;
import io.pinotsorted.client.run.Session;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLContext;
import org.apache.pinot.segment.local.segment.virtualcolumn.VirtualColumnProviderFactory;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Reads the result of a query in memory that does not grow with it: straight from the servers, or
 * else through a broker.
 *
 * <pre>{@code
 * try (OrderedReader reader = OrderedReader.builder().controller(url).build();
 *     OrderedRows rows = reader.query("SELECT ts, name FROM events ORDER BY ts")) {
 *   rows.forEachRemaining(row -> ...);
 * }
 * }</pre>
 *
 * <p>A reader is thread-safe, and keeps its connections open between queries.
 */
public final class OrderedReader implements AutoCloseable {
  private final Session session;

  private OrderedReader(Session session) {
    this.session = session;
  }

  public static Builder builder() {
    return new Builder();
  }

  /**
   * Starts a query. No {@code LIMIT} means every row. Without a controller, it must be a selection
   * of one table, or one join with the sorted hint.
   *
   * @throws QueryException with a message that starts with a {@code SORTED_} code
   */
  public OrderedRows query(String sql) {
    return session.query(sql);
  }

  /** Closes the connections. Queries that are still open fail. */
  @Override
  public void close() {
    session.close();
  }

  /** Needs either a {@link #controller} or some {@link #segments}. */
  public static final class Builder {
    private final Map<String, Table> tables = new LinkedHashMap<>();
    private @Nullable URI controller;
    private @Nullable URI broker;
    private @Nullable String authorization;
    private @Nullable SSLContext sslContext;
    private @Nullable Boolean serverTls;

    private Builder() {}

    /** Looks up each query's schema and routing in the cluster of this controller. */
    public Builder controller(URI url) {
      controller = url;
      return this;
    }

    /** Asks this broker for routing, in place of one at the address that the controller gives. */
    public Builder broker(URI url) {
      broker = url;
      return this;
    }

    /**
     * Does without a controller: reads these segments from the gRPC port of this server. Call it
     * once for each server and table.
     *
     * @param table a name without a type suffix means the {@code _OFFLINE} table
     */
    public Builder segments(
        InetSocketAddress server, String table, Schema schema, List<String> segmentNames) {
      String name = TableNameBuilder.extractRawTableName(table);
      String typed = name.equals(table) ? TableNameBuilder.OFFLINE.tableNameWithType(name) : table;
      Schema whole = schema.clone();
      VirtualColumnProviderFactory.addBuiltInVirtualColumnsToSegmentSchema(whole, name);
      tables
          .computeIfAbsent(name, key -> new Table(name, whole, Set.of(), new ArrayList<>()))
          .routes()
          .add(new Route(server, typed, segmentNames, null));
      return this;
    }

    /** Sends this {@code Authorization} value, such as {@code Basic ...}, with every request. */
    public Builder authorization(String value) {
      authorization = value;
      return this;
    }

    /** The certificates to trust and to present. The default is the JVM's. */
    public Builder sslContext(SSLContext context) {
      sslContext = context;
      return this;
    }

    /**
     * Whether servers are called over TLS. By default they are if the controller's URL is {@code
     * https}, or if there is an {@link #sslContext}.
     */
    public Builder serverTls(boolean enabled) {
      serverTls = enabled;
      return this;
    }

    /** Connects to nothing until the first query. */
    public OrderedReader build() {
      if ((controller == null) == tables.isEmpty()) {
        throw new IllegalStateException("Give either a controller or segments");
      }
      Credentials credentials = Credentials.of(authorization, sslContext, serverTls, controller);
      Catalog catalog =
          controller == null
              ? Catalog.of(List.copyOf(tables.values()))
              : new ClusterCatalog(controller, broker, credentials);
      return new OrderedReader(new Session(catalog, credentials));
    }
  }
}

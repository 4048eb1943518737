package io.pinotsorted.cli.embedded;

import com.google.common.reflect.Reflection;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.commons.configuration2.ex.ConfigurationException;
import org.apache.pinot.common.config.GrpcConfig;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.common.request.InstanceRequest;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.core.data.manager.InstanceDataManager;
import org.apache.pinot.core.operator.blocks.InstanceResponseBlock;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.executor.ServerQueryExecutorV1Impl;
import org.apache.pinot.core.query.request.ServerQueryRequest;
import org.apache.pinot.core.transport.grpc.GrpcQueryServer;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.server.access.AllowAllAccessFactory;
import org.apache.pinot.spi.accounting.ThreadAccountantUtils;
import org.apache.pinot.spi.data.Schema;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.metrics.PinotMetricUtils;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.apache.pinot.sql.parsers.CalciteSqlCompiler;
import org.jspecify.annotations.Nullable;

/**
 * Pinot's query executor and gRPC service on a free loopback port, with the plugin loaded through
 * its config key. By default it answers only calls that carry the {@link ProcessToken}. Segments
 * may be added, replaced and dropped while it serves: Pinot's reference counts keep each one mapped
 * until the last query has let go of it.
 *
 * <p>A table name without a type suffix means the {@code _OFFLINE} table.
 */
public final class EmbeddedServer implements AutoCloseable {
  private static final AtomicInteger NEXT_ID = new AtomicInteger();
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(20);

  /** Held here, because a logger that nobody refers to forgets its level. */
  private static final Logger TRANSPORT_LOG = Logger.getLogger("io.grpc.netty");

  static {
    // It warns, with a stack trace, whenever a reader stops while a block is on its way.
    TRANSPORT_LOG.setLevel(Level.SEVERE);
  }

  private final String instanceId = "embedded-" + NEXT_ID.incrementAndGet();
  private final Map<String, ServedTable> tables = new ConcurrentHashMap<>();
  private final AtomicInteger runningQueries = new AtomicInteger();

  private final ExecutorService callThreads = Executors.newCachedThreadPool(threads("call"));
  private final ExecutorService workers =
      Executors.newFixedThreadPool(
          Math.max(2, Runtime.getRuntime().availableProcessors()), threads("worker"));
  private final Executor executor = new Executor();
  private final GrpcQueryServer service;
  private final Server listener;
  private final int port;

  private EmbeddedServer(ServerSettings settings) throws IOException {
    try {
      executor.init(
          new PinotConfiguration(settings.executorConfig), dataManager(), ServerMetrics.get());
    } catch (ConfigurationException e) {
      throw new IOException("Cannot configure the query executor", e);
    }
    executor.start();
    service = unstartedService(executor, settings);
    NettyServerBuilder builder =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .maxInboundMessageSize(GrpcConfig.DEFAULT_MAX_INBOUND_MESSAGE_BYTES_SIZE)
            .executor(callThreads)
            .addService(settings.accessControl == null ? ProcessToken.guarding(service) : service);
    if (settings.tls != null) {
      builder.sslContext(GrpcQueryServer.buildGrpcSslContext(settings.tls));
    }
    listener = builder.build().start();
    port = listener.getPort();
  }

  public static EmbeddedServer start(ServerSettings settings) throws IOException {
    return new EmbeddedServer(settings);
  }

  /** Makes server meters count, in this whole process. Call it before starting a server. */
  public static void enableMetrics() {
    ServerMetrics.register(
        new ServerMetrics(PinotMetricUtils.getPinotMetricsRegistry(new PinotConfiguration())));
  }

  public static String typedName(String table) {
    return TableNameBuilder.isTableResource(table)
        ? table
        : TableNameBuilder.OFFLINE.tableNameWithType(table);
  }

  public String host() {
    return InetAddress.getLoopbackAddress().getHostAddress();
  }

  public int port() {
    return port;
  }

  public InetSocketAddress address() {
    return InetSocketAddress.createUnresolved(host(), port);
  }

  /** Declares columns that this server's segments may lack. Pinot then reads their defaults. */
  public void addColumns(String table, Schema schema) {
    table(table).widenSchema(schema);
  }

  /** Serves a sealed or consuming segment in place of any of its name, and destroys it later. */
  public void addSegment(String table, IndexSegment segment) {
    table(table).put(segment, true);
  }

  /** As {@link #addSegment}, but the caller destroys the segment, once no query can hold it. */
  public void lendSegment(String table, IndexSegment segment) {
    table(table).put(segment, false);
  }

  public void dropSegment(String table, String segmentName) {
    table(table).drop(segmentName);
  }

  public void dropTable(String table) {
    ServedTable dropped = tables.remove(typedName(table));
    if (dropped != null) {
      dropped.segmentNames().forEach(dropped::drop);
    }
  }

  public List<String> segmentNames(String table) {
    ServedTable served = tables.get(typedName(table));
    return served == null ? List.of() : served.segmentNames();
  }

  /** Counts references to replaced and dropped segments too. Zero once all queries have ended. */
  public int segmentReferencesHeldByQueries() {
    return tables.values().stream().mapToInt(ServedTable::referencesHeldByQueries).sum();
  }

  /** Answers as a server answers a single-stage broker, on the caller's thread. */
  public DataTable answer(PinotQuery query, List<String> segments) {
    InstanceRequest request =
        new InstanceRequest(0, CalciteSqlCompiler.convertToBrokerRequest(query));
    request.setSearchSegments(segments);
    ServerQueryRequest parsed =
        new ServerQueryRequest(request, ServerMetrics.get(), System.currentTimeMillis());
    try (QueryThreadContext ignored =
        QueryThreadContext.open(
            parsed.toExecutionContext(instanceId), ThreadAccountantUtils.getNoOpAccountant())) {
      return executor.execute(parsed, workers, null).toDataTable();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int runningQueries() {
    return runningQueries.get();
  }

  /** Cuts off running queries, as a server's death would. */
  @Override
  public void close() {
    listener.shutdownNow();
    awaitListener();
    callThreads.shutdownNow();
    MoreExecutors.shutdownAndAwaitTermination(callThreads, STOP_TIMEOUT);
    MoreExecutors.shutdownAndAwaitTermination(workers, STOP_TIMEOUT);
    service.shutdown();
    tables.keySet().forEach(this::dropTable);
  }

  /** gRPC tells each call of its end on the call threads, so they must outlast the listener. */
  private void awaitListener() {
    try {
      listener.awaitTermination(STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** The service's own listener would bind every interface, so it is never started. */
  @SuppressWarnings("NullAway") // Pinot takes null for no TLS, but does not declare it.
  private GrpcQueryServer unstartedService(Executor executor, ServerSettings settings) {
    return new GrpcQueryServer(
        instanceId,
        0,
        new GrpcConfig(Map.of()),
        null,
        executor,
        Objects.requireNonNullElse(settings.accessControl, new AllowAllAccessFactory().create()),
        settings.accountant);
  }

  private ServedTable table(String table) {
    return tables.computeIfAbsent(typedName(table), ServedTable::new);
  }

  private ThreadFactory threads(String role) {
    return new ThreadFactoryBuilder()
        .setDaemon(true)
        .setNameFormat(instanceId + "-" + role + "-%d")
        .build();
  }

  /** The executor calls two methods of this interface. The others need Helix. */
  private InstanceDataManager dataManager() {
    return Reflection.newProxy(
        InstanceDataManager.class,
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "getInstanceId" -> instanceId;
              case "getTableDataManager" -> tables.get((String) arguments[0]);
              default -> throw new UnsupportedOperationException(method.getName());
            });
  }

  /** Runs queries on this server's workers, because the service never stops its own. */
  private final class Executor extends ServerQueryExecutorV1Impl {
    private final ExecutorService queryWorkers =
        QueryThreadContext.contextAwareExecutorService(workers);

    @Override
    public InstanceResponseBlock execute(
        ServerQueryRequest request,
        ExecutorService serviceWorkers,
        @Nullable ResultsBlockStreamer streamer) {
      runningQueries.incrementAndGet();
      try {
        return super.execute(request, queryWorkers, streamer);
      } finally {
        runningQueries.decrementAndGet();
      }
    }
  }
}

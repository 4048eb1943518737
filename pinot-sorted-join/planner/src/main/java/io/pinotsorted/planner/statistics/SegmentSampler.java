package io.pinotsorted.planner.statistics;

import io.pinotsorted.core.config.NodeOptions;
import io.pinotsorted.core.protocol.SegmentColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pinot.common.request.BrokerRequest;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.core.routing.ImplicitHybridTableRouteInfo;
import org.apache.pinot.core.routing.RoutingManager;
import org.apache.pinot.core.routing.RoutingTable;
import org.apache.pinot.core.routing.SegmentsToQuery;
import org.apache.pinot.core.routing.TableRouteInfo;
import org.apache.pinot.core.transport.QueryRouter;
import org.apache.pinot.core.transport.ServerInstance;
import org.apache.pinot.core.transport.ServerResponse;
import org.apache.pinot.spi.accounting.ThreadAccountantUtils;
import org.apache.pinot.spi.query.QueryExecutionContext;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.utils.CommonConstants;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.apache.pinot.sql.parsers.CalciteSqlCompiler;
import org.apache.pinot.sql.parsers.CalciteSqlParser;

/**
 * Asks a table's servers what some of its segments record of their columns. It does so as a
 * single-stage query, so it needs no port, token or certificate that Pinot does not.
 */
public final class SegmentSampler {
  private static final int SEGMENTS = 32;
  private static final long TIMEOUT_MS = 10_000;

  private final RoutingManager routing;
  private final QueryRouter router;

  /** Below those of Pinot's queries, which share the router. */
  private final AtomicLong requestIds = new AtomicLong();

  public SegmentSampler(RoutingManager routing, QueryRouter router) {
    this.routing = routing;
    this.router = router;
  }

  /** Nothing, if the table has segments but no server describes any. */
  public CompletableFuture<Optional<Table>> sample(String tableWithType) {
    // A thread of its own, as it waits. There is one for a table in a minute.
    return CompletableFuture.supplyAsync(
        () -> ask(tableWithType),
        task -> {
          Thread thread = new Thread(task, "sorted-statistics");
          thread.setDaemon(true);
          thread.start();
        });
  }

  private Optional<Table> ask(String table) {
    PinotQuery query = CalciteSqlParser.compileToPinotQuery("SELECT COUNT(*) FROM t");
    Objects.requireNonNull(query.getDataSource()).setTableName(table);
    query.setQueryOptions(
        Map.of(
            NodeOptions.SEGMENT_RECORDS,
            "true",
            QueryOptionKey.TIMEOUT_MS,
            Long.toString(TIMEOUT_MS),
            QueryOptionKey.SKIP_UNAVAILABLE_SERVERS,
            "true"));
    BrokerRequest request = CalciteSqlCompiler.convertToBrokerRequest(query);
    RoutingTable route = routing.getRoutingTable(request, 0);
    if (route == null) {
      return Optional.empty();
    }
    Map<ServerInstance, SegmentsToQuery> all = route.getServerInstanceToSegmentsMap();
    int segments = all.values().stream().mapToInt(it -> it.getSegments().size()).sum();
    Map<ServerInstance, SegmentsToQuery> some = evenly(all, segments);
    List<SegmentColumn> sample = some.isEmpty() ? List.of() : describe(table, request, some);
    return sample.isEmpty() && segments > 0
        ? Optional.empty()
        : Optional.of(Table.sampled(sample, segments, all.size()));
  }

  /** Names mostly rise with time, so this takes old segments and new ones. */
  private static Map<ServerInstance, SegmentsToQuery> evenly(
      Map<ServerInstance, SegmentsToQuery> all, int segments) {
    NavigableMap<String, ServerInstance> byName = new TreeMap<>();
    all.forEach((server, own) -> own.getSegments().forEach(name -> byName.put(name, server)));
    List<Map.Entry<String, ServerInstance>> sorted = List.copyOf(byName.entrySet());
    Map<ServerInstance, SegmentsToQuery> some = new HashMap<>();
    int size = Math.min(SEGMENTS, segments);
    for (int i = 0; i < size; i++) {
      Map.Entry<String, ServerInstance> segment =
          sorted.get((int) ((long) i * (sorted.size() - 1) / Math.max(1, size - 1)));
      some.computeIfAbsent(
              segment.getValue(), server -> new SegmentsToQuery(new ArrayList<>(), List.of()))
          .getSegments()
          .add(segment.getKey());
    }
    return some;
  }

  private List<SegmentColumn> describe(
      String table, BrokerRequest request, Map<ServerInstance, SegmentsToQuery> segments) {
    TableRouteInfo route =
        TableNameBuilder.isOfflineTableResource(table)
            ? new ImplicitHybridTableRouteInfo(request, null, segments, null)
            : new ImplicitHybridTableRouteInfo(null, request, null, segments);
    long id = requestIds.decrementAndGet();
    long now = System.currentTimeMillis();
    QueryExecutionContext execution =
        new QueryExecutionContext(
            QueryExecutionContext.QueryType.SSE,
            id,
            Long.toString(id),
            CommonConstants.Accounting.DEFAULT_WORKLOAD_NAME,
            now,
            now + TIMEOUT_MS,
            now + TIMEOUT_MS,
            "",
            "",
            "");
    try (QueryThreadContext ignored =
        QueryThreadContext.open(execution, ThreadAccountantUtils.getNoOpAccountant())) {
      return router
          .submitQuery(id, TableNameBuilder.extractRawTableName(table), route, TIMEOUT_MS)
          .getFinalResponses()
          .values()
          .stream()
          .map(ServerResponse::getDataTable)
          .filter(Objects::nonNull)
          .flatMap(answer -> SegmentColumn.in(answer).stream())
          .toList();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return List.of();
    }
  }
}

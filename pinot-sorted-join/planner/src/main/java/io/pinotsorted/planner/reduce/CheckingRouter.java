package io.pinotsorted.planner.reduce;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.error.SortedError;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.collections4.SetUtils;
import org.apache.pinot.common.config.NettyConfig;
import org.apache.pinot.common.config.TlsConfig;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.request.BrokerRequest;
import org.apache.pinot.common.request.InstanceRequest;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.core.routing.ImplicitHybridTableRouteInfo;
import org.apache.pinot.core.routing.TableRouteInfo;
import org.apache.pinot.core.transport.AsyncQueryResponse;
import org.apache.pinot.core.transport.QueryResponse;
import org.apache.pinot.core.transport.QueryRouter;
import org.apache.pinot.core.transport.ServerRoutingInstance;
import org.apache.pinot.core.transport.server.routing.stats.ServerRoutingStatsManager;
import org.apache.pinot.spi.accounting.ThreadAccountant;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.jspecify.annotations.Nullable;

/**
 * Pinot's router of single-stage queries. For one that must be exact it asks in a way that can be
 * checked, and keeps the route for the {@link CheckingReducer}, which runs next on the same thread.
 */
public final class CheckingRouter extends QueryRouter {
  private static final ThreadLocal<CheckedQuery> SENT = new ThreadLocal<>();

  private final String brokerId;
  private final boolean tls;

  public CheckingRouter(
      String brokerId,
      NettyConfig netty,
      @Nullable TlsConfig tls,
      ServerRoutingStatsManager statistics,
      ThreadAccountant accountant) {
    super(brokerId, netty, tls, statistics, accountant);
    this.brokerId = brokerId;
    this.tls = tls != null;
  }

  @Override
  public AsyncQueryResponse submitQuery(
      long requestId, String table, TableRouteInfo route, long timeoutMs) {
    SENT.remove();
    PinotQuery query =
        QueryEdits.queryOf(
            Objects.requireNonNullElse(
                route.getOfflineBrokerRequest(), route.getRealtimeBrokerRequest()));
    if (query.isExplain() || !Exactness.isRequired(QueryEdits.optionsOf(query))) {
      return super.submitQuery(requestId, table, route, timeoutMs);
    }
    Route servers = new Route(requestId, table, route);
    CheckedQuery checked = new CheckedQuery(query, servers, storedOrderOf(route));
    SENT.set(checked);
    return servers.send(servers.all(), checked::prepare, timeoutMs);
  }

  /** The query that this thread has just sent, if it must be exact. */
  public static @Nullable CheckedQuery takeSent() {
    CheckedQuery checked = SENT.get();
    SENT.remove();
    return checked;
  }

  /** The columns that a table is likely to be in order of, the likeliest first. */
  private static List<String> storedOrderOf(TableRouteInfo route) {
    return Stream.of(route.getOfflineTableConfig(), route.getRealtimeTableConfig())
        .filter(Objects::nonNull)
        .flatMap(
            config ->
                Stream.concat(
                    ListUtils.emptyIfNull(config.getIndexingConfig().getSortedColumn()).stream(),
                    Stream.ofNullable(config.getValidationConfig().getTimeColumnName())))
        .toList();
  }

  private final class Route implements Servers {
    private final long requestId;
    private final String table;
    private final TableRouteInfo pinots;
    private final Map<ServerRoutingInstance, InstanceRequest> requests;

    Route(long requestId, String table, TableRouteInfo pinots) {
      this.requestId = requestId;
      this.table = table;
      this.pinots = pinots;
      this.requests = pinots.getRequestMap(requestId, brokerId, tls);
    }

    @Override
    public Set<ServerRoutingInstance> all() {
      return requests.keySet();
    }

    @Override
    public Map<ServerRoutingInstance, DataTable> ask(
        Set<ServerRoutingInstance> which, Consumer<PinotQuery> edit, long timeoutMs) {
      Consumer<PinotQuery> limit =
          query -> query.putToQueryOptions(QueryOptionKey.TIMEOUT_MS, Long.toString(timeoutMs));
      AsyncQueryResponse response = send(which, edit.andThen(limit), timeoutMs);
      Map<ServerRoutingInstance, DataTable> answers = new HashMap<>();
      try {
        response
            .getFinalResponses()
            .forEach(
                (server, reply) -> answers.compute(server, (it, none) -> reply.getDataTable()));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw SortedError.SORTED_CANCELLED.exception(
            "The broker was interrupted while it waited for groups", e);
      }
      if (answers.size() < which.size()) {
        throw (response.getStatus() == QueryResponse.Status.TIMED_OUT
                ? QueryErrorCode.BROKER_TIMEOUT
                : QueryErrorCode.SERVER_NOT_RESPONDING)
            .asException(
                "The servers %s did not send their groups"
                    .formatted(SetUtils.difference(which, answers.keySet())));
      }
      return answers;
    }

    AsyncQueryResponse send(
        Set<ServerRoutingInstance> which, Consumer<PinotQuery> edit, long timeoutMs) {
      // Servers of one table type share a query.
      IdentityHashMap<BrokerRequest, BrokerRequest> edited = new IdentityHashMap<>();
      Map<ServerRoutingInstance, InstanceRequest> copies = new HashMap<>();
      for (ServerRoutingInstance server : which) {
        InstanceRequest own = Objects.requireNonNull(requests.get(server));
        InstanceRequest copy = new InstanceRequest();
        Stream.of(InstanceRequest._Fields.values())
            .filter(own::isSet)
            .forEach(field -> copy.setFieldValue(field, own.getFieldValue(field)));
        copy.setQuery(edited.computeIfAbsent(own.getQuery(), it -> QueryEdits.copy(it, edit)));
        copies.put(server, copy);
      }
      TableRouteInfo route =
          new ImplicitHybridTableRouteInfo(
              pinots.getOfflineBrokerRequest(), pinots.getRealtimeBrokerRequest(), null, null) {
            @Override
            public Map<ServerRoutingInstance, InstanceRequest> getRequestMap(
                long id, String broker, boolean preferTls) {
              return copies;
            }
          };
      return CheckingRouter.super.submitQuery(requestId, table, route, timeoutMs);
    }
  }
}

package io.pinotsorted.client.wire;

import static io.pinotsorted.client.error.ClientError.SORTED_SERVER_FAILED;
import static java.util.Objects.requireNonNull;

import io.grpc.CallOptions;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.core.error.SortedError;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.pinot.common.proto.PinotQueryServerGrpc;
import org.apache.pinot.common.proto.Server.ServerRequest;
import org.apache.pinot.common.request.Expression;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.common.utils.grpc.ServerGrpcRequestBuilder;
import org.apache.pinot.common.utils.request.RequestUtils;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.sql.FilterKind;
import org.apache.pinot.sql.parsers.CalciteSqlCompiler;
import org.jspecify.annotations.Nullable;

/** The calls of one query. They share a deadline, and the death of one wakes a wait for any. */
public final class CallGroup implements AutoCloseable {
  /** Lets a server report its own time-out, which says more than the client's. */
  private static final long DEADLINE_GRACE_MILLIS = 2000;

  private static final String CLIENT_ID = "pinot-sorted";

  private final Channels channels;
  private final ReadAhead readAhead;
  private final CallOptions callOptions;
  private final Statistics statistics = new Statistics();
  private final List<ServerCall> calls = new CopyOnWriteArrayList<>();
  private final AtomicReference<@Nullable QueryException> failure = new AtomicReference<>();
  private final Map<ServerCall, ServerCall> checks = new HashMap<>();
  private boolean mayStopEarly;

  public CallGroup(Channels channels, ReadAhead readAhead, Map<String, String> options) {
    this.channels = channels;
    this.readAhead = readAhead;
    long timeout = requireNonNull(QueryOptionsUtils.getTimeoutMs(options));
    this.callOptions =
        CallOptions.DEFAULT.withDeadlineAfter(
            timeout + DEADLINE_GRACE_MILLIS, TimeUnit.MILLISECONDS);
  }

  public Statistics statistics() {
    return statistics;
  }

  /** Sends {@code query} for the segments of {@code route}. */
  public ServerCall start(Route route, PinotQuery query) {
    ServerCall call = send(route, query, statistics);
    statistics.add(Statistics.STREAMS, 1);
    return call;
  }

  /** Call it before reading, if {@link #stopAndVerify} will be used. */
  public void expectEarlyStop() {
    mayStopEarly = true;
  }

  /**
   * Stops the calls that are still open, and fails if the rows they sent cannot be trusted. A
   * server reports a missing segment only after its last row, so a check stands in for its report.
   */
  public void stopAndVerify() {
    mayStopEarly = false;
    calls.stream().filter(call -> !checks.containsValue(call)).forEach(ServerCall::stop);
    calls.stream()
        .filter(ServerCall::wasStopped)
        .map(this::check)
        .toList()
        .forEach(ServerCall::drain);
  }

  /** Reads every call to its report. That is cheap when each has a limit. */
  public void drain() {
    calls.forEach(ServerCall::drain);
  }

  /** Throws if the query must end. For work that may go on for long without reading a stream. */
  public void checkpoint() {
    throwIfFailed();
    if (Thread.currentThread().isInterrupted()) {
      throw SortedError.SORTED_CANCELLED.exception("the reader was interrupted");
    }
    if (requireNonNull(callOptions.getDeadline()).isExpired()) {
      throw QueryErrorCode.EXECUTION_TIMEOUT.asException(
          SORTED_SERVER_FAILED.message("the query did not finish within timeoutMs"));
    }
  }

  @Override
  public void close() {
    calls.forEach(ServerCall::stop);
  }

  Credentials credentials() {
    return channels.credentials();
  }

  /** The server holds its segments by now. Later, a check would also see those dropped since. */
  void onBlock(ServerCall call) {
    if (mayStopEarly) {
      check(call);
    }
  }

  void fail(QueryException cause) {
    if (failure.compareAndSet(null, cause)) {
      calls.forEach(ServerCall::wake);
    }
  }

  void throwIfFailed() {
    QueryException cause = failure.get();
    if (cause != null) {
      throw cause;
    }
  }

  /** Asks once for the same segments and no rows, which gives a report at once. */
  private ServerCall check(ServerCall call) {
    return checks.computeIfAbsent(
        call,
        checked -> {
          PinotQuery none = checked.query().deepCopy();
          none.setLimit(0);
          none.unsetOrderByList();
          none.unsetFilterExpression();
          return send(checked.route(), none, new Statistics());
        });
  }

  private ServerCall send(Route route, PinotQuery query, Statistics counts) {
    ServerCall call =
        new ServerCall(
            this,
            route,
            query,
            counts,
            channels
                .to(route.server(), readAhead)
                .newCall(PinotQueryServerGrpc.getSubmitMethod(), callOptions));
    calls.add(call);
    call.start(request(route, query));
    return call;
  }

  /** The query goes as Pinot's parsed form, so no name or literal is ever quoted back into SQL. */
  private ServerRequest request(Route route, PinotQuery query) {
    PinotQuery routed = query.deepCopy();
    requireNonNull(routed.getDataSource()).setTableName(route.tableWithType());
    routed.setQueryOptions(readAhead.addTo(requireNonNull(query.getQueryOptions())));
    Expression filter = routed.getFilterExpression();
    if (route.timeFilter() != null) {
      routed.setFilterExpression(
          filter == null
              ? route.timeFilter()
              : RequestUtils.getFunctionExpression(
                  FilterKind.AND.name(), filter, route.timeFilter()));
    }
    ServerRequest.Builder request =
        new ServerGrpcRequestBuilder()
                .setRequestId(ThreadLocalRandom.current().nextLong(Long.MAX_VALUE))
                .setBrokerId(CLIENT_ID)
                .setEnableStreaming(true)
                .setBrokerRequest(CalciteSqlCompiler.convertToBrokerRequest(routed))
                .setSegments(route.segments())
                .build()
                .toBuilder();
    credentials().authorization().ifPresent(token -> request.putMetadata("authorization", token));
    return request.build();
  }
}

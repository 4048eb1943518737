package io.pinotsorted.client.wire;

import static io.pinotsorted.client.error.ClientError.SORTED_SERVER_FAILED;
import static java.util.Objects.requireNonNull;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.core.config.NodeOptions;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.protocol.SeekOptions;
import io.pinotsorted.core.stream.KeyRanges;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.proto.PinotQueryServerGrpc;
import org.apache.pinot.common.proto.Server.ServerRequest;
import org.apache.pinot.common.proto.Server.ServerResponse;
import org.apache.pinot.common.request.Expression;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.common.utils.grpc.ServerGrpcRequestBuilder;
import org.apache.pinot.common.utils.request.RequestUtils;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.spi.utils.CommonConstants.Query.Request.MetadataKeys;
import org.apache.pinot.sql.FilterKind;
import org.apache.pinot.sql.parsers.CalciteSqlCompiler;
import org.jspecify.annotations.Nullable;

/** The calls of one query. They share a deadline, and the death of one wakes a wait for any. */
public final class CallGroup implements AutoCloseable {
  /** Lets a server report its own time-out, which says more than the client's. */
  private static final long DEADLINE_GRACE_MILLIS = 2000;

  private static final int SEGMENTS_OF_A_SEEK = 8;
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
    this.callOptions = withinTimeOf(options);
  }

  static CallOptions withinTimeOf(Map<String, String> queryOptions) {
    long timeout = requireNonNull(QueryOptionsUtils.getTimeoutMs(queryOptions));
    return CallOptions.DEFAULT.withDeadlineAfter(
        timeout + DEADLINE_GRACE_MILLIS, TimeUnit.MILLISECONDS);
  }

  public Statistics statistics() {
    return statistics;
  }

  /** Sends {@code query} for the segments of {@code route}. */
  public ServerCall start(Route route, PinotQuery query) {
    PinotQuery named = query.deepCopy();
    named.putToQueryOptions(SeekOptions.SCAN, UUID.randomUUID().toString());
    if (readAhead.takesColumnBlocks()) {
      named.putToQueryOptions(NodeOptions.COLUMN_BLOCKS, "true");
    }
    ServerCall call = send(route, named, statistics);
    statistics.add(Statistics.STREAMS, 1);
    return call;
  }

  /** Waits for the answer as one block, which unlike a stream has a schema even with no rows. */
  DataTable answerWhole(Route route, PinotQuery query) {
    ServerRequest request = request(route, route.segments(), query);
    return send(
            route,
            query,
            new Statistics(),
            request.toBuilder().putMetadata(MetadataKeys.ENABLE_STREAMING, "false").build())
        .report();
  }

  /** Call it before reading, if the servers may have many rows left at the end. */
  public void expectEarlyStop() {
    mayStopEarly = true;
  }

  /**
   * Fails if the rows so far cannot be trusted. A server reports a missing segment only after its
   * last row, so a check stands in for its report.
   */
  public void verify() {
    scans()
        .filter(call -> call.isOpen() || call.wasStopped())
        .map(this::check)
        .toList()
        .forEach(ServerCall::drain);
  }

  /**
   * Ends every call, and fails if any had a fault. Reading one to its report is cheap if it has a
   * limit.
   */
  public void finish() {
    scans().forEach(mayStopEarly ? ServerCall::stop : ServerCall::drain);
    verify();
  }

  private Stream<ServerCall> scans() {
    return calls.stream().filter(call -> !checks.containsValue(call));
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
    if (mayStopEarly && !checks.containsValue(call)) {
      check(call);
    }
  }

  /**
   * The keys ride on a query for no rows, whose answer does not matter: a server that misses them,
   * or is of a release that knows no seeks, only sends more than it need.
   */
  CompletableFuture<?> seek(ServerCall scan, KeyRanges wanted) {
    CompletableFuture<Status> answered = new CompletableFuture<>();
    PinotQuery carrier = withNoRows(scan.query());
    carrier.putToQueryOptions(SeekOptions.KEYS, SeekOptions.encode(wanted));
    ClientCall<ServerRequest, ServerResponse> call = newCall(scan.route());
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onClose(Status status, Metadata trailers) {
            answered.complete(status);
          }
        },
        new Metadata());
    call.request(Integer.MAX_VALUE);
    // The plan maker is reached as long as one segment is there and has rows.
    List<String> some = scan.route().segments().stream().limit(SEGMENTS_OF_A_SEEK).toList();
    call.sendMessage(request(scan.route(), some, carrier));
    call.halfClose();
    statistics.add(Statistics.SEEKS, 1);
    return answered;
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
        call, checked -> send(checked.route(), withNoRows(checked.query()), new Statistics()));
  }

  private static PinotQuery withNoRows(PinotQuery query) {
    PinotQuery none = query.deepCopy();
    none.setLimit(0);
    none.unsetOrderByList();
    none.unsetFilterExpression();
    return none;
  }

  private ServerCall send(Route route, PinotQuery query, Statistics counts) {
    return send(route, query, counts, request(route, route.segments(), query));
  }

  private ServerCall send(Route route, PinotQuery query, Statistics counts, ServerRequest request) {
    ServerCall call = new ServerCall(this, route, query, counts, newCall(route));
    calls.add(call);
    call.start(request);
    return call;
  }

  private ClientCall<ServerRequest, ServerResponse> newCall(Route route) {
    return channels
        .to(route.server(), readAhead)
        .newCall(PinotQueryServerGrpc.getSubmitMethod(), callOptions);
  }

  /** The query goes as Pinot's parsed form, so no name or literal is ever quoted back into SQL. */
  private ServerRequest request(Route route, List<String> segments, PinotQuery query) {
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
                .setSegments(segments)
                .build()
                .toBuilder();
    credentials()
        .authorization()
        .ifPresent(token -> request.putMetadata(Credentials.METADATA_KEY, token));
    return request.build();
  }
}

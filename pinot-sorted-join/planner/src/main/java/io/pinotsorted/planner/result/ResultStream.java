package io.pinotsorted.planner.result;

import com.google.protobuf.UnsafeByteOperations;
import io.grpc.Context;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.config.Syntax;
import io.pinotsorted.core.flow.ReaderPace;
import io.pinotsorted.core.flow.ShutdownWatch;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.OrderedStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.apache.pinot.common.metrics.BrokerMeter;
import org.apache.pinot.common.metrics.BrokerMetrics;
import org.apache.pinot.common.proto.Broker;
import org.apache.pinot.common.response.BrokerResponse;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.query.QueryExecutionContext;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.sql.parsers.SqlNodeAndOptions;
import org.jspecify.annotations.Nullable;

/**
 * One call to a broker's gRPC endpoint. Pinot serves it as ever, on one thread, but the rows leave
 * from within the query, so that Pinot is left with a result of none.
 *
 * <pre>
 *   serve ─► Pinot's endpoint ─► answer ─► Pinot's reducer ─► passOn ═══ rows ═══► client
 *                   └─ its messages, after the query ─► this observer ─ the end ─►
 * </pre>
 */
public abstract class ResultStream implements StreamObserver<Broker.BrokerResponse> {
  public static final ServerKey<Integer> MAX_WAITING_STREAMS =
      new ServerKey<>(
          "pinot.broker.", "sorted.max.waiting.streams", Syntax.integer(1, 100_000), 64);

  private static final ThreadLocal<@Nullable ResultStream> CURRENT = new ThreadLocal<>();

  final ServerCallStreamObserver<Broker.BrokerResponse> client;
  private final ReaderPace pace;
  private final Context call = Context.current();
  private long rowsSent;

  ResultStream(ServerCallStreamObserver<Broker.BrokerResponse> client, ReaderPace pace) {
    this.client = client;
    this.pace = pace;
  }

  /** {@code pinots} is the endpoint as Pinot has it. */
  public static void serve(
      Broker.BrokerRequest request,
      StreamObserver<Broker.BrokerResponse> observer,
      ReaderPace pace,
      BiConsumer<Broker.BrokerRequest, StreamObserver<Broker.BrokerResponse>> pinots) {
    ServerCallStreamObserver<Broker.BrokerResponse> client =
        (ServerCallStreamObserver<Broker.BrokerResponse>) observer;
    Map<String, String> metadata = request.getMetadataMap();
    String sql = metadata.get(ReaderProtocol.SQL);
    ResultStream stream =
        sql == null
            ? new RowStream(client, pace, metadata)
            : new ColumnStream(client, pace, metadata.get(ReaderProtocol.VERSION));
    CURRENT.set(stream);
    try {
      // In the call's own context, gRPC would drop the word to the servers that its client has
      // gone.
      Context.current()
          .fork()
          .run(
              () ->
                  pinots.accept(
                      sql == null ? request : request.toBuilder().setSql(sql).build(), stream));
    } finally {
      CURRENT.remove();
    }
  }

  /** Null unless this thread serves a gRPC call. */
  public static @Nullable ResultStream current() {
    return CURRENT.get();
  }

  /** Has {@code handler} run the statement, and notes how that ended. */
  public abstract BrokerResponse answer(
      SqlNodeAndOptions statement, Callable<BrokerResponse> handler) throws Exception;

  /** Whether its client can read nothing but a stream. */
  public abstract boolean isRequired();

  /** Whether the rows of a multi-stage statement are to be streamed. */
  public abstract boolean takes(SqlNodeAndOptions statement);

  /** Whether the client has been sent anything, so that the query cannot be run again. */
  public abstract boolean hasBegun();

  public final long rowsSent() {
    return rowsSent;
  }

  /**
   * Sends the rows at the client's pace, on the query's thread. Returns those that Pinot is to send
   * in its own way, as they were too few to begin a stream.
   */
  public final Batch passOn(
      OrderedStream rows, DataSchema schema, ResultShape shape, long blockBytes) {
    QueryExecutionContext query = QueryThreadContext.get().getExecutionContext();
    // The client may go while no row comes, as below a sort.
    Context.CancellationListener onGone =
        gone -> query.terminate(QueryErrorCode.QUERY_CANCELLATION, "The gRPC reader has gone");
    call.addListener(onGone, Runnable::run);
    ShutdownWatch.start(call);
    try {
      return write(rows, schema, shape, blockBytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      call.removeListener(onGone);
    }
  }

  /** As {@link #passOn}. */
  abstract Batch write(OrderedStream rows, DataSchema schema, ResultShape shape, long blockBytes)
      throws IOException;

  /** Waits until the client has room, within the query's time. */
  final void sendRows(Broker.BrokerResponse.Builder message, int count) {
    pace.await(
        client::isReady,
        call,
        QueryThreadContext.get().getExecutionContext().getActiveDeadlineMs());
    send(message);
    rowsSent += count;
  }

  final void send(Broker.BrokerResponse.Builder message) {
    Broker.BrokerResponse built = message.build();
    client.onNext(built);
    BrokerMetrics.get()
        .addMeteredGlobalValue(BrokerMeter.GRPC_BYTES_SENT, built.getSerializedSize());
  }

  /** The array is kept. */
  static Broker.BrokerResponse.Builder message(byte[] payload) {
    return Broker.BrokerResponse.newBuilder().setPayload(UnsafeByteOperations.unsafeWrap(payload));
  }

  @Override
  public final void onError(Throwable failure) {
    client.onError(failure);
  }
}

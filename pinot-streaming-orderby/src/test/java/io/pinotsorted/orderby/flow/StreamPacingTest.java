package io.pinotsorted.orderby.flow;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import io.grpc.Context;
import io.grpc.stub.ServerCallStreamObserver;
import io.pinotsorted.core.flow.ReaderPace;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.common.proto.Server.ServerResponse;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.request.context.utils.QueryContextConverterUtils;
import org.apache.pinot.core.transport.grpc.GrpcResultsBlockStreamer;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.testng.annotations.AfterClass;
import org.testng.annotations.Test;

/** Uses Pinot's real streamer, so these tests also pin the private field that pacing reads. */
@Test(timeOut = 60_000)
public class StreamPacingTest {
  private static final long LONG_ENOUGH_MS = 120_000;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterClass
  void stopThreads() {
    threads.shutdownNow();
  }

  public void otherStreamersAreLeftAlone() {
    ResultsBlockStreamer other = block -> {};
    assertSame(pacing(1).pace(other, query(LONG_ENOUGH_MS)), other);
  }

  public void aBlockWaitsUntilTheReaderHasRoom() throws Exception {
    StreamPacing pacing = pacing(1);
    Call call = new Call();
    Future<?> send = send(pacing, call, LONG_ENOUGH_MS);
    awaitWaiting(pacing);
    assertEquals(call.sent.get(), 0);
    call.ready = true;
    send.get();
    assertEquals(call.sent.get(), 1);
    assertEquals(pacing.waitingStreams(), 0);
  }

  public void aVanishedReaderEndsTheWait() throws Exception {
    StreamPacing pacing = pacing(1);
    Call call = new Call();
    Future<?> send = send(pacing, call, LONG_ENOUGH_MS);
    awaitWaiting(pacing);
    call.context.cancel(null);
    assertEquals(failure(send).getErrorCode(), QueryErrorCode.QUERY_CANCELLATION);
    assertEquals(call.sent.get(), 0);
    assertEquals(pacing.waitingStreams(), 0);
  }

  public void theDeadlineEndsTheWait() {
    assertEquals(
        failure(send(pacing(1), new Call(), 50)).getErrorCode(), QueryErrorCode.EXECUTION_TIMEOUT);
  }

  public void aKilledQueryEndsTheWait() {
    try (QueryThreadContext thread = QueryThreadContext.openForSseTest()) {
      thread.getExecutionContext().terminate(QueryErrorCode.SERVER_RESOURCE_LIMIT_EXCEEDED, "kill");
      QueryException error =
          expectThrows(QueryException.class, () -> sendNow(pacing(1), new Call(), 5_000));
      assertEquals(error.getErrorCode(), QueryErrorCode.SERVER_RESOURCE_LIMIT_EXCEEDED);
    }
  }

  public void pastTheCapAStalledStreamIsRefusedAndAReadyOneIsNot() throws Exception {
    StreamPacing pacing = pacing(1);
    Call first = new Call();
    Future<?> stalled = send(pacing, first, LONG_ENOUGH_MS);
    awaitWaiting(pacing);

    String message = failure(send(pacing, new Call(), LONG_ENOUGH_MS)).getMessage();
    assertTrue(message.startsWith("SORTED_TOO_MANY_WAITING_STREAMS"), message);
    assertTrue(message.contains(StreamPacing.MAX_WAITING_STREAMS.fullName()), message);
    assertEquals(pacing.waitingStreams(), 1);

    Call healthy = new Call();
    healthy.ready = true;
    send(pacing, healthy, LONG_ENOUGH_MS).get();
    first.ready = true;
    stalled.get();
    assertEquals(healthy.sent.get() + first.sent.get(), 2);
  }

  public void aShortPauseNeedsNoSlot() throws Exception {
    StreamPacing full = pacing(GrpcCalls.OBSERVER_FIELD, 0, TimeUnit.HOURS.toNanos(1));
    Call call = new Call();
    Future<?> send = send(full, call, LONG_ENOUGH_MS);
    while (call.polls.get() < 3 && !send.isDone()) {
      Thread.sleep(1);
    }
    call.ready = true;
    send.get();
    assertEquals(call.sent.get(), 1);
  }

  public void withoutTheFieldBlocksFlowAndAVanishedReaderStillStopsThem() throws Exception {
    for (String field : List.of("_renamed", "_serverMetrics")) {
      StreamPacing degraded = pacing(field, 1, 0);
      Call call = new Call();
      send(degraded, call, LONG_ENOUGH_MS).get();
      assertEquals(call.sent.get(), 1);
      call.context.cancel(null);
      assertEquals(
          failure(send(degraded, call, LONG_ENOUGH_MS)).getErrorCode(),
          QueryErrorCode.QUERY_CANCELLATION);
    }
  }

  public void aBadCapFailsTheStart() {
    PinotConfiguration config =
        new PinotConfiguration(Map.of(StreamPacing.MAX_WAITING_STREAMS.name(), "0"));
    QueryException error =
        expectThrows(QueryException.class, () -> StreamPacing.fromConfig(config));
    assertTrue(error.getMessage().startsWith("SORTED_BAD_CONFIG"), error.getMessage());
  }

  private static StreamPacing pacing(int maxWaiting) {
    return pacing(GrpcCalls.OBSERVER_FIELD, maxWaiting, 0);
  }

  private static StreamPacing pacing(String field, int maxWaiting, long graceNanos) {
    return new StreamPacing(
        new GrpcCalls(field),
        new ReaderPace(StreamPacing.MAX_WAITING_STREAMS.fullName(), maxWaiting, graceNanos));
  }

  private static QueryContext query(long timeoutMs) {
    QueryContext query = QueryContextConverterUtils.getQueryContext("SELECT k FROM t ORDER BY k");
    query.setEndTimeMs(System.currentTimeMillis() + timeoutMs);
    return query;
  }

  private Future<?> send(StreamPacing pacing, Call call, long timeoutMs) {
    return threads.submit(
        call.context.wrap(
            () -> {
              sendNow(pacing, call, timeoutMs);
              return null;
            }));
  }

  private static void sendNow(StreamPacing pacing, Call call, long timeoutMs) throws Exception {
    QueryContext query = query(timeoutMs);
    DataSchema schema =
        new DataSchema(new String[] {"k"}, new ColumnDataType[] {ColumnDataType.INT});
    pacing
        .pace(new GrpcResultsBlockStreamer(call, ServerMetrics.get()), query)
        .send(new SelectionResultsBlock(schema, List.of(), query));
  }

  private static void awaitWaiting(StreamPacing pacing) throws InterruptedException {
    while (pacing.waitingStreams() == 0) {
      Thread.sleep(1);
    }
  }

  private static QueryException failure(Future<?> send) {
    return (QueryException) expectThrows(ExecutionException.class, send::get).getCause();
  }

  /** The server's end of a call whose reader starts out stalled. */
  private static final class Call extends ServerCallStreamObserver<ServerResponse> {
    final Context.CancellableContext context = Context.ROOT.withCancellation();
    final AtomicInteger sent = new AtomicInteger();
    final AtomicInteger polls = new AtomicInteger();
    volatile boolean ready;

    @Override
    public boolean isReady() {
      polls.incrementAndGet();
      return ready;
    }

    @Override
    public void onNext(ServerResponse response) {
      sent.incrementAndGet();
    }

    @Override
    public boolean isCancelled() {
      return context.isCancelled();
    }

    @Override
    public void setOnCancelHandler(Runnable handler) {}

    @Override
    public void setCompression(String compression) {}

    @Override
    public void setOnReadyHandler(Runnable handler) {}

    @Override
    public void disableAutoInboundFlowControl() {}

    @Override
    public void request(int count) {}

    @Override
    public void setMessageCompression(boolean enable) {}

    @Override
    public void onError(Throwable error) {}

    @Override
    public void onCompleted() {}
  }
}

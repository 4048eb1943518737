package io.pinotsorted.orderby.flow;

import io.grpc.Context;
import io.pinotsorted.core.config.ServerKey;
import io.pinotsorted.core.config.Syntax;
import io.pinotsorted.core.flow.ReaderPace;
import io.pinotsorted.core.flow.ShutdownWatch;
import java.util.function.BooleanSupplier;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.transport.grpc.GrpcResultsBlockStreamer;
import org.apache.pinot.spi.env.PinotConfiguration;

/** Makes a server's gRPC stream go at its {@link ReaderPace reader's pace}. */
public final class StreamPacing {
  public static final ServerKey<Integer> MAX_WAITING_STREAMS =
      new ServerKey<>("sorted.selection.merge.max.waiting.streams", Syntax.integer(1, 100_000), 64);

  private final GrpcCalls calls;
  private final ReaderPace readers;

  StreamPacing(GrpcCalls calls, ReaderPace readers) {
    this.calls = calls;
    this.readers = readers;
  }

  /** Call once, at start-up: the cap holds among the streams of one instance. */
  public static StreamPacing fromConfig(PinotConfiguration config) {
    return new StreamPacing(
        new GrpcCalls(GrpcCalls.OBSERVER_FIELD), ReaderPace.cappedBy(MAX_WAITING_STREAMS, config));
  }

  /**
   * Returns a streamer whose {@code send} waits until the reader has room, and throws if the reader
   * has gone or the query must end. Any other kind of streamer is returned as it is. Call this on
   * the thread that Pinot plans on, which carries the call's context.
   */
  public ResultsBlockStreamer pace(ResultsBlockStreamer streamer, QueryContext query) {
    if (!(streamer instanceof GrpcResultsBlockStreamer grpcStreamer)) {
      return streamer;
    }
    BooleanSupplier ready = calls.readiness(grpcStreamer);
    Context call = Context.current();
    ShutdownWatch.start(call);
    return block -> {
      readers.await(ready, call, query.getEndTimeMs());
      streamer.send(block);
    };
  }

  int waitingStreams() {
    return readers.waitingStreams();
  }
}

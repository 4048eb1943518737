package io.pinotsorted.multistage;

import io.grpc.stub.StreamObserver;
import io.pinotsorted.core.flow.ReaderPace;
import io.pinotsorted.planner.result.ResultStream;
import org.apache.pinot.broker.grpc.BrokerGrpcServer;
import org.apache.pinot.broker.requesthandler.BrokerRequestHandler;
import org.apache.pinot.common.metrics.BrokerMetrics;
import org.apache.pinot.common.proto.Broker;
import org.apache.pinot.spi.env.PinotConfiguration;

/**
 * Pinot's gRPC endpoint, with its port, TLS and messages. Each call gets a {@link ResultStream}.
 */
final class StreamingGrpcServer extends BrokerGrpcServer {
  private final ReaderPace pace;

  StreamingGrpcServer(
      PinotConfiguration config,
      String brokerId,
      BrokerMetrics metrics,
      BrokerRequestHandler handler,
      ReaderPace pace) {
    super(config, brokerId, metrics, handler);
    this.pace = pace;
  }

  @Override
  public void submit(Broker.BrokerRequest request, StreamObserver<Broker.BrokerResponse> client) {
    ResultStream.serve(request, client, pace, super::submit);
  }
}

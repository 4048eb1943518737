package io.pinotsorted.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import io.grpc.ClientCall;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.pinotsorted.client.catalog.Brokers;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.sql.Statement;
import io.pinotsorted.core.codec.Wire;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderCheck;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.planner.result.ReaderProtocol;
import io.pinotsorted.planner.result.ResultShape;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.common.proto.Broker;
import org.apache.pinot.common.proto.PinotQueryBrokerGrpc;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.spi.utils.CommonConstants;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.apache.pinot.spi.utils.JsonUtils;
import org.jspecify.annotations.Nullable;

/**
 * A broker's answer to one query, in the {@link ReaderProtocol}. It has succeeded only when a
 * report with no error has come. A batch is asked for only as the last is taken, which makes the
 * broker wait.
 */
public final class BrokerCall implements OrderedStream {
  private final BrokerFailures failures;
  private final ClientCall<Broker.BrokerRequest, Broker.BrokerResponse> call;
  private final Iterator<Broker.BrokerResponse> replies;
  private final Statistics statistics = new Statistics();
  private final DataSchema schema;
  private final ResultShape shape;
  private final KeyOrder order;
  private final OrderCheck check;

  private boolean ended;

  private BrokerCall(
      ClientCall<Broker.BrokerRequest, Broker.BrokerResponse> call,
      Broker.BrokerRequest request,
      BrokerFailures failures)
      throws IOException {
    this.failures = failures;
    this.call = call;
    this.replies = ClientCalls.blockingServerStreamingCall(call, request);
    Broker.BrokerResponse first = take(replies, failures, false);
    String kind = first.getMetadataOrDefault(ReaderProtocol.KIND, "");
    if (kind.isEmpty()) {
      throw failures.noPlugin();
    }
    if (kind.equals(ReaderProtocol.REPORT)) {
      failures.check(reportIn(first));
      throw failures.failed("gave no result");
    }
    schema = DataSchema.fromBytes(first.getPayload().asReadOnlyByteBuffer());
    shape = ResultShape.fromText(first.getMetadataOrThrow(ReaderProtocol.SHAPE));
    order = new KeyOrder(shape.order());
    check = new OrderCheck(failures.broker(), order);
    statistics.add(Statistics.STREAMS, 1);
    statistics.add(Statistics.BYTES_SPILLED, 0);
  }

  /** Waits until the query has its first row, or has ended. */
  public static BrokerCall start(Channels channels, Brokers.Endpoint broker, Statement statement) {
    BrokerFailures failures = new BrokerFailures("broker " + broker.name(), channels.credentials());
    if (broker.grpcPort() <= 0) {
      throw failures.noPort();
    }
    ClientCall<Broker.BrokerRequest, Broker.BrokerResponse> call =
        channels
            .to(
                InetSocketAddress.createUnresolved(broker.host(), broker.grpcPort()),
                ReadAhead.FULL)
            .newCall(
                PinotQueryBrokerGrpc.getSubmitMethod(),
                CallGroup.withinTimeOf(statement.options()));
    try {
      return new BrokerCall(call, request(statement, channels.credentials()), failures);
    } catch (IOException | RuntimeException e) {
      call.cancel("The query did not begin", null);
      throw e instanceof RuntimeException own ? own : failures.unreadable(e);
    }
  }

  /** Of the batches, which may have more columns than the result. */
  public DataSchema schema() {
    return schema;
  }

  public ResultShape shape() {
    return shape;
  }

  public Statistics statistics() {
    return statistics;
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    if (ended) {
      return null;
    }
    Broker.BrokerResponse reply = take(replies, failures, true);
    if (reply.getMetadataOrDefault(ReaderProtocol.KIND, "").equals(ReaderProtocol.ROWS)) {
      Batch batch =
          Wire.decodeBatch(reply.getPayload().toByteArray(), schema.getStoredColumnDataTypes());
      statistics.add(Statistics.ROWS_RECEIVED, batch.size());
      return check.check(batch);
    }
    ended = true;
    try {
      JsonNode report = reportIn(reply);
      failures.check(report);
      Map<String, String> counts = new HashMap<>();
      report.properties().forEach(count -> counts.put(count.getKey(), count.getValue().asText()));
      statistics.addReport(counts);
      return null;
    } catch (IOException e) {
      throw failures.unreadable(e);
    }
  }

  @Override
  public void close() {
    if (!ended) {
      ended = true;
      statistics.add(Statistics.STREAMS_STOPPED, 1);
      call.cancel("The reader has enough", null);
    }
  }

  /** The SQL goes as the user wrote it, and its own options beat these. */
  private static Broker.BrokerRequest request(Statement statement, Credentials credentials) {
    Broker.BrokerRequest.Builder request =
        Broker.BrokerRequest.newBuilder()
            .setSql(ReaderProtocol.STAND_IN)
            .putMetadata(ReaderProtocol.SQL, statement.text())
            .putMetadata(ReaderProtocol.VERSION, ReaderProtocol.THIS_VERSION)
            .putMetadata(
                CommonConstants.Broker.Request.QUERY_OPTIONS,
                Stream.of(QueryOptionKey.ENABLE_NULL_HANDLING, QueryOptionKey.TIMEOUT_MS)
                    .map(name -> name + "=" + statement.options().get(name))
                    .collect(Collectors.joining(";")));
    credentials
        .authorization()
        .ifPresent(token -> request.putMetadata(Credentials.METADATA_KEY, token));
    return request.build();
  }

  private static Broker.BrokerResponse take(
      Iterator<Broker.BrokerResponse> replies, BrokerFailures failures, boolean begun) {
    try {
      if (replies.hasNext()) {
        return replies.next();
      }
    } catch (StatusRuntimeException e) {
      throw Thread.currentThread().isInterrupted()
          ? SortedError.SORTED_CANCELLED.exception("the reader was interrupted", e)
          : failures.closed(e.getStatus(), begun);
    }
    throw failures.failed("ended its stream without a final report");
  }

  private static JsonNode reportIn(Broker.BrokerResponse reply) throws IOException {
    return JsonUtils.stringToJsonNode(reply.getPayload().toStringUtf8());
  }
}

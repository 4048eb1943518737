package io.pinotsorted.planner.result;

import io.grpc.stub.ServerCallStreamObserver;
import io.pinotsorted.core.codec.Wire;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.flow.ReaderPace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.planner.config.PlanError;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import javax.ws.rs.WebApplicationException;
import org.apache.calcite.sql.SqlKind;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.common.proto.Broker;
import org.apache.pinot.common.response.BrokerResponse;
import org.apache.pinot.common.response.broker.BrokerResponseNative;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.apache.pinot.sql.parsers.SqlNodeAndOptions;
import org.jspecify.annotations.Nullable;

/** A stream to the ordered reader, in the {@link ReaderProtocol}. */
final class ColumnStream extends ResultStream {
  private static final DataSchema PLAN =
      new DataSchema(new String[] {"plan"}, new ColumnDataType[] {ColumnDataType.STRING});

  private final @Nullable String version;
  private boolean begun;
  private boolean reported;

  ColumnStream(
      ServerCallStreamObserver<Broker.BrokerResponse> client,
      ReaderPace pace,
      @Nullable String version) {
    super(client, pace);
    this.version = version;
  }

  /** It throws nothing, as Pinot's endpoint would then log the request with its token. */
  @Override
  public BrokerResponse answer(SqlNodeAndOptions statement, Callable<BrokerResponse> handler) {
    if (!ReaderProtocol.THIS_VERSION.equals(version)) {
      PlanError mismatch = PlanError.SORTED_PROTOCOL_MISMATCH;
      return new BrokerResponseNative(
          mismatch.pinotCode(),
          mismatch.message(
              "The reader speaks version %s, and this broker's plugin %s. Give both the same release"
                  .formatted(version, ReaderProtocol.THIS_VERSION)));
    }
    Map<String, String> options = statement.getOptions();
    options.keySet().removeAll(List.of(QueryOptionKey.GET_CURSOR, QueryOptionKey.DROP_RESULTS));
    options.put(QueryOptionKey.USE_MULTISTAGE_ENGINE, "true");
    SortedExecution.set(options, MergeMode.ON);
    try {
      BrokerResponse response = handler.call();
      ResultTable result = response.getResultTable();
      if (result != null && statement.getSqlNode().getKind() == SqlKind.EXPLAIN) {
        sendPlan(result);
      }
      return response;
    } catch (Exception e) {
      boolean denied =
          e instanceof WebApplicationException refusal
              && Set.of(HttpURLConnection.HTTP_UNAUTHORIZED, HttpURLConnection.HTTP_FORBIDDEN)
                  .contains(refusal.getResponse().getStatus());
      return new BrokerResponseNative(
          denied ? QueryErrorCode.ACCESS_DENIED : QueryErrorCode.INTERNAL,
          ExceptionUtils.getRootCauseMessage(e));
    }
  }

  @Override
  public boolean isRequired() {
    return true;
  }

  @Override
  public boolean takes(SqlNodeAndOptions statement) {
    return statement.getSqlNode().getKind() != SqlKind.EXPLAIN;
  }

  @Override
  public boolean hasBegun() {
    return begun;
  }

  @Override
  Batch write(OrderedStream rows, DataSchema schema, ResultShape shape, long blockBytes)
      throws IOException {
    for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
      if (!batch.isEmpty()) {
        begin(schema, shape);
        sendRows(rowsOf(batch), batch.size());
      }
    }
    begin(schema, shape);
    return Batch.EMPTY;
  }

  /** Pinot's first message has all but the schema and the rows. */
  @Override
  public void onNext(Broker.BrokerResponse pinots) {
    if (!reported) {
      reported = true;
      client.onNext(
          pinots.toBuilder().putMetadata(ReaderProtocol.KIND, ReaderProtocol.REPORT).build());
    }
  }

  @Override
  public void onCompleted() {
    client.onCompleted();
  }

  /** A row for each line, as in the reader's own plans. */
  private void sendPlan(ResultTable explained) throws IOException {
    int column = List.of(explained.getDataSchema().getColumnNames()).indexOf("PLAN");
    List<@Nullable Object[]> lines = new ArrayList<>();
    explained
        .getRows()
        .get(0)[column]
        .toString()
        .lines()
        .forEach(it -> lines.add(new Object[] {it}));
    begin(PLAN, new ResultShape(List.of(PLAN.getColumnNames()), List.of(0), List.of()));
    send(rowsOf(BatchRows.toBatch(lines, PLAN.getStoredColumnDataTypes())));
  }

  private void begin(DataSchema schema, ResultShape shape) throws IOException {
    if (!begun) {
      begun = true;
      send(
          message(schema.toBytes())
              .putMetadata(ReaderProtocol.KIND, ReaderProtocol.HEADER)
              .putMetadata(ReaderProtocol.SHAPE, shape.toText()));
    }
  }

  private static Broker.BrokerResponse.Builder rowsOf(Batch batch) {
    return message(Wire.encode(batch.withBound(Key.START)))
        .putMetadata(ReaderProtocol.KIND, ReaderProtocol.ROWS);
  }
}

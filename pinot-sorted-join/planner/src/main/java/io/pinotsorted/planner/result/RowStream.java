package io.pinotsorted.planner.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.pinotsorted.core.flow.ReaderPace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.OrderedStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.common.compression.CompressionFactory;
import org.apache.pinot.common.proto.Broker;
import org.apache.pinot.common.response.BrokerResponse;
import org.apache.pinot.common.response.broker.BrokerResponseNativeV2;
import org.apache.pinot.common.response.broker.QueryProcessingException;
import org.apache.pinot.common.response.broker.ResultTable;
import org.apache.pinot.common.response.encoder.ResponseEncoderFactory;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.spi.query.QueryExecutionContext;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Grpc;
import org.apache.pinot.sql.parsers.SqlNodeAndOptions;
import org.jspecify.annotations.Nullable;

/**
 * A stream in Pinot's wire format: a response with no rows, the schema, and blocks of rows. The
 * statistics come first in that format, so a result that fills no block is left to Pinot, and keeps
 * them.
 */
final class RowStream extends ResultStream {
  /** A client takes at most 8 KB of headers, in which one character can be nine bytes. */
  private static final int LONGEST_ERROR = 800;

  private final Map<String, String> request;
  private boolean begun;
  private @Nullable QueryProcessingException failure;

  /** {@code request} is its metadata. */
  RowStream(
      ServerCallStreamObserver<Broker.BrokerResponse> client,
      ReaderPace pace,
      Map<String, String> request) {
    super(client, pace);
    this.request = request;
  }

  @Override
  public BrokerResponse answer(SqlNodeAndOptions statement, Callable<BrokerResponse> handler)
      throws Exception {
    BrokerResponse response = handler.call();
    failure = response.getExceptions().stream().findFirst().orElse(null);
    return response;
  }

  @Override
  public boolean isRequired() {
    return false;
  }

  /**
   * A query with a small limit is better off with the cheapest plan, and a second run if need be.
   */
  @Override
  public boolean takes(SqlNodeAndOptions statement) {
    SqlNode sql = statement.getSqlNode();
    return sql.getKind() != SqlKind.EXPLAIN
        && !QueryOptionsUtils.isGetCursor(statement.getOptions())
        && !QueryOptionsUtils.shouldDropResults(statement.getOptions())
        && !(sql instanceof SqlOrderBy top
            && top.fetch instanceof SqlNumericLiteral limit
            && limit.getValueAs(BigDecimal.class).doubleValue() <= Grpc.DEFAULT_BLOCK_ROW_SIZE);
  }

  @Override
  public boolean hasBegun() {
    return begun;
  }

  @Override
  Batch write(OrderedStream rows, DataSchema schema, ResultShape shape, long blockBytes)
      throws IOException {
    int blockRows =
        Math.max(
            1, NumberUtils.toInt(request.get(Grpc.BLOCK_ROW_SIZE), Grpc.DEFAULT_BLOCK_ROW_SIZE));

    List<Batch> arrived = new ArrayList<>();
    long count = 0;
    long bytes = 0;
    for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
      for (int from = 0; from < batch.size(); ) {
        Batch part =
            batch.slice(from, from + (int) Math.min(batch.size() - from, blockRows - count));
        arrived.add(part);
        from += part.size();
        count += part.size();
        bytes += part.bytes();
        if (count == blockRows || bytes >= blockBytes) {
          sendBlock(Batch.concat(arrived), schema, shape);
          arrived = new ArrayList<>();
          count = 0;
          bytes = 0;
        }
      }
    }
    Batch rest = arrived.isEmpty() ? Batch.EMPTY : Batch.concat(arrived);
    if (begun && !rest.isEmpty()) {
      sendBlock(rest, schema, shape);
    }
    return begun ? Batch.EMPTY : rest;
  }

  @Override
  public void onNext(Broker.BrokerResponse pinots) {
    if (!begun) {
      client.onNext(pinots);
    }
  }

  /** Pinot's clients look for errors only in the first message, so a later one must be gRPC's. */
  @Override
  public void onCompleted() {
    if (begun && failure != null) {
      String cause =
          "The result is incomplete. Error %d: %s"
              .formatted(failure.getErrorCode(), failure.getMessage());
      client.onError(
          Status.INTERNAL
              .withDescription(StringUtils.abbreviate(cause, LONGEST_ERROR))
              .asRuntimeException());
    } else {
      client.onCompleted();
    }
  }

  private void sendBlock(Batch batch, DataSchema schema, ResultShape shape) throws IOException {
    ResultTable block = formatted(batch, schema, shape);
    String encoding = request.getOrDefault(Grpc.ENCODING, Grpc.DEFAULT_ENCODING);
    String compression = request.getOrDefault(Grpc.COMPRESSION, Grpc.DEFAULT_COMPRESSION);
    byte[] plain;
    byte[] compressed;
    try {
      plain =
          ResponseEncoderFactory.getResponseEncoder(encoding)
              .encodeResultTable(block, 0, batch.size());
      compressed = CompressionFactory.getCompressor(compression).compress(plain);
    } catch (Exception e) {
      throw new IOException("Cannot encode a block of rows: " + e.getMessage(), e);
    }
    if (!begun) {
      begin(block.getDataSchema());
    }
    sendRows(
        message(compressed)
            .putMetadata("originalSize", Integer.toString(plain.length))
            .putMetadata("compressedSize", Integer.toString(compressed.length))
            .putMetadata("rowSize", Integer.toString(batch.size()))
            .putMetadata(Grpc.COMPRESSION, compression)
            .putMetadata(Grpc.ENCODING, encoding),
        batch.size());
  }

  private void begin(DataSchema schema) throws IOException {
    QueryExecutionContext query = QueryThreadContext.get().getExecutionContext();
    BrokerResponse response = new BrokerResponseNativeV2();
    response.setRequestId(Long.toString(query.getRequestId()));
    response.setBrokerId(query.getBrokerId());
    begun = true;
    send(message(response.toMetadataJsonString().getBytes(UTF_8)));
    send(message(schema.toBytes()));
  }

  /** As Pinot's reducer gives its values to the encoders. */
  private static ResultTable formatted(Batch batch, DataSchema schema, ResultShape shape) {
    int[] columns = shape.columns().stream().mapToInt(Integer::intValue).toArray();
    ColumnDataType[] types =
        IntStream.of(columns).mapToObj(schema::getColumnDataType).toArray(ColumnDataType[]::new);
    @Nullable Object[][] rows = BatchRows.toRows(batch.project(columns));
    for (@Nullable Object[] row : rows) {
      for (int i = 0; i < types.length; i++) {
        Object value = row[i];
        row[i] = value == null ? null : types[i].format(types[i].toExternal(value));
      }
    }
    return new ResultTable(
        new DataSchema(shape.names().toArray(String[]::new), types), Arrays.asList(rows));
  }
}

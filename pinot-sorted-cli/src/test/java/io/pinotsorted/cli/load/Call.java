package io.pinotsorted.cli.load;

import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.pinotsorted.cli.embedded.EmbeddedServer;
import io.pinotsorted.cli.embedded.ProcessToken;
import io.pinotsorted.client.catalog.Credentials;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTableFactory;
import org.apache.pinot.common.proto.PinotQueryServerGrpc;
import org.apache.pinot.common.proto.Server.ServerRequest;
import org.apache.pinot.common.proto.Server.ServerResponse;
import org.apache.pinot.common.utils.grpc.ServerGrpcRequestBuilder;
import org.apache.pinot.core.query.selection.SelectionOperatorUtils;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.roaringbitmap.RoaringBitmap;

/** One selection over a connection of its own, read a block at a time with plain gRPC. */
final class Call implements AutoCloseable {
  /**
   * Far enough off that a query which the server fails to end shows as a leftover, and near enough
   * that one which hangs fails its test.
   */
  static final int NO_DEADLINE_MILLIS = 300_000;

  /** Small, so that a small table is enough to make the server wait for its reader. */
  private static final int WINDOW_BYTES = 16 * 1024;

  private static final AtomicLong NEXT_ID = new AtomicLong();

  private final long requestId = NEXT_ID.incrementAndGet();
  private final LiveTable table;
  private final Selection selection;
  private final History.Start start;
  private final ManagedChannel channel;
  private final Context.CancellableContext context = Context.ROOT.withCancellation();
  private final Iterator<ServerResponse> responses;
  private final List<Row> rows = new ArrayList<>();
  private final Map<QueryErrorCode, String> errors = new HashMap<>();
  private boolean ended;

  Call(
      EmbeddedServer server, LiveTable table, Selection selection, long timeoutMs, boolean streamed)
      throws Exception {
    this.table = table;
    this.selection = selection;
    start = table.start();
    ServerRequest request =
        new ServerGrpcRequestBuilder()
                .setRequestId(requestId)
                .setSql(
                    "SET timeoutMs=%d; SET sortedSelectionMergeSingleStage=true; %s"
                        .formatted(
                            timeoutMs, selection.sql(EmbeddedServer.typedName(table.name()))))
                .setSegments(start.segmentNames())
                .setEnableStreaming(streamed)
                .build()
                .toBuilder()
                .putMetadata(Credentials.METADATA_KEY, ProcessToken.VALUE)
                .build();
    channel =
        NettyChannelBuilder.forAddress(new InetSocketAddress(server.host(), server.port()))
            .usePlaintext()
            .flowControlWindow(WINDOW_BYTES)
            .build();
    responses = context.call(() -> PinotQueryServerGrpc.newBlockingStub(channel).submit(request));
  }

  long requestId() {
    return requestId;
  }

  int numRows() {
    return rows.size();
  }

  Map<QueryErrorCode, String> errors() {
    return errors;
  }

  boolean hasEnded() {
    return ended;
  }

  void read(int blocks) throws IOException {
    for (int i = 0; i < blocks && !ended; i++) {
      ended = !responses.hasNext();
      if (!ended) {
        add(DataTableFactory.getDataTable(responses.next().getPayload().asReadOnlyByteBuffer()));
      }
    }
  }

  void readToEnd() throws IOException {
    read(Integer.MAX_VALUE);
  }

  void cancel() {
    context.cancel(null);
  }

  void disconnect() {
    channel.shutdownNow();
  }

  /** Checks the rows read so far, and returns the views that they were checked against. */
  Map<Integer, List<History.View>> checkRows() {
    Map<Integer, List<History.View>> views = table.since(start);
    selection.check(rows, ended && errors.isEmpty(), views);
    return views;
  }

  @Override
  public void close() {
    disconnect();
    cancel();
  }

  /** Pinot gives a general code to a deadline that passes between planning and execution. */
  private static QueryErrorCode cause(int code, String message) {
    return message.contains("Query timed out while generating physical execution plan")
        ? QueryErrorCode.EXECUTION_TIMEOUT
        : QueryErrorCode.fromErrorCode(code);
  }

  private void add(DataTable block) {
    block.getExceptions().forEach((code, message) -> errors.put(cause(code, message), message));
    if (block.getNumberOfRows() == 0) {
      return;
    }
    List<String> names = List.of(block.getDataSchema().getColumnNames());
    RoaringBitmap[] nulls = new RoaringBitmap[names.size()];
    Arrays.setAll(nulls, block::getNullRowIds);
    for (int row = 0; row < block.getNumberOfRows(); row++) {
      rows.add(
          Row.of(
              names,
              SelectionOperatorUtils.extractRowFromDataTableWithNullHandling(block, row, nulls)));
    }
  }
}

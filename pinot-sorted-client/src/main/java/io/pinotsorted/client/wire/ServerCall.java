package io.pinotsorted.client.wire;

import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.protocol.ColumnBlock;
import io.pinotsorted.core.stream.KeyRanges;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTableFactory;
import org.apache.pinot.common.proto.Server.ServerRequest;
import org.apache.pinot.common.proto.Server.ServerResponse;
import org.apache.pinot.common.request.PinotQuery;
import org.apache.pinot.spi.utils.CommonConstants.Query.Response;
import org.jspecify.annotations.Nullable;

/**
 * One server's answer to one query: blocks of rows, then a report. It has succeeded only when a
 * report with no error has come. A block is asked for only as the last is taken, which is what
 * makes the server wait for a slow reader.
 */
public final class ServerCall {
  private final CallGroup group;
  private final Route route;
  private final PinotQuery query;
  private final Statistics statistics;
  private final ClientCall<ServerRequest, ServerResponse> call;

  /** An empty element means that the call has closed, or that another in its group has failed. */
  private final BlockingQueue<Optional<ServerResponse>> arrivals = new LinkedBlockingQueue<>();

  private volatile boolean ended;
  private boolean stopped;
  private CompletableFuture<?> latestSeek = CompletableFuture.completedFuture(null);

  ServerCall(
      CallGroup group,
      Route route,
      PinotQuery query,
      Statistics statistics,
      ClientCall<ServerRequest, ServerResponse> call) {
    this.group = group;
    this.route = route;
    this.query = query;
    this.statistics = statistics;
    this.call = call;
  }

  public Route route() {
    return route;
  }

  PinotQuery query() {
    return query;
  }

  void start(ServerRequest request) {
    call.start(new Listener(), new Metadata());
    call.request(1);
    call.sendMessage(request);
    call.halfClose();
  }

  /** Waits for the next block, which may have no rows. Null after the last. */
  public @Nullable DataTable next() {
    if (ended) {
      return null;
    }
    ServerResponse response = take();
    DataTable table = checked(response);
    String kind = response.getMetadataOrDefault(Response.MetadataKeys.RESPONSE_TYPE, "");
    if (kind.equals(Response.ResponseType.DATA)) {
      statistics.add(Statistics.ROWS_RECEIVED, ColumnBlock.rowsIn(table));
      group.onBlock(this);
      return table;
    }
    ended = true;
    statistics.addReport(table.getMetadata());
    // An explain comes in the report. With no rows, a report's schema has made-up types.
    return table.getNumberOfRows() > 0 ? table : null;
  }

  /** Waits for the only message of a call that does not stream. */
  DataTable report() {
    DataTable table = checked(take());
    ended = true;
    return table;
  }

  /** Tells the server which keys are wanted, and does not wait. */
  void seek(KeyRanges wanted) {
    if (!ended) {
      latestSeek = group.seek(this, wanted);
    }
  }

  /** Passes over the remaining rows, to reach the report. */
  void drain() {
    DataTable block = next();
    while (block != null) {
      block = next();
    }
  }

  void stop() {
    if (!ended) {
      ended = true;
      stopped = true;
      statistics.add(Statistics.STREAMS_STOPPED, 1);
      call.cancel("The reader has enough", null);
      arrivals.clear();
    }
  }

  boolean isOpen() {
    return !ended;
  }

  boolean wasStopped() {
    return stopped;
  }

  void wake() {
    arrivals.add(Optional.empty());
  }

  private ServerResponse take() {
    group.throwIfFailed();
    try {
      Optional<ServerResponse> arrival = arrivals.take();
      if (arrival.isPresent()) {
        // Until the server has heard of a seek, what it would send is mostly not wanted.
        latestSeek = latestSeek.thenRun(() -> call.request(1));
        return arrival.get();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw SortedError.SORTED_CANCELLED.exception("the reader was interrupted", e);
    }
    group.throwIfFailed();
    throw ServerFailures.failed(route, "ended its stream without a final report");
  }

  private DataTable checked(ServerResponse response) {
    DataTable table = decode(response);
    if (!table.getExceptions().isEmpty()) {
      throw ServerFailures.reported(route, table.getExceptions(), group.credentials());
    }
    return table;
  }

  private DataTable decode(ServerResponse response) {
    try {
      return DataTableFactory.getDataTable(response.getPayload().asReadOnlyByteBuffer());
    } catch (IOException | RuntimeException e) {
      throw ServerFailures.failed(route, "sent a block that cannot be read: " + e);
    }
  }

  private final class Listener extends ClientCall.Listener<ServerResponse> {
    @Override
    public void onMessage(ServerResponse response) {
      arrivals.add(Optional.of(response));
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      if (!status.isOk() && !ended) {
        group.fail(ServerFailures.closed(route, status, group.credentials()));
      }
      wake();
    }
  }
}

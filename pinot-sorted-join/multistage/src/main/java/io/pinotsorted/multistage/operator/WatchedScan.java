package io.pinotsorted.multistage.operator;

import io.pinotsorted.multistage.exchange.Signal;
import io.pinotsorted.orderby.spi.BatchStreamer;
import io.pinotsorted.orderby.spi.GroupRequest;
import io.pinotsorted.orderby.spi.SeekSource;
import java.util.concurrent.ExecutorService;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.data.manager.InstanceDataManager;
import org.apache.pinot.core.operator.blocks.InstanceResponseBlock;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.query.executor.QueryExecutor;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.ServerQueryRequest;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * The server's executor, for one request. Pinot reports a missing segment only when a scan ends,
 * and its leaf ignores the end of a scan that it stopped. Yet a merge has by then taken the scan's
 * first rows for the first of the whole table, so that report must still fail the query.
 */
final class WatchedScan implements QueryExecutor {
  private final QueryExecutor server;
  private final DataSchema planned;
  private final SeekSource seeks;
  private final @Nullable GroupRequest groups;
  private final Signal ended;
  private volatile boolean running;
  private volatile @Nullable String missingSegments;

  WatchedScan(
      QueryExecutor server,
      DataSchema planned,
      SeekSource seeks,
      @Nullable GroupRequest groups,
      long deadlineMs) {
    this.groups = groups;
    this.planned = planned;
    this.seeks = seeks;
    this.server = server;
    this.ended = new Signal("waiting for a stopped scan to end", deadlineMs);
  }

  /** Waits for a stopped scan that has given rows, and throws if it lacked a segment. */
  void checkNothingWasMissing() {
    while (running) {
      ended.await();
    }
    String report = missingSegments;
    if (report != null) {
      throw QueryErrorCode.SERVER_SEGMENT_MISSING.asException(report);
    }
  }

  @Override
  public InstanceResponseBlock execute(
      ServerQueryRequest request, ExecutorService pool, @Nullable ResultsBlockStreamer streamer) {
    running = true;
    try {
      InstanceResponseBlock response =
          server.execute(request, pool, streamer == null ? null : inColumns(streamer));
      missingSegments = response.getExceptions().get(QueryErrorCode.SERVER_SEGMENT_MISSING.getId());
      return response;
    } finally {
      running = false;
      ended.ring();
    }
  }

  private BatchStreamer inColumns(ResultsBlockStreamer leaf) {
    return new BatchStreamer() {
      @Override
      public void send(BaseResultsBlock block) throws Exception {
        leaf.send(LeafBlock.of(block, planned));
      }

      @Override
      public SeekSource seeks() {
        return seeks;
      }

      @Override
      public @Nullable GroupRequest groups() {
        return groups;
      }
    };
  }

  @Override
  public InstanceDataManager getInstanceDataManager() {
    return server.getInstanceDataManager();
  }

  @Override
  public void init(PinotConfiguration config, InstanceDataManager data, ServerMetrics metrics) {}

  @Override
  public void start() {}

  @Override
  public void shutDown() {}
}

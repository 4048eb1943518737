package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.metrics.Usage;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.multistage.exchange.Signal;
import io.pinotsorted.orderby.flow.MissingSegments;
import io.pinotsorted.orderby.spi.BatchStreamer;
import io.pinotsorted.orderby.spi.FirstRows;
import io.pinotsorted.orderby.spi.PageFinder;
import io.pinotsorted.orderby.spi.SeekSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.common.metrics.ServerMetrics;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.data.manager.InstanceDataManager;
import org.apache.pinot.core.operator.blocks.InstanceResponseBlock;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.query.executor.QueryExecutor;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.ServerQueryRequest;
import org.apache.pinot.query.runtime.operator.LeafOperator;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * The server's executor, for one request. Pinot reports a missing segment only when a scan ends,
 * and its leaf ignores the end of a scan that it stopped. Yet a merge has by then taken the scan's
 * first rows for the first of the whole table, so that report must still fail the query.
 */
final class WatchedScan implements QueryExecutor {
  private static final Map<MetadataKey, LeafOperator.StatKey> COUNTS =
      Stream.of(
              LeafOperator.StatKey.NUM_DOCS_SCANNED,
              LeafOperator.StatKey.TOTAL_DOCS,
              LeafOperator.StatKey.NUM_ENTRIES_SCANNED_IN_FILTER,
              LeafOperator.StatKey.NUM_ENTRIES_SCANNED_POST_FILTER,
              LeafOperator.StatKey.NUM_SEGMENTS_QUERIED,
              LeafOperator.StatKey.NUM_SEGMENTS_PROCESSED,
              LeafOperator.StatKey.NUM_SEGMENTS_MATCHED)
          .collect(Collectors.toMap(key -> MetadataKey.valueOf(key.name()), key -> key));

  private final QueryExecutor server;
  private final DataSchema planned;
  private final SeekSource seeks;
  private final @Nullable GroupRequest groups;
  private final boolean ranged;
  private final Signal ended;
  private final Map<String, String> counts = new ConcurrentHashMap<>();
  private final AtomicLong docsToNarrow = new AtomicLong();
  private final AtomicLong entriesToNarrow = new AtomicLong();
  private final Usage.Counter usage = new Usage.Counter();
  private volatile @Nullable FirstRows firstRows;
  private volatile @Nullable PageFinder pageFinder;
  private volatile BatchStreamer.@Nullable JoinFilter joinFilter;
  private volatile boolean running;
  private volatile @Nullable String missingSegments;

  WatchedScan(
      QueryExecutor server,
      DataSchema planned,
      SeekSource seeks,
      @Nullable GroupRequest groups,
      boolean ranged,
      long deadlineMs) {
    this.ranged = ranged;
    this.groups = groups;
    this.planned = planned;
    this.seeks = seeks;
    this.server = server;
    this.ended = new Signal("waiting for a stopped scan to end", deadlineMs);
  }

  /** Before it starts, sets {@link BatchStreamer#firstRows}. */
  void needOnly(FirstRows rows) {
    firstRows = rows;
  }

  /** Before it starts, sets {@link BatchStreamer#pageFinder}. */
  void skipWith(@Nullable PageFinder finder) {
    pageFinder = finder;
  }

  /** Before it starts, sets {@link BatchStreamer#joinFilter}. */
  void filter(BatchStreamer.JoinFilter values) {
    joinFilter = values;
  }

  /** For a scan that has been stopped. */
  void awaitEnd() {
    while (running) {
      ended.await();
    }
  }

  /** Raises a leaf's counts to the scan's own, which the leaf may have missed or not yet taken. */
  void complete(StatMap<LeafOperator.StatKey> stats) {
    COUNTS.forEach(
        (name, key) -> {
          long count = Long.parseLong(counts.getOrDefault(name.getName(), "0"));
          if (key.getType() == StatMap.Type.INT) {
            stats.merge(key, (int) Math.max(0, count - stats.getInt(key)));
          } else {
            stats.merge(key, Math.max(0, count - stats.getLong(key)));
          }
        });
    stats.merge(LeafOperator.StatKey.NUM_DOCS_SCANNED, docsToNarrow.get());
    stats.merge(LeafOperator.StatKey.NUM_ENTRIES_SCANNED_IN_FILTER, entriesToNarrow.get());
  }

  Usage usage() {
    return usage.total();
  }

  /** Throws if a scan that has ended lacked a segment. */
  void checkNothingWasMissing() {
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
          MissingSegments.ofStream(request, server)
              .orElseGet(
                  () ->
                      server.execute(request, pool, streamer == null ? null : inColumns(streamer)));
      response.getResponseMetadata().forEach(counts::putIfAbsent);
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
        return new SeekSource() {
          @Override
          public KeyRanges wanted() {
            return seeks.wanted();
          }

          @Override
          public void onCounted(Supplier<Map<String, String>> statistics) {
            counts.putAll(statistics.get());
          }
        };
      }

      @Override
      public @Nullable JoinFilter joinFilter() {
        return joinFilter;
      }

      @Override
      public boolean takesRanges() {
        return ranged;
      }

      @Override
      public @Nullable FirstRows firstRows() {
        return firstRows;
      }

      @Override
      public @Nullable PageFinder pageFinder() {
        return pageFinder;
      }

      @Override
      public void countNarrowing(long docs, long entries) {
        docsToNarrow.addAndGet(docs);
        entriesToNarrow.addAndGet(entries);
      }

      @Override
      public Usage.Counter usage() {
        return usage;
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

package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.StreamMonitor;
import io.pinotsorted.orderby.segment.SharedState;
import io.pinotsorted.orderby.segment.StreamingSelectionOrderByOperator;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.core.operator.ExplainAttributeBuilder;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.operator.blocks.results.MetadataResultsBlock;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.operator.streaming.BaseStreamingCombineOperator;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.util.QueryMultiThreadingUtils;
import org.apache.pinot.spi.accounting.ThreadResourceSnapshot;
import org.apache.pinot.spi.exception.QueryErrorMessage;
import org.apache.pinot.spi.query.QueryExecutionContext.QueryType;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges a server's segments into ordered blocks: at least one, which may be empty, then a block of
 * statistics or an error. At most limit + offset rows come out.
 *
 * <p>The constructor takes no resources, because explain builds operators and never stops them.
 * Pinot streams only from subclasses of its streaming combine, but that class's workers would have
 * to park in the shared pool, so the merge runs on the caller's thread instead.
 */
public final class StreamingSelectionOrderByCombineOperator
    extends BaseStreamingCombineOperator<SelectionResultsBlock> {
  private static final Logger LOGGER =
      LoggerFactory.getLogger(StreamingSelectionOrderByCombineOperator.class);
  private static final String EXPLAIN_NAME = "COMBINE_SELECT_ORDERBY_STREAMING";

  private final MergeSpec spec;
  private final BlockFormat format;
  private final List<StreamingSelectionOrderByOperator> leaves;
  private final SchemaCheck schemas = new SchemaCheck();
  private final WorkerPool workers;
  private final SharedState shared;
  private @Nullable SegmentMerge merge;
  private @Nullable OrderedStream batches;
  private KeyRanges wanted = KeyRanges.ALL;
  private boolean stopped;

  public StreamingSelectionOrderByCombineOperator(MergeSpec spec, BlockFormat format) {
    this(spec, format, new SharedState(spec.query(), spec.layouts(), spec.resources()));
  }

  private StreamingSelectionOrderByCombineOperator(
      MergeSpec spec, BlockFormat format, SharedState shared) {
    this(spec, format, shared, leaves(spec, shared));
  }

  @SuppressWarnings("NullAway") // Only the base class's workers use its merger.
  private StreamingSelectionOrderByCombineOperator(
      MergeSpec spec,
      BlockFormat format,
      SharedState shared,
      List<StreamingSelectionOrderByOperator> leaves) {
    super(null, Collections.unmodifiableList(leaves), spec.query(), spec.pool());
    this.spec = spec;
    this.format = format;
    this.shared = shared;
    this.leaves = leaves;
    this.workers = new WorkerPool(spec.pool(), numWorkers(spec.query()));
  }

  private static List<StreamingSelectionOrderByOperator> leaves(
      MergeSpec spec, SharedState shared) {
    return IntStream.range(0, spec.segments().size())
        .mapToObj(
            i ->
                new StreamingSelectionOrderByOperator(
                    spec.segments().get(i), spec.layouts().get(i), shared))
        .toList();
  }

  /** Unset, as many workers as Pinot would take. A stated limit counts the query's thread too. */
  private static int numWorkers(QueryContext query) {
    int cores = Runtime.getRuntime().availableProcessors();
    int stated = query.getMaxExecutionThreads();
    return Math.min(
        cores - 1, stated > 0 ? stated - 1 : QueryMultiThreadingUtils.MAX_NUM_THREADS_PER_QUERY);
  }

  @Override
  public void start() {}

  @Override
  protected BaseResultsBlock getNextBlock() {
    ThreadResourceSnapshot usage = new ThreadResourceSnapshot();
    try {
      SelectionResultsBlock block = stopped ? null : mergeBlock();
      QueryErrorMessage mismatch = schemas.error();
      // A reader that stops early never sees the last block, so it is told of lost rows at once.
      // The multi-stage engine looks for errors nowhere else, and fails on any.
      if (block != null && (mismatch == null || !inMultiStageQuery())) {
        if (mismatch != null) {
          block.addErrorMessage(mismatch);
        }
        // Pinot keeps the usage of the last call only, so the earlier calls are added to it here.
        _totalWorkerThreadCpuTimeNs.addAndGet(usage.getCpuTimeNs());
        _totalWorkerThreadMemAllocatedBytes.addAndGet(usage.getAllocatedBytes());
        return block;
      }
    } catch (RuntimeException e) {
      stop();
      return createExceptionResultsBlockAndAttachExecutionStats(e, "merging sorted segments");
    }
    stop();
    BaseResultsBlock last = attachExecutionStats(new MetadataResultsBlock());
    QueryErrorMessage mismatch = schemas.error();
    if (mismatch != null) {
      last.addErrorMessage(mismatch);
    }
    return last;
  }

  @SuppressWarnings("ReferenceEquality")
  private @Nullable SelectionResultsBlock mergeBlock() {
    KeyRanges latest = spec.seeks().wanted();
    if (merge == null || batches == null) {
      merge = new SegmentMerge(spec, leaves, format, schemas, workers, shared.start(), latest);
      batches = StreamMonitor.watch(merge);
    } else if (latest != wanted) {
      batches.keepOnly(latest);
    }
    wanted = latest;
    Batch batch = batches.next();
    return batch == null ? null : merge.encode(batch);
  }

  private static boolean inMultiStageQuery() {
    return QueryThreadContext.get().getExecutionContext().getQueryType() == QueryType.MSE;
  }

  /** Waits for the workers, then releases every segment. Later calls do nothing. */
  @Override
  public void stop() {
    if (stopped) {
      return;
    }
    stopped = true;
    merge = null;
    batches = null;
    spec.seeks().close();
    workers.close();
    closeLeaves();
    shared.stop();
    _totalWorkerThreadCpuTimeNs.addAndGet(workers.cpuNanos());
    _totalWorkerThreadMemAllocatedBytes.addAndGet(workers.allocatedBytes());
    long opened = leaves.stream().filter(StreamingSelectionOrderByOperator::wasOpened).count();
    SortedMeter.SORTED_SEGMENTS_OPENED.add(opened);
    SortedMeter.SORTED_SEGMENTS_SKIPPED.add(leaves.size() - opened);
    if (!wanted.isAll()) {
      SortedMeter.SORTED_ROWS_SKIPPED.add(
          leaves.stream().mapToLong(StreamingSelectionOrderByOperator::docsSkipped).sum());
    }
  }

  private void closeLeaves() {
    for (StreamingSelectionOrderByOperator leaf : leaves) {
      try {
        leaf.close();
      } catch (RuntimeException | Error e) {
        // The rows are out already, and the other segments must still be released.
        LOGGER.error("Cannot release segment {}", leaf.getIndexSegment().getSegmentName(), e);
      }
    }
  }

  @Override
  protected int getNumWorkerThreads() {
    return workers.maxWorkers() + 1;
  }

  @Override
  public String toExplainString() {
    return EXPLAIN_NAME + spec.explanation().get().toText();
  }

  @Override
  protected String getExplainName() {
    return "CombineSelectOrderbyStreaming";
  }

  @Override
  protected void explainAttributes(ExplainAttributeBuilder attributes) {
    spec.explanation().get().addTo(attributes);
  }
}

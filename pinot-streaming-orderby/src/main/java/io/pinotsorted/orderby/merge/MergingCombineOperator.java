package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.parallel.WorkerPool;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.StreamMonitor;
import io.pinotsorted.orderby.segment.SegmentLayout;
import io.pinotsorted.orderby.segment.SegmentOperator;
import io.pinotsorted.orderby.segment.SharedState;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.core.operator.ExplainAttributeBuilder;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.operator.blocks.results.MetadataResultsBlock;
import org.apache.pinot.core.operator.streaming.BaseStreamingCombineOperator;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.accounting.ThreadResourceSnapshot;
import org.apache.pinot.spi.exception.QueryErrorMessage;
import org.apache.pinot.spi.query.QueryExecutionContext.QueryType;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges a server's segments into blocks: at least one, which may be empty, then a block of
 * statistics or an error.
 *
 * <p>The constructor takes no resources, because explain builds operators and never stops them.
 * Pinot streams only from subclasses of its streaming combine, but that class's workers would have
 * to park in the shared pool, so the merge runs on the caller's thread instead.
 */
public abstract class MergingCombineOperator<L extends SegmentOperator<?>>
    extends BaseStreamingCombineOperator<BaseResultsBlock> {
  private static final Logger LOGGER = LoggerFactory.getLogger(MergingCombineOperator.class);

  final MergeSpec spec;
  final List<L> leaves;
  final SchemaCheck schemas = new SchemaCheck();
  final WorkerPool workers;
  private final SharedState shared;
  private @Nullable OrderedStream batches;
  private KeyRanges wanted = KeyRanges.ALL;
  private boolean stopped;

  /** Makes the operator of one segment. */
  interface LeafMaker<L> {
    L make(SegmentContext segment, SegmentLayout layout, SharedState shared);
  }

  MergingCombineOperator(MergeSpec spec, LeafMaker<L> maker) {
    this(
        spec,
        maker,
        new SharedState(spec.query(), spec.layouts(), spec.joinFilter(), spec.resources()));
  }

  private MergingCombineOperator(MergeSpec spec, LeafMaker<L> maker, SharedState shared) {
    this(
        spec,
        shared,
        IntStream.range(0, spec.segments().size())
            .mapToObj(i -> maker.make(spec.segments().get(i), spec.layouts().get(i), shared))
            .toList());
  }

  @SuppressWarnings("NullAway") // Only the base class's workers use its merger.
  private MergingCombineOperator(MergeSpec spec, SharedState shared, List<L> leaves) {
    super(null, Collections.unmodifiableList(leaves), spec.query(), spec.pool());
    this.spec = spec;
    this.shared = shared;
    this.leaves = leaves;
    this.workers = WorkerPool.of(spec.pool(), spec.query().getMaxExecutionThreads());
  }

  /** Called once, for the first block. Only the keys {@code atFirst} are wanted. */
  abstract OrderedStream open(Workspace workspace, KeyRanges atFirst);

  /** Null is the end. */
  abstract @Nullable BaseResultsBlock nextResults(OrderedStream stream);

  /** Whether the stream has ended, though its last block is only now on its way. */
  boolean isAtEnd() {
    return false;
  }

  /** Lets go of the rows, since Pinot keeps the operator for its statistics. */
  abstract void forget();

  @Override
  public void start() {}

  @Override
  protected BaseResultsBlock getNextBlock() {
    ThreadResourceSnapshot usage = new ThreadResourceSnapshot();
    try {
      long start = System.nanoTime();
      BaseResultsBlock block = stopped ? null : mergeBlock();
      spec.usage().addRows(block == null ? 0 : block.getNumRows(), System.nanoTime() - start);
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
      return createExceptionResultsBlockAndAttachExecutionStats(
          Signature.on(e, spec.query().getQueryOptions()), "merging sorted segments");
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
  private @Nullable BaseResultsBlock mergeBlock() {
    KeyRanges latest = spec.seeks().wanted();
    if (batches == null) {
      Workspace workspace = shared.start().withWorkers(workers).countingIn(spec.usage());
      batches = StreamMonitor.watch(open(workspace, latest));
    } else if (latest != wanted && !isAtEnd()) {
      batches.keepOnly(latest);
    }
    wanted = latest;
    return nextResults(batches);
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
    forget();
    batches = null;
    spec.seeks().close();
    workers.close();
    closeLeaves();
    shared.stop();
    _totalWorkerThreadCpuTimeNs.addAndGet(workers.cpuNanos());
    _totalWorkerThreadMemAllocatedBytes.addAndGet(workers.allocatedBytes());
    spec.seeks()
        .onCounted(() -> attachExecutionStats(new MetadataResultsBlock()).getResultsMetadata());
    long opened = 0;
    long read = 0;
    for (L leaf : leaves) {
      if (leaf.wasOpened()) {
        opened++;
        read += leaf.getExecutionStatistics().getNumDocsScanned();
      }
    }
    SortedMeter.SORTED_ROWS_READ.add(spec.tables(), read);
    SortedMeter.SORTED_SEGMENTS_OPENED.add(spec.tables(), opened);
    SortedMeter.SORTED_SEGMENTS_SKIPPED.add(spec.tables(), leaves.size() - opened);
    if (!wanted.isAll()) {
      SortedMeter.SORTED_ROWS_SKIPPED.add(
          spec.tables(), leaves.stream().mapToLong(SegmentOperator::docsSkipped).sum());
    }
  }

  private void closeLeaves() {
    for (L leaf : leaves) {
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
  protected void explainAttributes(ExplainAttributeBuilder attributes) {
    spec.explanation().get().addTo(attributes);
  }
}

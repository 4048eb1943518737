package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.merge.StreamMerge;
import io.pinotsorted.core.metrics.Usage;
import io.pinotsorted.core.range.RangeUnion;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Concatenation;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.orderby.spi.BatchStreamer;
import io.pinotsorted.orderby.spi.FirstRows;
import io.pinotsorted.orderby.spi.PageFinder;
import io.pinotsorted.planner.step.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.core.query.request.ServerQueryRequest;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.runtime.operator.LeafOperator;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.MultiStageQueryStats;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.apache.pinot.query.runtime.plan.pipeline.PipelineBreakerResult;
import org.apache.pinot.query.runtime.plan.server.ServerPlanRequestContext;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of a leaf whose rows a merge reads. Each of its requests gets a leaf of its own,
 * so that the sorted results of a hybrid table's two can be merged, and each is a {@link
 * WatchedScan}.
 */
final class SortedLeafOperator extends StreamOperator {
  private final KeyOrder order;
  private final boolean seeks;
  private final List<WatchedScan> scans = new ArrayList<>();
  private final List<LeafOperator> leaves = new ArrayList<>();
  private final List<OperatorStream> streams = new ArrayList<>();

  /** Written by this operator's thread alone, and read by those of the scans. */
  private volatile KeyRanges wantedOfScans = KeyRanges.ALL;

  /** {@code stock} has not started, and never will. */
  SortedLeafOperator(
      OpChainExecutionContext context,
      Resources resources,
      PlanNode node,
      LeafOperator stock,
      Step step) {
    super(context, resources, node, stock.getDataSchema());
    this.order = step.order();
    this.seeks = !(step instanceof Step.Scan scan) || scan.seeks();
    GroupRequest groups = step instanceof Step.GroupScan scan ? scan.request() : null;
    OpChainExecutionContext ofLeaves = withFewPendingBlocks(context);
    ServerPlanRequestContext stage = Objects.requireNonNull(context.getLeafStageContext());
    for (ServerQueryRequest request : stock.getRequests()) {
      WatchedScan scan =
          new WatchedScan(
              stage.getLeafQueryExecutor(),
              stock.getDataSchema(),
              () -> wantedOfScans,
              groups,
              order.isRanged(),
              context.getPassiveDeadlineMs());
      LeafOperator leaf =
          new LeafOperator(
              ofLeaves, List.of(request), stock.getDataSchema(), scan, stage.getExecutorService());
      OperatorStream stream = new OperatorStream(leaf, stock.getDataSchema(), this.order);
      scans.add(scan);
      leaves.add(leaf);
      streams.add(stream);
    }
  }

  /** Before it starts. */
  void filter(BatchStreamer.JoinFilter values) {
    scans.forEach(scan -> scan.filter(values));
  }

  /** Before it starts. */
  void needOnly(FirstRows rows) {
    scans.forEach(scan -> scan.needOnly(rows));
  }

  /** Before it starts. Of two scans, the second would not start until the first gave rows. */
  void skipWith(@Nullable PageFinder finder) {
    if (scans.size() == 1) {
      scans.get(0).skipWith(finder);
    }
  }

  @Override
  KeyOrder outputOrder() {
    return order.isRanged() ? order : KeyOrder.NONE;
  }

  @Override
  OrderedStream open(Workspace workspace) {
    return new ForwardingStream(
        streams.size() == 1
            ? streams.get(0)
            : order.isNone()
                ? new Concatenation(streams)
                : order.isRanged()
                    ? new RangeUnion(streams, order)
                    : new StreamMerge(streams, order, workspace)) {
      @Override
      public @Nullable Batch next() {
        return input.next();
      }

      @Override
      public void keepOnly(KeyRanges wanted) {
        if (seeks) {
          wantedOfScans = wantedOfScans.and(wanted);
        }
      }
    };
  }

  @Override
  void finishInputs() {
    finishChildren(streams);
    for (int i = 0; i < scans.size(); i++) {
      scans.get(i).awaitEnd();
      if (streams.get(i).hasGivenRows()) {
        scans.get(i).checkNothingWasMissing();
      }
    }
  }

  @Override
  public List<MultiStageOperator> getChildOperators() {
    return List.copyOf(leaves);
  }

  @Override
  public Type getOperatorType() {
    return Type.LEAF;
  }

  @Override
  public StatMap<LeafOperator.StatKey> copyStatMaps() {
    StatMap<LeafOperator.StatKey> stats = new StatMap<>(LeafOperator.StatKey.class);
    for (int i = 0; i < leaves.size(); i++) {
      StatMap<LeafOperator.StatKey> ofLeaf = leaves.get(i).copyStatMaps();
      scans.get(i).complete(ofLeaf);
      stats.merge(ofLeaf);
    }
    return stats;
  }

  @Override
  public void registerExecution(long time, int rows, long allocatedBytes, long gcTimeMs) {}

  /** Its scans hold their memory themselves. */
  @Override
  Usage usage() {
    Usage all = super.usage();
    for (WatchedScan scan : scans) {
      Usage held = scan.usage();
      all = all.plus(new Usage(0, 0, held.peakMemoryBytes(), held.spilledBytes()));
    }
    return all;
  }

  /** As Pinot's leaf reports them. */
  @Override
  MultiStageQueryStats statisticsOfInputs() {
    PipelineBreakerResult breaker = _context.getPipelineBreakerResult();
    MultiStageQueryStats stats =
        breaker != null && _context.isKeepPipelineBreakerStats()
            ? breaker.getStageQueryStats()
            : null;
    return stats != null
        ? MultiStageQueryStats.copy(stats)
        : MultiStageQueryStats.emptyStats(_context.getStageId());
  }

  @Override
  public String toExplainString() {
    return "SORTED_SCAN";
  }

  /** Pinot's default of 100 lets a scan run a million rows past a reader that has had enough. */
  private static OpChainExecutionContext withFewPendingBlocks(OpChainExecutionContext context) {
    Map<String, String> options = new HashMap<>(context.getOpChainMetadata());
    options.putIfAbsent(QueryOptionKey.MAX_STREAMING_PENDING_BLOCKS, "2");
    return OpChainExecutionContext.fromQueryContext(
        context.getMailboxService(),
        options,
        context.getStageMetadata(),
        context.getWorkerMetadata(),
        context.getPipelineBreakerResult(),
        context.isSendStats(),
        context.isKeepPipelineBreakerStats());
  }
}

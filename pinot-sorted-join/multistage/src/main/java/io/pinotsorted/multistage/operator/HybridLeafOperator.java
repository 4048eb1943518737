package io.pinotsorted.multistage.operator;

import io.pinotsorted.join.budget.JoinResources;
import io.pinotsorted.join.budget.Workspace;
import io.pinotsorted.join.stream.BlockStream;
import io.pinotsorted.join.stream.Source;
import io.pinotsorted.join.stream.StreamMerge;
import io.pinotsorted.multistage.marks.OrderMark;
import io.pinotsorted.orderby.order.KeyOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.core.query.request.ServerQueryRequest;
import org.apache.pinot.query.runtime.operator.LeafOperator;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.MultiStageQueryStats;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.apache.pinot.query.runtime.plan.pipeline.PipelineBreakerResult;
import org.apache.pinot.query.runtime.plan.server.ServerPlanRequestContext;

/**
 * Takes the place of a leaf that has an offline and a realtime request. Each request gets a leaf of
 * its own, and their sorted results are merged.
 */
final class HybridLeafOperator extends StreamOperator {
  private final KeyOrder order;
  private final List<LeafOperator> leaves = new ArrayList<>();
  private final List<OperatorStream> streams = new ArrayList<>();
  private final List<Source> sources = new ArrayList<>();

  /** {@code stock} has not started, and never will. */
  HybridLeafOperator(
      OpChainExecutionContext context,
      JoinResources resources,
      LeafOperator stock,
      KeyOrder order) {
    super(context, resources, stock.getDataSchema());
    this.order = order;
    ServerPlanRequestContext stage = Objects.requireNonNull(context.getLeafStageContext());
    for (ServerQueryRequest request : stock.getRequests()) {
      LeafOperator leaf =
          new LeafOperator(
              context,
              List.of(request),
              stock.getDataSchema(),
              stage.getLeafQueryExecutor(),
              stage.getExecutorService());
      OperatorStream stream = new OperatorStream(leaf);
      leaves.add(leaf);
      streams.add(stream);
      sources.add(new Source("table " + request.getTableNameWithType(), stream));
    }
  }

  @Override
  BlockStream open(Workspace workspace) {
    return new StreamMerge(sources, order, workspace);
  }

  @Override
  void finishInputs() {
    finishChildren(streams);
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
    leaves.forEach(leaf -> stats.merge(leaf.copyStatMaps()));
    return stats;
  }

  @Override
  public void registerExecution(long time, int rows, long allocatedBytes, long gcTimeMs) {}

  /** As Pinot's leaf reports them: workers with one request and with two must agree. */
  @Override
  protected MultiStageQueryStats calculateUpstreamStats() {
    PipelineBreakerResult breaker = _context.getPipelineBreakerResult();
    MultiStageQueryStats stats =
        breaker != null && _context.isKeepPipelineBreakerStats()
            ? breaker.getStageQueryStats()
            : null;
    return stats != null ? stats : MultiStageQueryStats.emptyStats(_context.getStageId());
  }

  @Override
  public String toExplainString() {
    return OrderMark.HYBRID_MERGE.name();
  }
}

package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.exchange.Inbox;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.join.algorithm.JoinInput;
import io.pinotsorted.join.algorithm.JoinStream;
import io.pinotsorted.join.algorithm.LookupJoin;
import io.pinotsorted.join.algorithm.MergeJoin;
import io.pinotsorted.join.spec.HashSpec;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import io.pinotsorted.planner.step.Step;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.runtime.operator.BaseJoinOperator;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;

/** Wires a {@link JoinStream} to its inputs. It reports as a hash join, the only type there is. */
final class JoinOperator extends StreamOperator {
  private final JoinNode node;
  private final Step step;
  private final Residual residual;
  private final RowLimit rowLimit;
  private final List<MultiStageOperator> children = new ArrayList<>();
  private final List<OperatorStream> sortedHere = new ArrayList<>();

  private final StatMap<BaseJoinOperator.StatKey> stats =
      new StatMap<>(BaseJoinOperator.StatKey.class);
  private @Nullable JoinStream join;

  /** Of the {@code built} inputs, those that stand for paced receives are never run. */
  JoinOperator(
      OpChainExecutionContext context,
      Resources resources,
      JoinNode node,
      Step step,
      List<MultiStageOperator> built) {
    super(context, resources, node);
    this.node = node;
    this.step = step;
    residual = ColumnExpressions.residual(node);
    rowLimit = CarrierNodes.hintOf(node).rowLimit(context.getOpChainMetadata());
    for (int side = 0; side < built.size(); side++) {
      PlanNode input = node.getInputs().get(side);
      children.add(
          CarrierNodes.isPaced(input)
              ? new ReceiveOperator(context, resources, input)
              : built.get(side));
    }
  }

  @Override
  KeyOrder outputOrder() {
    return step instanceof Step.LookupJoin lookup
        ? LookupJoin.orderOf(
            lookup.spec(), lookup.probeOrder(), node.getInputs().get(0).getDataSchema().size())
        : step.order();
  }

  @Override
  OrderedStream open(Workspace workspace) {
    SortedMeter.SORTED_JOINS_MERGED.add(tables(), 1);
    join =
        step instanceof Step.MergeJoin merge
            ? merged(merge, workspace)
            : lookedUp((Step.LookupJoin) step, workspace);
    return join;
  }

  private JoinStream merged(Step.MergeJoin merge, Workspace workspace) {
    Inbox shared = owning(new Inbox(workspace));
    JoinInput right = input(Side.RIGHT, shared);
    JoinInput left = input(Side.LEFT, shared);
    JoinStream rows =
        JoinStream.of(merge.spec(), left, right, residual, rowLimit, merge.order(), workspace);
    if (merge.readToEnd()) {
      rows.expectReadToEnd();
    }
    // A spool feeds other stages too, which would starve while it waited here. Right side first, as
    // in Pinot's joins.
    sortedHere.forEach(OperatorStream::prime);
    return merge.keysFirst() ? ((MergeJoin) rows).withKeysFirst(receive(Side.LEFT)::filter) : rows;
  }

  /**
   * One side is read whole before the other, so a wait for it is no reason to free the other's
   * senders.
   */
  private JoinStream lookedUp(Step.LookupJoin lookup, Workspace workspace) {
    HashSpec spec = lookup.spec();
    JoinInput build = input(spec.build(), owning(new Inbox(workspace)));
    JoinInput probe = input(spec.probe(), owning(new Inbox(workspace)));
    LookupJoin rows = new LookupJoin(spec, build, probe, residual, rowLimit, workspace);
    return lookup.filterKey() < 0
        ? rows
        : rows.filtering(lookup.filterKey(), lookup.mostKeys(), receive(spec.probe())::filter);
  }

  @Override
  void finishInputs() {
    super.finishInputs();
    finishChildren(sortedHere);
  }

  @Override
  public void close() {
    super.close();

    join = null;
  }

  @Override
  public List<MultiStageOperator> getChildOperators() {
    return children;
  }

  @Override
  public Type getOperatorType() {
    return Type.HASH_JOIN;
  }

  @Override
  public void registerExecution(long time, int rows, long allocatedBytes, long gcTimeMs) {
    stats.merge(BaseJoinOperator.StatKey.EXECUTION_TIME_MS, time);
    stats.merge(BaseJoinOperator.StatKey.EMITTED_ROWS, rows);
    stats.merge(BaseJoinOperator.StatKey.ALLOCATED_MEMORY_BYTES, allocatedBytes);
    stats.merge(BaseJoinOperator.StatKey.GC_TIME_MS, gcTimeMs);
    if (join != null) {
      stats.merge(BaseJoinOperator.StatKey.MAX_ROWS_IN_JOIN, join.peakRowsHeld());
      stats.merge(BaseJoinOperator.StatKey.MAX_ROWS_IN_JOIN_REACHED, join.rowLimitReached());
    }
  }

  @Override
  public StatMap<BaseJoinOperator.StatKey> copyStatMaps() {
    return new StatMap<>(stats);
  }

  @Override
  public String toExplainString() {
    return step instanceof Step.MergeJoin ? "SORTED_MERGE_JOIN" : "SORTED_LOOKUP_JOIN";
  }

  private ReceiveOperator receive(Side side) {
    return (ReceiveOperator) children.get(side.position());
  }

  private JoinInput input(Side side, Inbox inbox) {
    PlanNode input = node.getInputs().get(side.position());
    if (CarrierNodes.isPaced(input)) {
      return new JoinInput(input.getDataSchema(), receive(side).attach(inbox));
    }
    // What does not come through a paced exchange is sorted here, by a step that names its order.
    Step sort = CarrierNodes.stepOf(input);
    OperatorStream stream =
        new OperatorStream(
            children.get(side.position()),
            input.getDataSchema(),
            sort == null ? KeyOrder.NONE : sort.order());
    sortedHere.add(stream);
    return new JoinInput(input.getDataSchema(), stream);
  }
}

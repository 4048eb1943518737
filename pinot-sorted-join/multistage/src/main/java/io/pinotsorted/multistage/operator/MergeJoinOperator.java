package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.exchange.Inbox;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.join.algorithm.JoinInput;
import io.pinotsorted.join.algorithm.JoinStream;
import io.pinotsorted.join.algorithm.MergeJoin;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.multistage.protocol.JoinHint;
import io.pinotsorted.multistage.protocol.OrderByMark;
import io.pinotsorted.multistage.protocol.OrderMark;
import io.pinotsorted.multistage.protocol.OrderedReceiveNode;
import io.pinotsorted.multistage.protocol.SortedJoinNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.operator.BaseJoinOperator.StatKey;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;

/** Wires a {@link JoinStream} to its inputs. It reports as a hash join, the only type there is. */
final class MergeJoinOperator extends StreamOperator {
  private final JoinNode node;
  private final JoinSpec spec;
  private final Residual residual;
  private final RowLimit rowLimit;
  private final KeyOrder outputOrder;
  private final List<MultiStageOperator> children;
  private final List<OperatorStream> sortedHere = new ArrayList<>();
  private final StatMap<StatKey> stats = new StatMap<>(StatKey.class);
  private @Nullable Inbox inbox;
  private @Nullable JoinStream join;

  /** Of the {@code built} inputs, those that stand for marked receives are never run. */
  MergeJoinOperator(
      OpChainExecutionContext context,
      Resources resources,
      JoinNode node,
      JoinSpec spec,
      List<MultiStageOperator> built) {
    super(context, resources, node.getDataSchema());
    this.node = node;
    this.spec = spec;
    residual =
        ColumnExpressions.residual(
            SortedJoinNode.residualOf(node), SortedJoinNode.pairSchema(node.getInputs()));
    outputOrder = SortedJoinNode.outputOrderOf(node);
    rowLimit = JoinHint.of(node).rowLimit(context.getOpChainMetadata());
    List<MultiStageOperator> inputs = new ArrayList<>(built);
    for (int side = 0; side < inputs.size(); side++) {
      PlanNode input = node.getInputs().get(side);
      if (OrderedReceiveNode.is(input)) {
        OrderByMark everyRow = new OrderByMark(RowRange.ALL, false);
        inputs.set(
            side,
            new ReceiveOperator(
                context,
                resources,
                (MailboxReceiveNode) input,
                everyRow,
                side == 0 && SortedJoinNode.sendsKeysFirst(node)));
      }
    }
    children = List.copyOf(inputs);
  }

  @Override
  KeyOrder outputOrder() {
    return outputOrder;
  }

  @Override
  OrderedStream open(Workspace workspace) {
    SortedMeter.SORTED_JOINS_MERGED.add(tables(), 1);
    inbox = new Inbox(workspace);
    JoinInput right = input(1, inbox);
    JoinInput left = input(0, inbox);
    join = JoinStream.of(spec, left, right, residual, rowLimit, outputOrder, workspace);
    // A spool feeds other stages too, which would starve while it waited here. Right side first, as
    // in Pinot's joins.
    sortedHere.forEach(OperatorStream::prime);
    return SortedJoinNode.sendsKeysFirst(node) && join instanceof MergeJoin merge
        ? merge.withKeysFirst()
        : join;
  }

  @Override
  void finishInputs() {
    Objects.requireNonNull(inbox).stopAndAwait();
    finishChildren(sortedHere);
  }

  @Override
  public void close() {
    super.close();
    inbox = null;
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
    stats.merge(StatKey.EXECUTION_TIME_MS, time);
    stats.merge(StatKey.EMITTED_ROWS, rows);
    stats.merge(StatKey.ALLOCATED_MEMORY_BYTES, allocatedBytes);
    stats.merge(StatKey.GC_TIME_MS, gcTimeMs);
    if (join != null) {
      stats.merge(StatKey.MAX_ROWS_IN_JOIN, join.peakRowsHeld());
      stats.merge(StatKey.MAX_ROWS_IN_JOIN_REACHED, join.rowLimitReached());
    }
  }

  @Override
  public StatMap<StatKey> copyStatMaps() {
    return new StatMap<>(stats);
  }

  @Override
  public String toExplainString() {
    return "SORTED_MERGE_JOIN";
  }

  private JoinInput input(int side, Inbox shared) {
    PlanNode input = node.getInputs().get(side);
    if (children.get(side) instanceof ReceiveOperator receive) {
      return new JoinInput(input.getDataSchema(), receive.attach(shared));
    }
    // What does not come through a paced exchange is sorted here, by a step that names its order.
    List<SortKey> order =
        input instanceof WindowNode step
            ? OrderMark.orderOf(step)
            : side == 0 ? spec.leftOrder() : spec.rightOrder();
    OperatorStream stream =
        new OperatorStream(children.get(side), input.getDataSchema(), new KeyOrder(order));
    sortedHere.add(stream);
    return new JoinInput(input.getDataSchema(), stream);
  }
}

package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.exchange.Inbox;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.join.set.SetOperation;
import io.pinotsorted.planner.step.Step;
import java.util.List;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.operator.set.SetOperator.StatKey;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;

/** Wires a set operation to its receives, which share one inbox. */
final class SortedSetOperator extends StreamOperator {
  private final SetOperation operation;
  private final KeyOrder order;
  private final List<ReceiveOperator> receives;
  private final StatMap<StatKey> stats = new StatMap<>(StatKey.class);

  SortedSetOperator(
      OpChainExecutionContext context, Resources resources, WindowNode node, Step.SetOp step) {
    super(context, resources, node);
    this.operation = step.operation();
    this.order = step.order();
    this.receives =
        node.getInputs().get(0).getInputs().stream()
            .map(input -> new ReceiveOperator(context, resources, input))
            .toList();
  }

  @Override
  KeyOrder outputOrder() {
    return order;
  }

  @Override
  OrderedStream open(Workspace workspace) {
    SortedMeter.SORTED_SET_OPERATIONS_MERGED.add(tables(), 1);
    Inbox shared = owning(new Inbox(workspace));
    return operation.apply(
        receives.stream().map(it -> it.attach(shared)).toList(), order.isRanged(), workspace);
  }

  @Override
  public List<MultiStageOperator> getChildOperators() {
    return List.copyOf(receives);
  }

  @Override
  public Type getOperatorType() {
    return switch (operation.kind()) {
      case UNION -> Type.UNION;
      case INTERSECT -> Type.INTERSECT;
      case EXCEPT -> Type.MINUS;
    };
  }

  @Override
  public void registerExecution(long time, int rows, long allocatedBytes, long gcTimeMs) {
    stats.merge(StatKey.EXECUTION_TIME_MS, time);
    stats.merge(StatKey.EMITTED_ROWS, rows);
    stats.merge(StatKey.ALLOCATED_MEMORY_BYTES, allocatedBytes);
    stats.merge(StatKey.GC_TIME_MS, gcTimeMs);
  }

  @Override
  public StatMap<StatKey> copyStatMaps() {
    return new StatMap<>(stats);
  }

  @Override
  public String toExplainString() {
    return "SORTED_" + operation.kind();
  }
}

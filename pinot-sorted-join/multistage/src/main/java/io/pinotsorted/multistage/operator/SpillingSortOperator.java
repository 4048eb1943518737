package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.multistage.protocol.OrderMark;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;

/**
 * Sorts a join's input, or finds the top groups, within the query's memory budget, and on disk past
 * it.
 */
final class SpillingSortOperator extends StepOperator {
  private final KeyOrder order;
  private final long rowsWanted;

  SpillingSortOperator(
      OpChainExecutionContext context,
      Resources resources,
      WindowNode node,
      MultiStageOperator child) {
    super(context, resources, node, child, KeyOrder.NONE);
    order = new KeyOrder(OrderMark.orderOf(node));
    rowsWanted = OrderMark.rowsWanted(node);
  }

  @Override
  OrderedStream open(Workspace workspace) {
    return new SortStream(
        input(), order, Demand.firstRows(rowsWanted, workspace.settings().blockSize()), workspace);
  }

  @Override
  public String toExplainString() {
    return OrderMark.SPILLING_SORT.name();
  }
}

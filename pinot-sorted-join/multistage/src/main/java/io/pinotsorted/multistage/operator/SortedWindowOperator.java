package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.window.WindowSpec;
import io.pinotsorted.core.window.Windows;
import io.pinotsorted.multistage.protocol.OperatorNode;
import io.pinotsorted.multistage.protocol.WindowMark;
import java.util.OptionalLong;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;

/** Wires a window, or the part of one that drops rows before the exchange, to its input. */
final class SortedWindowOperator extends StepOperator {
  private final WindowMark mark;
  private final KeyOrder order;

  SortedWindowOperator(
      OpChainExecutionContext context,
      Resources resources,
      WindowNode node,
      WindowMark mark,
      MultiStageOperator child) {
    super(context, resources, node, child, new KeyOrder(mark.inputOrder()));
    this.mark = mark;
    this.order = OperatorNode.orderOf(node);
    WindowSpec spec = mark.spec();
    if (child instanceof SortedLeafOperator leaf
        && mark.lastRank().equals(OptionalLong.of(1))
        && !spec.order().isEmpty()) {
      leaf.needOnlyFirst(spec.partition(), spec.order().get(0));
    }
  }

  @Override
  KeyOrder outputOrder() {
    return order;
  }

  @Override
  OrderedStream open(Workspace workspace) {
    if (!mark.addsResults()) {
      return Windows.upToRank(
          input(), mark.spec(), mark.lastRank().getAsLong(), order.isRanged(), workspace);
    }
    SortedMeter.SORTED_WINDOWS_STREAMED.add(tables(), 1);
    return mark.lastRank().isPresent()
        ? Windows.firstRank(input(), mark.spec(), order.isRanged(), workspace)
        : Windows.over(input(), mark.spec(), order.isRanged(), workspace);
  }

  @Override
  public String toExplainString() {
    return "SORTED_WINDOW";
  }
}

package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.group.PartialGroups;
import io.pinotsorted.core.group.WholeGroups;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.multistage.protocol.AggregateMark;
import io.pinotsorted.multistage.protocol.OperatorNode;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;

/** Either half of an aggregate whose groups stream. */
final class SortedAggregateOperator extends StepOperator {
  private final AggregateMark mark;
  private final KeyOrder order;
  private final DataSchema inputSchema;
  private final DataSchema schema;

  SortedAggregateOperator(
      OpChainExecutionContext context,
      Resources resources,
      WindowNode node,
      AggregateMark mark,
      MultiStageOperator child) {
    super(context, resources, node, child, new KeyOrder(mark.inputOrder()));
    this.mark = mark;
    this.order = OperatorNode.orderOf(node);
    this.inputSchema = node.getInputs().get(0).getDataSchema();
    this.schema = node.getDataSchema();
  }

  @Override
  KeyOrder outputOrder() {
    return order;
  }

  @Override
  OrderedStream open(Workspace workspace) {
    if (!mark.isFinal()) {
      return PartialGroups.of(
          input(),
          mark.sourceIn(inputSchema),
          mark.grouping(order.isRanged(), _context.getOpChainMetadata()),
          Demand.allRows(workspace.settings().blockSize()),
          workspace);
    }
    SortedMeter.SORTED_AGGREGATES_MERGED.add(tables(), 1);
    return new MappedStream(
        WholeGroups.of(input(), order, mark.aggregates(), true, workspace),
        order,
        groups -> LeafBlock.inTypes(groups, schema));
  }

  @Override
  public String toExplainString() {
    return "SORTED_AGGREGATE";
  }
}

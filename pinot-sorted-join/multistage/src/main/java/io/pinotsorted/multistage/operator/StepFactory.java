package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.exchange.MailboxKeeper;
import io.pinotsorted.core.group.ExactSum;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.group.PinotsStates;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.join.set.SetOperation;
import io.pinotsorted.multistage.exchange.MailboxCaches;
import io.pinotsorted.multistage.protocol.AggregateMark;
import io.pinotsorted.multistage.protocol.ColumnarAggregateNode;
import io.pinotsorted.multistage.protocol.GroupScanMark;
import io.pinotsorted.multistage.protocol.KeepAliveMark;
import io.pinotsorted.multistage.protocol.OperatorNode;
import io.pinotsorted.multistage.protocol.OrderByMark;
import io.pinotsorted.multistage.protocol.OrderMark;
import io.pinotsorted.multistage.protocol.OutputMark;
import io.pinotsorted.multistage.protocol.PacedSendMark;
import io.pinotsorted.multistage.protocol.PrivateField;
import io.pinotsorted.multistage.protocol.ResultMark;
import io.pinotsorted.multistage.protocol.SetMark;
import io.pinotsorted.multistage.protocol.WindowMark;
import java.util.List;
import java.util.Optional;
import org.apache.pinot.core.query.aggregation.function.AggregationFunction;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.operator.AggregateOperator;
import org.apache.pinot.query.runtime.operator.LeafOperator;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.operator.factory.AggregateOperatorFactory;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;

/**
 * Builds the steps that travel as window nodes, and leaves real windows and aggregates to Pinot.
 */
record StepFactory(AggregateOperatorFactory stock, Resources resources, MailboxKeeper keeper)
    implements AggregateOperatorFactory {

  @Override
  public MultiStageOperator createAggregateOperator(
      OpChainExecutionContext context,
      MultiStageOperator input,
      PlanNode inputNode,
      AggregateNode node) {
    try {
      Optional<AggregateMark> columnar = ColumnarAggregateNode.markOf(node);
      if (columnar.isPresent()) {
        return new ColumnarAggregateOperator(context, resources, node, columnar.get(), input);
      }
    } catch (RuntimeException e) {
      throw Signature.on(e, context.getOpChainMetadata());
    }
    MailboxCaches.dropIfExactAndCancelled(context);
    MultiStageOperator operator = stock.createAggregateOperator(context, input, inputNode, node);
    if (Exactness.isRequired(context.getOpChainMetadata())
        && operator instanceof AggregateOperator
        && PrivateField.AGGREGATE_FUNCTIONS.get(operator)
            instanceof AggregationFunction<?, ?>[] functions) {
      PinotsStates.of(List.of(functions)).requireRoom(1, 0);
      ExactSum.replaceIn(functions, true);
    }
    return operator;
  }

  @Override
  public MultiStageOperator createWindowAggregateOperator(
      OpChainExecutionContext context,
      MultiStageOperator input,
      PlanNode inputNode,
      WindowNode node) {
    try {
      return createStep(context, input, inputNode, node);
    } catch (RuntimeException e) {
      throw Signature.on(e, context.getOpChainMetadata());
    }
  }

  private MultiStageOperator createStep(
      OpChainExecutionContext context,
      MultiStageOperator input,
      PlanNode inputNode,
      WindowNode node) {
    if (ResultMark.isOn(node)) {
      return new ResultOperator(context, resources, input);
    }
    if (KeepAliveMark.isOn(node)) {
      MailboxCaches.keep(keeper, context.getMailboxService());
      return input;
    }
    Optional<PacedSendMark> pacedSend = PacedSendMark.of(node);
    if (pacedSend.isPresent()) {
      MailboxCaches.dropIfCancelled(context.getMailboxService());
      return new PacedSendOperator(context, resources, node, pacedSend.get(), input);
    }
    Optional<OrderByMark> orderBy = OrderByMark.of(node);
    if (orderBy.isPresent()) {
      return new ReceiveOperator(
          context,
          resources,
          (MailboxReceiveNode) inputNode,
          orderBy.get(),
          /* awaitsKeys= */ false);
    }
    Optional<OutputMark> output = OutputMark.of(node);
    if (output.isPresent()) {
      return new OutputOperator(context, resources, node, output.get(), input);
    }
    Optional<AggregateMark> aggregate = AggregateMark.of(node);
    if (aggregate.isPresent()) {
      return new SortedAggregateOperator(context, resources, node, aggregate.get(), input);
    }
    Optional<WindowMark> window = WindowMark.of(node);
    if (window.isPresent()) {
      return new SortedWindowOperator(context, resources, node, window.get(), input);
    }
    Optional<SetOperation> set = SetMark.of(node);
    if (set.isPresent()) {
      return new SortedSetOperator(
          context, resources, inputNode, set.get(), OperatorNode.orderOf(node));
    }
    if (OrderMark.SPILLING_SORT.isOn(node)) {
      return new SpillingSortOperator(context, resources, node, input);
    }
    GroupRequest groups = GroupScanMark.of(node).orElse(null);
    if (groups != null || OrderMark.SORTED_SCAN.isOn(node) || OrderMark.HYBRID_MERGE.isOn(node)) {
      // Anything but a leaf is the error that building one gave.
      return input instanceof LeafOperator leaf
          ? new SortedLeafOperator(
              context,
              resources,
              leaf,
              OperatorNode.orderOf(node),
              groups != null
                  || OrderMark.SORTED_SCAN.seeksOn(node)
                  || OrderMark.HYBRID_MERGE.seeksOn(node),
              groups)
          : input;
    }
    MailboxCaches.dropIfExactAndCancelled(context);
    return stock.createWindowAggregateOperator(context, input, inputNode, node);
  }
}

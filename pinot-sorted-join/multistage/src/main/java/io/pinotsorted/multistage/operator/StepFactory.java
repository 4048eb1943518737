package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.exchange.MailboxKeeper;
import io.pinotsorted.core.group.ExactSum;
import io.pinotsorted.core.group.PinotsStates;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.multistage.exchange.MailboxCaches;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import io.pinotsorted.multistage.protocol.PrivateField;
import io.pinotsorted.planner.step.Step;
import java.util.List;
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
      if (CarrierNodes.stepOf(node) instanceof Step.Groups groups) {
        return new ColumnarAggregateOperator(context, resources, node, groups, input);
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
    Step step = CarrierNodes.stepOf(node);
    if (step instanceof Step.CountResult) {
      return new ResultOperator(context, resources, node, input);
    } else if (step instanceof Step.StreamResult result) {
      return new StreamResultOperator(context, resources, node, result.shape(), input);
    } else if (step instanceof Step.KeepMailboxes) {
      MailboxCaches.keep(keeper, context.getMailboxService());
      return input;
    } else if (step instanceof Step.Send send) {
      MailboxCaches.dropIfCancelled(context.getMailboxService());
      return new PacedSendOperator(context, resources, node, send, input);
    } else if (step instanceof Step.Receive receive) {
      return new ReceiveOperator(context, resources, node, (MailboxReceiveNode) inputNode, receive);
    } else if (step instanceof Step.SetOp set) {
      return new SortedSetOperator(context, resources, node, set);
    } else if (step instanceof Step.Scan || step instanceof Step.GroupScan) {
      // Anything but a leaf is the error that building one gave.
      return input instanceof LeafOperator leaf
          ? new SortedLeafOperator(context, resources, node, leaf, step)
          : input;
    } else if (step != null) {
      return new UnaryStepOperator(context, resources, node, step, input);
    }
    MailboxCaches.dropIfExactAndCancelled(context);
    return stock.createWindowAggregateOperator(context, input, inputNode, node);
  }
}

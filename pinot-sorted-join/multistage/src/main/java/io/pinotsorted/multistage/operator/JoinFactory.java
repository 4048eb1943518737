package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.multistage.exchange.MailboxCaches;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import io.pinotsorted.planner.config.MultiStageSettings;
import io.pinotsorted.planner.config.PlanError;
import io.pinotsorted.planner.step.Step;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.query.planner.plannode.EnrichedJoinNode;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.runtime.operator.LeafOperator;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.operator.factory.JoinOperatorFactory;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;

/**
 * Merges the joins that a broker marked, and refuses a hint that no broker acted on.
 *
 * @param resources null on a broker, which runs joins only for the physical optimizer
 */
record JoinFactory(JoinOperatorFactory stock, @Nullable Resources resources)
    implements JoinOperatorFactory {

  @Override
  public MultiStageOperator createJoinOperator(
      OpChainExecutionContext context,
      MultiStageOperator left,
      PlanNode leftNode,
      MultiStageOperator right,
      PlanNode rightNode,
      JoinNode node) {
    try {
      Step step = CarrierNodes.stepOf(node);
      if (step != null && resources != null) {
        return step instanceof Step.LookupJoin lookup && lookup.byIndex()
            ? new DimensionJoinOperator(context, resources, node, lookup, (LeafOperator) right)
            : new JoinOperator(context, resources, node, step, List.of(left, right));
      }
    } catch (RuntimeException e) {
      throw Signature.on(e, context.getOpChainMetadata());
    }
    refuseUnheededHint(node, context.getOpChainMetadata());
    MailboxCaches.dropIfExactAndCancelled(context);
    return stock.createJoinOperator(context, left, leftNode, right, rightNode, node);
  }

  @Override
  public MultiStageOperator createEnrichedJoinOperator(
      OpChainExecutionContext context,
      MultiStageOperator left,
      PlanNode leftNode,
      MultiStageOperator right,
      PlanNode rightNode,
      EnrichedJoinNode node) {
    refuseUnheededHint(node, context.getOpChainMetadata());
    MailboxCaches.dropIfExactAndCancelled(context);
    return stock.createEnrichedJoinOperator(context, left, leftNode, right, rightNode, node);
  }

  private void refuseUnheededHint(JoinNode node, Map<String, String> options) {
    if (!CarrierNodes.hintOf(node).asksToMerge(node.getMatchCondition() != null, options)
        || MultiStageSettings.JOIN_FALLBACK.read(options).orElse(false)) {
      return;
    }
    if (resources == null || QueryOptionsUtils.isUsePhysicalOptimizer(options, false)) {
      throw PlanError.SORTED_JOIN_PHYSICAL_OPTIMIZER.withWayOut(
          "Joins cannot be merged under the physical optimizer. SET usePhysicalOptimizer=false");
    }
    throw PlanError.SORTED_JOIN_BROKER_PLUGIN_MISSING.withWayOut(
        "The broker did not prepare this join for merging. Set its pinot.broker.startable.class to"
            + " io.pinotsorted.multistage.SortedBrokerStarter or, if it uses the physical optimizer"
            + " by default, SET usePhysicalOptimizer=false");
  }
}

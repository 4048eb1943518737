package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.stream.FlatMappedStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import io.pinotsorted.planner.step.Step;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;

/**
 * The rows that a step reads from the rest of its stage.
 *
 * <p>Pinot's projects, filters and unnests make rows, and know nothing of bounds or seeks. Where
 * they stand on an operator of the plugin's, they are therefore applied to its batches instead.
 *
 * @param source the operator that {@code rows} draws on, to be seen to its end
 */
record StageInput(OrderedStream rows, OperatorStream source) {
  /**
   * {@code operator} was built for {@code node}, whose rows the plan says are in {@code order}, or
   * in ranges of it.
   */
  static StageInput of(PlanNode node, MultiStageOperator operator, KeyOrder order) {
    Deque<BatchStep> steps = new ArrayDeque<>();
    PlanNode lowest = node;
    MultiStageOperator built = operator;
    for (;
        BatchStep.fits(lowest, built);
        lowest = lowest.getInputs().get(0), built = built.getChildOperators().get(0)) {
      steps.addFirst(new BatchStep(lowest, built));
    }
    if (!(built instanceof StreamOperator own)) {
      Step step = CarrierNodes.stepOf(node);
      OperatorStream plain =
          new OperatorStream(
              operator,
              node.getDataSchema(),
              step != null && step.order().isRanged() ? order.ranged() : order);
      return new StageInput(plain, plain);
    }
    KeyOrder below = own.outputOrder();
    KeyOrder delivered = below.isRanged() ? order.first(below.size()).ranged() : order;
    OperatorStream source =
        boundsApply(below, delivered)
            ? OperatorStream.withBounds(own, lowest.getDataSchema())
            : new OperatorStream(built, lowest.getDataSchema(), KeyOrder.NONE);
    return new StageInput(new FlatMappedStream(source, delivered, List.copyOf(steps)), source);
  }

  /** The plan pairs the two orders key by key. A cast between them may change a bound's kind. */
  private static boolean boundsApply(KeyOrder below, KeyOrder above) {
    return !above.isNone()
        && below.size() >= above.size()
        && IntStream.range(0, above.size())
            .allMatch(
                key ->
                    JoinSpec.canCompare(below.key(key).storedType(), above.key(key).storedType()));
  }
}

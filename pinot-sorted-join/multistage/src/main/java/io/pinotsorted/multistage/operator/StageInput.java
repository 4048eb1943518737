package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a step reads from the rest of its stage.
 *
 * <p>Pinot's projects, filters and unnests keep rows in sequence, but know nothing of bounds. Where
 * they stand on a merge join, they are therefore applied to the join's batches one at a time, and
 * each batch keeps its bound.
 *
 * @param source the operator that {@code rows} draws on, to be seen to its end
 */
record StageInput(OrderedStream rows, OperatorStream source) {
  /** {@code operator} was built for {@code node}, whose rows the plan says are in {@code order}. */
  static StageInput of(
      OpChainExecutionContext context, PlanNode node, MultiStageOperator operator, KeyOrder order) {
    Deque<RowwiseStep> steps = new ArrayDeque<>();
    PlanNode lowest = node;
    MultiStageOperator built = operator;
    for (;
        RowwiseStep.fits(lowest, built);
        lowest = lowest.getInputs().get(0), built = built.getChildOperators().get(0)) {
      steps.addFirst(new RowwiseStep(context, lowest, built));
    }
    if (!(built instanceof MergeJoinOperator join) || !boundsApply(join.outputOrder(), order)) {
      OperatorStream plain = new OperatorStream(operator, node.getDataSchema(), order);
      return new StageInput(plain, plain);
    }
    OperatorStream joined = OperatorStream.withBounds(join, lowest.getDataSchema());
    return new StageInput(new Stepped(joined, List.copyOf(steps), order), joined);
  }

  /** The plan pairs the two orders key by key. A cast between them would change a bound's type. */
  private static boolean boundsApply(KeyOrder below, KeyOrder above) {
    return below.size() == above.size()
        && IntStream.range(0, below.size())
            .allMatch(key -> below.key(key).storedType() == above.key(key).storedType());
  }

  private static final class Stepped extends ForwardingStream {
    private final List<RowwiseStep> steps;
    private final KeyOrder order;

    Stepped(OrderedStream input, List<RowwiseStep> steps, KeyOrder order) {
      super(input);
      this.steps = steps;
      this.order = order;
    }

    @Override
    public KeyOrder order() {
      return order;
    }

    @Override
    public @Nullable Batch next() {
      Batch batch = input.next();
      if (batch == null) {
        return null;
      }
      Batch result = batch;
      for (RowwiseStep step : steps) {
        result = result.isEmpty() ? Batch.EMPTY : step.apply(result);
      }
      return result.withBound(batch.bound());
    }
  }
}

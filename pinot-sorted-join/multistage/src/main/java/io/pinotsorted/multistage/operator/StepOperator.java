package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.List;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.MultiStageQueryStats;
import org.apache.pinot.query.runtime.plan.MultiStageQueryStats.StageStats;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;

/**
 * A step above one input. Pinot's statistics have no type for it, and list one entry an operator,
 * so it reports its input's entry in place of its own.
 */
abstract class StepOperator extends StreamOperator {
  private final StageInput input;
  private final MultiStageOperator child;

  /** The plan says that the rows of {@code child} are in {@code inputOrder}. */
  StepOperator(
      OpChainExecutionContext context,
      Resources resources,
      WindowNode node,
      MultiStageOperator child,
      KeyOrder inputOrder) {
    super(context, resources, node);
    this.child = child;
    this.input = StageInput.of(node.getInputs().get(0), child, inputOrder);
  }

  final OrderedStream input() {
    return input.rows();
  }

  @Override
  final void finishInputs() {
    finishChildren(List.of(input.source()));
  }

  @Override
  public final List<MultiStageOperator> getChildOperators() {
    return List.of(child);
  }

  @Override
  public final Type getOperatorType() {
    return child.getOperatorType();
  }

  @Override
  public final StatMap<?> copyStatMaps() {
    return child.copyStatMaps();
  }

  @Override
  public final void registerExecution(long time, int rows, long allocatedBytes, long gcTimeMs) {}

  @Override
  MultiStageQueryStats statisticsOfInputs() {
    return statisticsBelow(child, _context.getStageId());
  }

  /** All that an operator reports, less its own entry. */
  static MultiStageQueryStats statisticsBelow(MultiStageOperator child, int ownStage) {
    MultiStageQueryStats all = child.calculateStats();
    MultiStageQueryStats below = MultiStageQueryStats.emptyStats(ownStage);
    StageStats operators = all.getCurrentStats();
    for (int i = 0; i < operators.getLastOperatorIndex(); i++) {
      below
          .getCurrentStats()
          .addLastOperator(operators.getOperatorType(i), operators.getOperatorStats(i));
    }
    for (int stage = ownStage + 1; stage <= all.getMaxStageId(); stage++) {
      StageStats.Closed upstream = all.getUpstreamStageStats(stage);
      if (upstream != null) {
        below.mergeUpstream(stage, upstream);
      }
    }
    return below;
  }
}

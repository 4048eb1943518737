package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.LimitStream;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.multistage.protocol.Rex;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.step.Streams;
import java.util.List;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.runtime.operator.AggregateOperator.StatKey;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;

/** Gives Pinot's final aggregate its partial groups, from loops over the plugin's batches. */
final class ColumnarAggregateOperator extends StreamOperator {
  private final AggregateNode node;
  private final Step.Groups step;
  private final MultiStageOperator child;
  private final StageInput input;
  private final StatMap<StatKey> stats = new StatMap<>(StatKey.class);

  ColumnarAggregateOperator(
      OpChainExecutionContext context,
      Resources resources,
      AggregateNode node,
      Step.Groups step,
      MultiStageOperator child) {
    super(context, resources, node);
    this.node = node;
    this.step = step;
    this.child = child;
    this.input = StageInput.of(node.getInputs().get(0), child, KeyOrder.NONE);
  }

  @Override
  OrderedStream open(Workspace workspace) {
    OrderedStream groups =
        new Streams(
                Rex.readCalls(node.getAggCalls()),
                node.getInputs().get(0).getDataSchema(),
                _context.getOpChainMetadata(),
                workspace)
            .of(step, input.rows());
    return new LimitStream(
        new MappedStream(
            groups, KeyOrder.NONE, batch -> LeafBlock.inTypes(batch, node.getDataSchema())),
        RowRange.ALL,
        workspace.settings().blockSize(),
        Long.MAX_VALUE);
  }

  @Override
  void finishInputs() {
    finishChildren(List.of(input.source()));
  }

  @Override
  public List<MultiStageOperator> getChildOperators() {
    return List.of(child);
  }

  @Override
  public Type getOperatorType() {
    return Type.AGGREGATE;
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
    return "COLUMNAR_AGGREGATE";
  }
}

package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchDataBlock;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.multistage.protocol.OutputMark;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.blocks.SerializedDataBlock;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;

/**
 * Hands the plugin's batches to an operator of Pinot's, after any steps that can stay on columns.
 */
final class OutputOperator extends StepOperator {
  private final OutputMark mark;
  private final DataSchema schema;

  OutputOperator(
      OpChainExecutionContext context,
      Resources resources,
      WindowNode node,
      OutputMark mark,
      MultiStageOperator child) {
    super(context, resources, node, child, KeyOrder.NONE);
    this.mark = mark;
    this.schema = node.getDataSchema();
  }

  @Override
  OrderedStream open(Workspace workspace) {
    return input();
  }

  @Override
  MseBlock.Data toBlock(Batch batch) {
    return mark == OutputMark.KEEP_COLUMNS
        ? new SerializedDataBlock(new BatchDataBlock(batch, schema))
        : super.toBlock(batch);
  }

  @Override
  public String toExplainString() {
    return mark.name();
  }
}

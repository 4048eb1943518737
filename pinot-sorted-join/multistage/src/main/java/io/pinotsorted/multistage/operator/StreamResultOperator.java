package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import io.pinotsorted.planner.result.ResultShape;
import io.pinotsorted.planner.result.ResultStream;
import java.util.Objects;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.MultiStageQueryStats;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;

/** Sends a result to the client of the broker's gRPC endpoint, in place of Pinot's reducer. */
final class StreamResultOperator extends StepOperator {
  private final WindowNode node;
  private final ResultShape shape;
  private long blockBytes;
  private boolean passedOn;

  StreamResultOperator(
      OpChainExecutionContext context,
      Resources resources,
      WindowNode node,
      ResultShape shape,
      MultiStageOperator child) {
    super(context, resources, node, child, KeyOrder.NONE);
    this.node = node;
    this.shape = shape;
  }

  @Override
  OrderedStream open(Workspace workspace) {
    blockBytes = workspace.batchBytes();
    return input();
  }

  @Override
  MseBlock.@Nullable Data nextData(OrderedStream rows) {
    if (passedOn) {
      return null;
    }
    passedOn = true;
    Batch rest =
        Objects.requireNonNull(ResultStream.current())
            .passOn(rows, node.getDataSchema(), shape, blockBytes);
    return rest.isEmpty() ? null : toBlock(rest);
  }

  @Override
  MultiStageQueryStats statisticsOfInputs() {
    return CarrierNodes.reported(node, super.statisticsOfInputs());
  }

  @Override
  public String toExplainString() {
    return "STREAM_RESULT";
  }
}

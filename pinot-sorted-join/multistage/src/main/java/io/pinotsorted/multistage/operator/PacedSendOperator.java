package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.range.RangeSort;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.LimitStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.multistage.exchange.FlowControl;
import io.pinotsorted.multistage.protocol.OperatorNode;
import io.pinotsorted.multistage.protocol.PacedSendMark;
import java.util.Objects;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;

/**
 * Feeds Pinot's send no faster than its receivers read, and ends the stage once all have stopped.
 */
final class PacedSendOperator extends StepOperator {
  /** Pinot splits a block of more plain values than this, and the pieces would not be counted. */
  private static final int MAX_VALUES_PER_BLOCK = 4 * 1024 * 1024 / Long.BYTES;

  private final WindowNode node;
  private final PacedSendMark mark;
  private @Nullable FlowControl flow;

  PacedSendOperator(
      OpChainExecutionContext context,
      Resources resources,
      WindowNode node,
      PacedSendMark mark,
      MultiStageOperator child) {
    super(context, resources, node, child, new KeyOrder(mark.order()));
    this.node = node;
    this.mark = mark;
  }

  @Override
  OrderedStream open(Workspace workspace) {
    KeyOrder order = OperatorNode.orderOf(node);
    int maxRows =
        Math.min(
            Math.max(1, MAX_VALUES_PER_BLOCK / Math.max(1, node.getDataSchema().size())),
            order.isRanged() ? workspace.rangeRows() : workspace.settings().blockSize());
    // Batches that were cut to size below may be somewhat over it, and are not worth cutting again.
    OrderedStream rows =
        new LimitStream(
            RangeSort.ensure(input(), order, workspace),
            mark.range(),
            maxRows,
            2 * workspace.batchBytes());
    flow = new FlowControl(_context, mark, rows, workspace, () -> abandon(this));
    return rows;
  }

  @Override
  MseBlock.@Nullable Data nextData(OrderedStream stream) {
    return Objects.requireNonNull(flow).next();
  }

  @Override
  public void close() {
    super.close();
    flow = null;
  }

  @Override
  public String toExplainString() {
    return "PACED_SEND";
  }
}

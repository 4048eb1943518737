package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.LimitStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.multistage.exchange.FlowControl;
import io.pinotsorted.multistage.protocol.PacedSendMark;
import io.pinotsorted.multistage.protocol.Protocol;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;

/**
 * Feeds Pinot's send no faster than its receivers read, and ends the stage once all have stopped.
 */
final class PacedSendOperator extends StepOperator {
  /** Pinot splits a block of more values than this, and the pieces would not be counted. */
  private static final int MAX_VALUES_PER_BLOCK = 4 * 1024 * 1024 / Long.BYTES;

  private final PacedSendMark mark;
  private final boolean sendsBounds;
  private final int width;
  private @Nullable FlowControl flow;

  PacedSendOperator(
      OpChainExecutionContext context,
      Resources resources,
      WindowNode node,
      PacedSendMark mark,
      MultiStageOperator child) {
    super(context, resources, node, child, new KeyOrder(mark.order()));
    this.mark = mark;
    this.sendsBounds = Protocol.sharesBounds(node);
    this.width = node.getDataSchema().size();
  }

  @Override
  OrderedStream open(Workspace workspace) {
    FlowControl opened = new FlowControl(_context, mark, sendsBounds, () -> abandon(this));
    flow = opened;
    int maxRows =
        Math.min(
            Math.max(1, MAX_VALUES_PER_BLOCK / Math.max(1, width)),
            workspace.settings().blockSize());
    MemoryLease memory = new MemoryLease(workspace);
    // Batches that were cut to size below may be somewhat over it, and are not worth cutting again.
    return new ForwardingStream(
        new LimitStream(input(), mark.range(), maxRows, 2 * workspace.batchBytes())) {
      @Override
      public @Nullable Batch next() {
        Batch batch = input.next();
        if (batch != null) {
          // Pinot's send makes rows of it.
          memory.pinOnly(batch.bytes() + batch.size() * ValueSize.ofBoxedRow(width));
          opened.admit(batch);
        }
        return opened.allStopped() ? null : batch;
      }
    };
  }

  @Override
  public void close() {
    super.close();
    if (flow != null) {
      flow.close();
    }
  }

  @Override
  public String toExplainString() {
    return "PACED_SEND";
  }
}

package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.range.RangeSort;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.LimitStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.multistage.exchange.FlowControl;
import io.pinotsorted.orderby.spi.BatchStreamer;
import io.pinotsorted.planner.step.Step;
import java.util.Objects;
import java.util.function.Consumer;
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
  private final Step.Send mark;
  private final @Nullable SortedLeafOperator scan;
  private @Nullable FlowControl flow;

  PacedSendOperator(
      OpChainExecutionContext context,
      Resources resources,
      WindowNode node,
      Step.Send mark,
      MultiStageOperator child) {
    super(context, resources, node, child, mark.order().sorted());
    this.scan = child instanceof SortedLeafOperator leaf ? leaf : null;
    this.node = node;
    this.mark = mark;
  }

  @Override
  OrderedStream open(Workspace workspace) {
    KeyOrder order = mark.order();
    int maxRows =
        Math.min(
            Math.max(1, MAX_VALUES_PER_BLOCK / Math.max(1, node.getDataSchema().size())),
            order.isRanged() || order.isNone()
                ? workspace.rangeRows()
                : workspace.settings().blockSize());
    // Batches that were cut to size below may be somewhat over it, and are not worth cutting again.
    OrderedStream rows =
        new LimitStream(
            RangeSort.ensure(input(), order, workspace),
            mark.range(),
            maxRows,
            2 * workspace.batchBytes());
    Consumer<KeyRanges> filter =
        values -> {
          if (scan != null && values.isPoints()) {
            scan.filter(new BatchStreamer.JoinFilter(mark.filterColumn(), values));
          }
        };
    flow =
        new FlowControl(
            _context,
            mark,
            mark.filterColumn() < 0 ? null : filter,
            rows,
            workspace,
            () -> abandon(this));
    if (scan != null) {
      scan.skipWith(flow.pageFinder());
    }
    return rows;
  }

  @Override
  MseBlock.@Nullable Data nextData(OrderedStream stream) {
    return Objects.requireNonNull(flow).next();
  }

  @Override
  public void close() {
    if (flow != null) {
      flow.close();
    }
    super.close();
    flow = null;
  }

  @Override
  public String toExplainString() {
    return "PACED_SEND";
  }
}

package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchDataBlock;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.window.WindowCall;
import io.pinotsorted.core.window.WindowSpec;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import io.pinotsorted.orderby.spi.FirstRows;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.step.Streams;
import java.util.Locale;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.blocks.SerializedDataBlock;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;

/** Wires a sort, a half of an aggregate, a window, or the end of the batches, to its input. */
final class UnaryStepOperator extends StepOperator {
  private final WindowNode node;
  private final Step step;

  UnaryStepOperator(
      OpChainExecutionContext context,
      Resources resources,
      WindowNode node,
      Step step,
      MultiStageOperator child) {
    super(context, resources, node, child, Streams.inputOrderOf(step));
    this.node = node;
    this.step = step;
    if (child instanceof SortedLeafOperator leaf && step instanceof Step.Window window) {
      WindowSpec spec =
          window.spec(CarrierNodes.callsOf(node), node.getInputs().get(0).getDataSchema());
      // Any number of rows may come before a dense rank.
      if (!spec.order().isEmpty()
          && (window.lastRank() == 1
              || (window.lastRank() > 1
                  && spec.calls().get(0).kind() != WindowCall.Kind.DENSE_RANK))) {
        leaf.needOnly(
            new FirstRows(
                spec.partition().stream().map(SortKey::column).toList(),
                spec.order().get(0),
                window.lastRank()));
      }
    }
  }

  @Override
  KeyOrder outputOrder() {
    // A sort under a limit counts rows, so no seek may pass it.
    return step instanceof Step.Sort sort && sort.presorted() == 0 ? KeyOrder.NONE : step.order();
  }

  @Override
  OrderedStream open(Workspace workspace) {
    OrderedStream rows =
        new Streams(
                CarrierNodes.callsOf(node),
                node.getInputs().get(0).getDataSchema(),
                _context.getOpChainMetadata(),
                workspace)
            .of(step, input());
    if (step instanceof Step.Window window && window.addsResults()) {
      SortedMeter.SORTED_WINDOWS_STREAMED.add(tables(), 1);
    }
    if (step instanceof Step.Groups groups && groups.half() == Step.Groups.Half.FINAL) {
      SortedMeter.SORTED_AGGREGATES_MERGED.add(tables(), 1);
      return new MappedStream(
          rows, step.order(), batch -> LeafBlock.inTypes(batch, node.getDataSchema()));
    }
    return rows;
  }

  @Override
  MseBlock.Data toBlock(Batch batch) {
    return step instanceof Step.Output output && output.keepsColumns()
        ? new SerializedDataBlock(new BatchDataBlock(batch, node.getDataSchema()))
        : super.toBlock(batch);
  }

  @Override
  public String toExplainString() {
    return "SORTED_" + step.getClass().getSimpleName().toUpperCase(Locale.ROOT);
  }
}

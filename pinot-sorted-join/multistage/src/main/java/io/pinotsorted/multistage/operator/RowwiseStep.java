package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.multistage.exchange.RelayedError;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.logical.RexExpression.InputRef;
import org.apache.pinot.query.planner.plannode.FilterNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.UnnestNode;
import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.blocks.RowHeapDataBlock;
import org.apache.pinot.query.runtime.blocks.SuccessMseBlock;
import org.apache.pinot.query.runtime.operator.ErrorOperator;
import org.apache.pinot.query.runtime.operator.FilterOperator;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.operator.TransformOperator;
import org.apache.pinot.query.runtime.operator.UnnestOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/** A project, a filter or an unnest, as a function of one batch. */
final class RowwiseStep {
  private final OpChainExecutionContext context;
  private final PlanNode node;

  /** The operator that Pinot built. It never runs, but the stage reports its statistics. */
  private final MultiStageOperator reported;

  private @Nullable UnaryOperator<Batch> function;
  private long nanos;

  RowwiseStep(OpChainExecutionContext context, PlanNode node, MultiStageOperator built) {
    this.context = context;
    this.node = node;
    this.reported = built;
  }

  /** An operator that could not be built is an error with no children. */
  static boolean fits(PlanNode node, MultiStageOperator built) {
    return (node instanceof ProjectNode || node instanceof FilterNode || node instanceof UnnestNode)
        && built.getChildOperators().size() == 1
        && !(built instanceof ErrorOperator);
  }

  Batch apply(Batch batch) {
    if (function == null) {
      function = compile();
    }
    long start = System.nanoTime();
    Batch result = function.apply(batch);
    long reportedMs = TimeUnit.NANOSECONDS.toMillis(nanos);
    nanos += System.nanoTime() - start;
    reported.registerExecution(
        TimeUnit.NANOSECONDS.toMillis(nanos) - reportedMs, result.size(), 0, 0);
    return result;
  }

  private UnaryOperator<Batch> compile() {
    DataSchema inputSchema = node.getInputs().get(0).getDataSchema();
    if (node instanceof ProjectNode project
        && project.getProjects().stream().allMatch(InputRef.class::isInstance)) {
      int[] columns =
          project.getProjects().stream()
              .mapToInt(column -> ((InputRef) column).getIndex())
              .toArray();
      return batch -> batch.project(columns);
    }
    OneBlock feed = new OneBlock(context, reported);
    MultiStageOperator operator =
        node instanceof ProjectNode project
            ? new TransformOperator(context, feed, inputSchema, project)
            : node instanceof FilterNode filter
                ? new FilterOperator(context, feed, filter)
                : new UnnestOperator(context, feed, inputSchema, (UnnestNode) node);
    return batch -> {
      feed.block = new RowHeapDataBlock(new BatchRows(batch), inputSchema);
      MseBlock block = operator.nextBlock();
      if (block instanceof ErrorMseBlock error) {
        throw new RelayedError(error);
      }
      return block instanceof MseBlock.Data data
          ? BatchRows.toBatch(
              data.asRowHeap().getRows(), node.getDataSchema().getStoredColumnDataTypes())
          : Batch.EMPTY;
    };
  }

  /**
   * Gives one block and then an end. Those three operators keep no state, so they can go on after
   * it.
   */
  private static final class OneBlock extends MultiStageOperator {
    private final MultiStageOperator like;
    private MseBlock block = SuccessMseBlock.INSTANCE;

    OneBlock(OpChainExecutionContext context, MultiStageOperator like) {
      super(context);
      this.like = like;
    }

    @Override
    protected MseBlock getNextBlock() {
      MseBlock given = block;
      block = SuccessMseBlock.INSTANCE;
      return given;
    }

    @Override
    protected Logger logger() {
      return NOPLogger.NOP_LOGGER;
    }

    @Override
    public Type getOperatorType() {
      return like.getOperatorType();
    }

    @Override
    public void registerExecution(long time, int rows, long allocatedBytes, long gcTimeMs) {}

    @Override
    public List<MultiStageOperator> getChildOperators() {
      return List.of();
    }

    @Override
    public StatMap<?> copyStatMaps() {
      return like.copyStatMaps();
    }

    @Override
    public String toExplainString() {
      return "ONE_BLOCK";
    }
  }
}

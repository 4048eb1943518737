package io.pinotsorted.multistage;

import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.blocks.RowHeapDataBlock;
import org.apache.pinot.query.runtime.operator.LeafOperator;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.operator.factory.AggregateOperatorFactory;
import org.apache.pinot.query.runtime.operator.factory.JoinOperatorFactory;
import org.apache.pinot.query.runtime.operator.factory.QueryOperatorFactoryProvider;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Operator factories that let a test hold a join back, or tamper with a sorted leaf's blocks. */
record Interference(
    QueryOperatorFactoryProvider real,
    Runnable beforeJoin,
    UnaryOperator<List<Object[]>> onLeafBlock)
    implements QueryOperatorFactoryProvider {

  @Override
  public JoinOperatorFactory getJoinOperatorFactory() {
    beforeJoin.run();
    return real.getJoinOperatorFactory();
  }

  @Override
  public AggregateOperatorFactory getAggregateOperatorFactory() {
    AggregateOperatorFactory factory = real.getAggregateOperatorFactory();
    return new AggregateOperatorFactory() {
      @Override
      public MultiStageOperator createAggregateOperator(
          OpChainExecutionContext context,
          MultiStageOperator input,
          PlanNode inputNode,
          AggregateNode node) {
        return factory.createAggregateOperator(context, input, inputNode, node);
      }

      @Override
      public MultiStageOperator createWindowAggregateOperator(
          OpChainExecutionContext context,
          MultiStageOperator input,
          PlanNode inputNode,
          WindowNode node) {
        MultiStageOperator step =
            factory.createWindowAggregateOperator(context, input, inputNode, node);
        return input instanceof LeafOperator ? new TamperedLeaf(context, step, onLeafBlock) : step;
      }
    };
  }

  private static final class TamperedLeaf extends MultiStageOperator {
    private final MultiStageOperator leaf;
    private final UnaryOperator<List<Object[]>> change;

    TamperedLeaf(
        OpChainExecutionContext context,
        MultiStageOperator leaf,
        UnaryOperator<List<Object[]>> change) {
      super(context);
      this.leaf = leaf;
      this.change = change;
    }

    @Override
    protected MseBlock getNextBlock() {
      MseBlock block = leaf.nextBlock();
      return block instanceof MseBlock.Data data
          ? new RowHeapDataBlock(change.apply(data.asRowHeap().getRows()), data.getDataSchema())
          : block;
    }

    @Override
    public List<MultiStageOperator> getChildOperators() {
      return List.of(leaf);
    }

    @Override
    public Type getOperatorType() {
      return leaf.getOperatorType();
    }

    @Override
    public StatMap<?> copyStatMaps() {
      return leaf.copyStatMaps();
    }

    @Override
    public void registerExecution(long time, int rows, long allocatedBytes, long gcTimeMs) {}

    @Override
    protected Logger logger() {
      return LoggerFactory.getLogger(TamperedLeaf.class);
    }

    @Override
    public String toExplainString() {
      return "TAMPERED_LEAF";
    }
  }
}

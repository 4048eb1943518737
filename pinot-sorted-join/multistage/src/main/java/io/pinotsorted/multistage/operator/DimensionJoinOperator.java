package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.exchange.Inbox;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.join.algorithm.IndexJoin;
import io.pinotsorted.join.algorithm.JoinInput;
import io.pinotsorted.planner.step.Step;
import java.util.List;
import org.apache.commons.lang3.Validate;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.core.data.manager.offline.DimensionTableDataManager;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.runtime.operator.LeafOperator;
import org.apache.pinot.query.runtime.operator.LookupJoinOperator;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.apache.pinot.spi.data.readers.PrimaryKey;

/** Wires an {@link IndexJoin} to a receive, and to the hash table of a dimension table. */
final class DimensionJoinOperator extends StreamOperator {
  private final JoinNode node;
  private final Step.LookupJoin step;
  private final ReceiveOperator left;

  /** It names the table and its columns, and is never run. */
  private final LeafOperator right;

  private final DimensionTableDataManager table;
  private final StatMap<LookupJoinOperator.StatKey> stats =
      new StatMap<>(LookupJoinOperator.StatKey.class);

  DimensionJoinOperator(
      OpChainExecutionContext context,
      Resources resources,
      JoinNode node,
      Step.LookupJoin step,
      LeafOperator right) {
    super(context, resources, node);
    String name = right.getRequests().get(0).getQueryContext().getTableName();
    this.table = DimensionTableDataManager.getInstanceByTableName(name);
    Validate.validState(
        table != null && right.getRequests().size() == 1,
        "Failed to find dimension table for name: %s",
        name);
    this.node = node;
    this.step = step;
    this.left = new ReceiveOperator(context, resources, node.getInputs().get(0));
    this.right = right;
  }

  @Override
  KeyOrder outputOrder() {
    return step.probeOrder();
  }

  @Override
  OrderedStream open(Workspace workspace) {
    SortedMeter.SORTED_JOINS_MERGED.add(tables(), 1);

    String[] columns = right.getDataSchema().getColumnNames();
    return IndexJoin.of(
        step.spec(),
        new JoinInput(
            node.getInputs().get(0).getDataSchema(), left.attach(owning(new Inbox(workspace)))),
        right.getDataSchema(),
        key -> table.lookupValues(new PrimaryKey(key), columns),
        ColumnExpressions.residual(node),
        workspace);
  }

  @Override
  public List<MultiStageOperator> getChildOperators() {
    return List.of(left, right);
  }

  @Override
  public Type getOperatorType() {
    return Type.LOOKUP_JOIN;
  }

  @Override
  public void registerExecution(long time, int rows, long allocatedBytes, long gcTimeMs) {
    stats.merge(LookupJoinOperator.StatKey.EXECUTION_TIME_MS, time);
    stats.merge(LookupJoinOperator.StatKey.EMITTED_ROWS, rows);
  }

  @Override
  public StatMap<LookupJoinOperator.StatKey> copyStatMaps() {
    return new StatMap<>(stats);
  }

  @Override
  public String toExplainString() {
    return "SORTED_LOOKUP_JOIN";
  }
}

package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.exchange.Inbox;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.BlockStream;
import io.pinotsorted.join.algorithm.JoinInput;
import io.pinotsorted.join.algorithm.MergeJoin;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;
import io.pinotsorted.multistage.protocol.JoinHint;
import io.pinotsorted.multistage.protocol.OrderByMark;
import io.pinotsorted.multistage.protocol.OrderedReceiveNode;
import io.pinotsorted.multistage.protocol.RowRange;
import io.pinotsorted.multistage.protocol.SortedJoinNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.runtime.operator.BaseJoinOperator.StatKey;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Wires a {@link MergeJoin} to its inputs. It reports as a hash join, the only type there is. */
final class MergeJoinOperator extends StreamOperator {
  private final JoinNode node;
  private final JoinSpec spec;
  private final Residual residual;
  private final RowLimit rowLimit;
  private final List<MultiStageOperator> children;
  private final List<OperatorStream> sortedHere = new ArrayList<>();
  private final StatMap<StatKey> stats = new StatMap<>(StatKey.class);
  private @Nullable Inbox inbox;
  private @Nullable MergeJoin join;
  private Consumer<@Nullable Object[]> onLeftRowPassed = row -> {};

  /** Of the {@code built} inputs, those that stand for marked receives are never run. */
  MergeJoinOperator(
      OpChainExecutionContext context,
      Resources resources,
      JoinNode node,
      JoinSpec spec,
      List<MultiStageOperator> built) {
    super(context, resources, node.getDataSchema());
    this.node = node;
    this.spec = spec;
    residual = ResidualCondition.of(node);
    rowLimit = JoinHint.of(node).rowLimit(context.getOpChainMetadata());
    List<MultiStageOperator> inputs = new ArrayList<>(built);
    for (int side = 0; side < inputs.size(); side++) {
      PlanNode input = node.getInputs().get(side);
      if (OrderedReceiveNode.is(input)) {
        OrderByMark everyRow = new OrderByMark(RowRange.ALL, false);
        inputs.set(
            side, new ReceiveOperator(context, resources, (MailboxReceiveNode) input, everyRow));
      }
    }
    children = List.copyOf(inputs);
  }

  /**
   * Has the join say, between blocks, that no later output comes before some row. Call it before
   * the first block.
   *
   * @param order the output's order, in the rows of the operator that listens
   * @param width the number of columns in those rows; only the keys are filled in
   */
  void reportProgress(List<SortKey> order, int width, Consumer<@Nullable Object[]> listener) {
    List<Integer> columns = SortedJoinNode.progressColumnsOf(node);
    DataSchema left = node.getInputs().get(0).getDataSchema();
    List<DataType> types =
        columns.stream()
            .map(column -> left.getColumnDataType(column).getStoredType().toDataType())
            .toList();
    if (types.equals(order.stream().map(SortKey::storedType).toList())) {
      onLeftRowPassed =
          row -> {
            @Nullable Object[] bound = new Object[width];
            for (int key = 0; key < order.size(); key++) {
              bound[order.get(key).column()] = row[columns.get(key)];
            }
            listener.accept(bound);
          };
    }
  }

  @Override
  BlockStream open(Workspace workspace) {
    SortedMeter.SORTED_JOINS_MERGED.add(1);
    inbox = new Inbox(workspace);
    JoinInput right = input(1, "the join's right side", inbox);
    JoinInput left = input(0, "the join's left side", inbox);
    join = MergeJoin.open(spec, left, right, residual, rowLimit, workspace);
    // A spool feeds other stages too, which would starve while it waited here. Right side first, as
    // in Pinot's joins.
    sortedHere.forEach(OperatorStream::prime);
    return join;
  }

  @Override
  void finishInputs() {
    Objects.requireNonNull(inbox).stopAndAwait();
    finishChildren(sortedHere);
  }

  @Override
  public void close() {
    super.close();
    inbox = null;
    join = null;
  }

  @Override
  public List<MultiStageOperator> getChildOperators() {
    return children;
  }

  @Override
  public Type getOperatorType() {
    return Type.HASH_JOIN;
  }

  @Override
  public void registerExecution(long time, int rows, long allocatedBytes, long gcTimeMs) {
    stats.merge(StatKey.EXECUTION_TIME_MS, time);
    stats.merge(StatKey.EMITTED_ROWS, rows);
    stats.merge(StatKey.ALLOCATED_MEMORY_BYTES, allocatedBytes);
    stats.merge(StatKey.GC_TIME_MS, gcTimeMs);
    if (join != null) {
      stats.merge(StatKey.MAX_ROWS_IN_JOIN, join.peakRowsHeld());
      stats.merge(StatKey.MAX_ROWS_IN_JOIN_REACHED, join.rowLimitReached());
    }
  }

  @Override
  public StatMap<StatKey> copyStatMaps() {
    return new StatMap<>(stats);
  }

  @Override
  public String toExplainString() {
    return "SORTED_MERGE_JOIN";
  }

  private JoinInput input(int side, String name, Inbox shared) {
    List<String> columns = List.of(node.getInputs().get(side).getDataSchema().getColumnNames());
    if (children.get(side) instanceof ReceiveOperator receive) {
      BlockStream rows = receive.attach(shared);
      return new JoinInput(
          name, columns, side == 0 ? new ProgressStream(rows, onLeftRowPassed) : rows);
    }
    OperatorStream stream = new OperatorStream(children.get(side));
    sortedHere.add(stream);
    return new JoinInput(name, columns, stream);
  }
}

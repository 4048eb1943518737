package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.multistage.plan.Ordered.Need;
import io.pinotsorted.multistage.protocol.Collations;
import io.pinotsorted.multistage.protocol.OrderMark;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.calcite.rel.logical.PinotRelExchangeType;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
import org.apache.pinot.query.planner.logical.RexExpression.Literal;
import org.apache.pinot.query.planner.plannode.EnrichedJoinNode;
import org.apache.pinot.query.planner.plannode.FilterNode;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.PlanNode.NodeHint;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.SortNode;
import org.apache.pinot.query.planner.plannode.TableScanNode;

/** Gives a leaf's single-stage selection an {@code ORDER BY}, which the plan maker can stream. */
final class LeafSort {
  private static final int NO_LIMIT = -1;

  private LeafSort() {}

  /** Whether a server folds all of this node into one selection, and would fold in a sort too. */
  static boolean isSelection(PlanNode node) {
    return isSelection(node, true);
  }

  /** Makes a node that {@link #isSelection} give its rows in order. */
  static PlanNode apply(PlanNode selection, List<SortKey> order, Need need, Tables tables) {
    RowRange range = need.rows();
    Projection projection = new Projection(selection);
    List<SortKey> leafOrder = new ArrayList<>();
    for (SortKey key : order) {
      RexExpression expression = sortExpression(projection, key.column());
      if (!(expression instanceof Literal)) {
        leafOrder.add(Orders.at(key, projection.require(expression)));
      }
    }
    OrderMark mark =
        tables.mayBeHybrid(selection.getStageId()) ? OrderMark.HYBRID_MERGE : OrderMark.SORTED_SCAN;
    if (leafOrder.isEmpty()) {
      return mark.above(selection, order);
    }
    PlanNode input = projection.toNode();
    PlanNode sort =
        new SortNode(
            input.getStageId(),
            input.getDataSchema(),
            NodeHint.EMPTY,
            List.of(input),
            Collations.of(leafOrder),
            range.end() < Integer.MAX_VALUE ? (int) range.end() : NO_LIMIT,
            NO_LIMIT);
    boolean seeks = !(sortExpression(projection, order.get(0).column()) instanceof Literal);
    // The scan's bounds are over its own keys, which must therefore be those of the order.
    boolean ranged =
        need.ranged()
            && leafOrder.size() == order.size()
            && KeyOrder.withoutRepeats(leafOrder).size() == order.size()
            && Orders.haveSameBounds(
                Collations.toKeys(Collations.of(leafOrder), input.getDataSchema()), order);
    return mark.above(Projection.trim(sort, selection.getDataSchema()), order, seeks)
        .inRanges(ranged);
  }

  /** Sorts on the stored column under an exact cast, so that the segments' order is used. */
  private static RexExpression sortExpression(Projection projection, int column) {
    return inFinalType(
        Expressions.withoutExactCasts(
            projection.column(column), projection.source().getDataSchema()));
  }

  /**
   * A leaf computes arithmetic in doubles and converts afterwards, which can make ties that the
   * next key does not break. So a computed number is ordered in its final type.
   */
  static RexExpression inFinalType(RexExpression expression) {
    if (expression instanceof FunctionCall call
        && !call.getFunctionName().equals(Expressions.CAST)) {
      ColumnDataType type = call.getDataType();
      if (type == ColumnDataType.INT
          || type == ColumnDataType.LONG
          || type == ColumnDataType.FLOAT) {
        return Expressions.cast(call, type);
      }
    }
    return expression;
  }

  /** A selection has room for one filter, and a dynamic semi-join adds to a filter below it. */
  private static boolean isSelection(PlanNode node, boolean mayFilter) {
    if (node instanceof ProjectNode) {
      return isSelection(node.getInputs().get(0), mayFilter);
    }
    if (node instanceof FilterNode) {
      return mayFilter && isSelection(node.getInputs().get(0), false);
    }
    if (isDynamicSemiJoin(node)) {
      return mayFilter && isSelection(node.getInputs().get(0), true);
    }
    return node instanceof TableScanNode;
  }

  private static boolean isDynamicSemiJoin(PlanNode node) {
    return node instanceof JoinNode
        && !(node instanceof EnrichedJoinNode)
        && node.getInputs().get(1) instanceof MailboxReceiveNode receive
        && receive.getExchangeType() == PinotRelExchangeType.PIPELINE_BREAKER;
  }
}

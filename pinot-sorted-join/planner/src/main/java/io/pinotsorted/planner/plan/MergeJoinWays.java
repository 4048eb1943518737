package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.planner.join.EqualColumns;
import io.pinotsorted.planner.join.JoinOrders;
import io.pinotsorted.planner.join.JoinShape;
import io.pinotsorted.planner.join.Placement;
import io.pinotsorted.planner.statistics.Estimate;
import io.pinotsorted.planner.statistics.Estimates;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Selections;
import java.util.ArrayList;
import java.util.List;

/** A join whose sides both come in the order of its keys or its time, or in ranges of its keys. */
record MergeJoinWays(
    Node node, JoinShape shape, JoinOrders orders, EqualColumns equalColumns, PlanContext context) {
  List<Way> ways(Requirement required) {
    if (required.order().isEmpty()) {
      return orders.inAnyOrder().stream().map(path -> way(path, required)).toList();
    }
    int[] groups = equalColumns.of(node);
    return orders
        .yielding(
            required.order(),
            shape.left().width(),
            (a, b) -> Math.max(a, b) < groups.length && groups[a] == groups[b])
        .map(path -> way(path, required))
        .stream()
        .toList();
  }

  private Way way(JoinOrders.AccessPath planned, Requirement required) {
    JoinColumns columns =
        new JoinColumns(
            node,
            shape,
            shape.time().residual(),
            side -> side == Side.LEFT ? planned.leftOrder() : planned.spec().rightOrder(),
            context);
    JoinOrders.AccessPath path =
        planned.onColumns(columns.moved(Side.LEFT), columns.moved(Side.RIGHT));
    JoinSpec spec = path.spec();
    boolean keysFirst = sendsKeysFirst(spec, columns.rows(Side.LEFT));
    boolean onTime = shape.time().isOnTime();
    boolean ranged =
        (required.order().isEmpty() || (required.ranged() && !path.outputOrder().isEmpty()))
            && !onTime
            && !keysFirst;
    Placement placement = shape.placement();
    List<Way.Request> inputs = new ArrayList<>();
    Estimate left = context.estimate(columns.rows(Side.LEFT));
    Estimate right = context.estimate(columns.rows(Side.RIGHT));
    double pairs =
        onTime
            ? 0
            : Estimates.pairs(left, keysOf(spec.leftKeys()), right, keysOf(spec.rightKeys()));
    double cost =
        required.share() * pairs * (left.valuesInARow() + right.valuesInARow()) * Costs.VALUE;
    for (Side side : Side.values()) {
      Estimate rows = side == Side.LEFT ? left : right;
      List<SortKey> order = side == Side.LEFT ? path.leftOrder() : spec.rightOrder();
      // A spool's other readers want other orders, so its rows are sorted after they arrive.
      Requirement own =
          Requirement.inOrder(order, ranged && shape.side(side).exchange() != null)
              .withShare(required.share());
      if (spec.seeks(side) && rows.column(order.get(0).column()).sorted() > 0.5) {
        double segments =
            Selections.scanOf(columns.rows(side)).operator() instanceof Operator.Scan scan
                ? scan.table().segments()
                : 1;
        double searched = Math.max(1, segments * rows.column(order.get(0).column()).spread());
        double seeking = (side == Side.LEFT ? right : left).rows() * searched * Costs.SEEK;
        own = own.withShare(seeking / (rows.values() * 2 * Costs.VALUE + rows.rows() * Costs.HASH));
      }
      if (spec.seeks(side) && !Selections.isWholeTable(columns.rows(side.other()))) {
        own = own.maySeek();
      }
      inputs.add(new Way.Request(columns.rows(side), own));
      cost += Exchanges.cost(placement.route(side), rows, own, context);
      cost +=
          own.share()
              * rows.rows()
              * (ranged ? Costs.HASH : Costs.MERGE)
              * (placement.oneWorker() ? context.workers() : 1);
    }
    Step step =
        new Step.MergeJoin(
            spec,
            new KeyOrder(path.outputOrder(), ranged),
            keysFirst,
            required.probablyReadsToEnd());
    int filterColumn = keysFirst ? spec.leftKeys().get(0).column() : Exchanges.NO_FILTER;
    return new Way(
        inputs,
        cost,
        JoinWays.partitioning(node, placement),
        plans ->
            columns.join(
                step,
                List.of(
                    columns.input(Side.LEFT, placement, plans.get(0), RowRange.ALL, filterColumn),
                    columns.input(
                        Side.RIGHT, placement, plans.get(1), RowRange.ALL, Exchanges.NO_FILTER))));
  }

  /**
   * Pinot would put a semi join's keys into its left table's filter. A scan of a sorted column does
   * as well by seeking, but any other would have read all its rows by then, so it waits for the
   * keys.
   */
  private boolean sendsKeysFirst(JoinSpec spec, Node left) {
    return spec.type() == JoinType.SEMI
        && spec.mergedKeys() > 0
        && spec.seeks(Side.LEFT)
        && shape.left().exchange() != null
        && Selections.isSelection(left)
        && !context.mayLeaveItsScan(left)
        && context.estimate(left).column(spec.leftKeys().get(0).column()).sorted() <= 0.5;
  }

  private static List<Integer> keysOf(List<SortKey> keys) {
    return keys.stream().map(SortKey::column).toList();
  }
}

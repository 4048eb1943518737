package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import io.pinotsorted.planner.tree.Selections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ways that leave a node as Pinot planned it. */
final class PinotWays {
  private PinotWays() {}

  /** Null if an order is needed. */
  static @Nullable Way of(Node node, Requirement required, double cost) {
    return required.order().isEmpty() ? of(node, cost) : null;
  }

  /** A server folds a sort or groups into the selection below them. */
  static Way of(Node node, double cost) {
    boolean folds =
        node.operator() instanceof Operator.GroupBy || node.operator() instanceof Operator.Sort;
    return folds && Selections.isSelection(node.input())
        ? folded(node, cost)
        : reading(node, input -> Requirement.ROWS, cost);
  }

  /** As a part of a leaf's query. */
  static Way folded(Node node, double cost) {
    return reading(
        node,
        input ->
            input.operator() instanceof Operator.Exchange ? Requirement.ROWS : Requirement.FOLDED,
        cost);
  }

  static Way reading(Node node, Function<Node, Requirement> needs, double cost) {
    return new Way(
        node.inputs().stream().map(input -> new Way.Request(input, needs.apply(input))).toList(),
        cost,
        Way.Partitioning.KEPT,
        plans ->
            node.withInputs(
                plans.stream().map(plan -> Outputs.to(node.operator(), plan.node())).toList()));
  }

  /**
   * A project, a filter or an unnest, which a server applies to rows or to batches as they come.
   * Null if it computes a key of the order, or makes two keys of one column.
   */
  static @Nullable Way rowByRow(Node node, Requirement required, PlanContext context) {
    List<SortKey> below =
        Orders.moved(required.order(), node::sourceOf, node.input().schema()).orElse(null);
    if (below == null || KeyOrder.withoutRepeats(below).size() < below.size()) {
      return null;
    }
    return Way.over(
        node.input(),
        new Requirement(
            below,
            required.ranged() && Orders.haveSameBounds(below, required.order()),
            node.operator() instanceof Operator.Project ? required.rows() : RowRange.ALL,
            required.share(),
            required.form()),
        context.estimate(node.input()).rows()
            * required.share()
            * (required.form() == Requirement.Form.ROWS ? Costs.PINOT_VALUE : Costs.VALUE),
        Way.Partitioning.KEPT,
        input -> node.withInputs(List.of(input.node())));
  }
}

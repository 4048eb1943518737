package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.join.set.SetOperation;
import io.pinotsorted.planner.statistics.Estimate;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** A set operation over branches that come in ranges of one column. */
final class SetWays {
  private static final String NAME = "set operation";

  private SetWays() {}

  static Offer offer(Node node, Requirement required, PlanContext context) {
    double rows = node.inputs().stream().mapToDouble(it -> context.estimate(it).rows()).sum();
    Way pinots =
        PinotWays.of(
            node,
            required,
            isUnionAll(node) ? 0 : rows * (Costs.PINOT_ROW + node.width() * Costs.PINOT_VALUE));
    MergeMode mode = context.settings().mode();
    if (isUnionAll(node) && required.order().isEmpty()) {
      return Offer.unnamed(null, pinots);
    }
    ColumnDataType[] types = node.schema().getStoredColumnDataTypes();
    if (!node.inputs().stream()
        .allMatch(
            it ->
                Nodes.canBePaced(it)
                    && Arrays.equals(it.schema().getStoredColumnDataTypes(), types))) {
      return Offer.declined(NAME, mode, pinots, "a branch is a spool, or has other types");
    }
    return new Offer(
        NAME,
        mode,
        () ->
            orders(node, required.order())
                .map(order -> way(node, order, required, context))
                .toList(),
        pinots,
        () -> "a column has no order");
  }

  private static Stream<List<SortKey>> orders(Node node, List<SortKey> wanted) {
    if (isUnionAll(node)) {
      return Stream.of(wanted);
    }
    List<SortKey> columns = Orders.ascending(node.schema(), node.width());
    return (wanted.isEmpty() ? columns.stream().map(List::of) : Stream.of(wanted))
        .map(leading -> KeyOrder.withoutRepeats(ListUtils.union(leading, columns)))
        .filter(Orders::areComparable);
  }

  private static Way way(
      Node node, List<SortKey> order, Requirement required, PlanContext context) {
    Operator.SetOp set = (Operator.SetOp) node.operator();
    // Any other operation may drop rows, so that a limit says nothing of its inputs.
    RowRange range = isUnionAll(node) ? required.rows() : RowRange.ALL;
    boolean limited = !range.equals(RowRange.ALL);
    Requirement read = set.kind() == SetOperation.Kind.UNION ? required : required.maySeek();
    Requirement ofEach =
        Requirement.inOrder(
                limited ? order : order.subList(0, 1), required.ranged() || !isUnionAll(node))
            .withRows(range)
            .withShare(read.share());
    List<Operator.Exchange> routes =
        node.inputs().stream()
            .map(Exchanges::of)
            .map(it -> limited ? it.onOneWorker() : it)
            .toList();
    double cost = 0;
    for (int i = 0; i < routes.size(); i++) {
      Estimate rows = context.estimate(node.inputs().get(i));
      cost +=
          Exchanges.cost(routes.get(i), rows, ofEach, context)
              + ofEach.share() * rows.values() * Costs.HASH;
    }
    Step step =
        new Step.SetOp(
            new SetOperation(set.kind(), set.all(), order),
            new KeyOrder(order, required.ranged() || required.order().isEmpty()));
    return new Way(
        node.inputs().stream().map(it -> new Way.Request(it.input(), ofEach)).toList(),
        cost,
        Way.Partitioning.RESTORED,
        plans ->
            node.replacedBy(
                new Operator.Own(step),
                node.schema(),
                IntStream.range(0, plans.size())
                    .mapToObj(
                        i ->
                            Exchanges.paced(
                                node.inputs().get(i),
                                routes.get(i),
                                plans.get(i),
                                range,
                                Exchanges.NO_FILTER))
                    .toList()));
  }

  private static boolean isUnionAll(Node node) {
    Operator.SetOp set = (Operator.SetOp) node.operator();
    return set.kind() == SetOperation.Kind.UNION && set.all();
  }
}

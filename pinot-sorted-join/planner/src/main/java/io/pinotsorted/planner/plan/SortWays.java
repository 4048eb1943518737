package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.planner.statistics.Estimate;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import io.pinotsorted.planner.tree.Selections;
import java.util.List;

/** An {@code ORDER BY} or a limit; and the sorts that give an order which nothing else can. */
final class SortWays {
  /** So many comparisons of rows, in units of {@link Costs#PINOT_ROW}. */
  private static final int PINOTS_SORT = 3;

  /** Mostly one to count the keys about a page, and one to drop those before it. */
  private static final int PASSES_TO_COUNT = 2;

  private SortWays() {}

  /** Pinot plans a last sort over an exchange, over a copy of that sort if the limit is small. */
  static Offer offer(Node node, Requirement required, PlanContext context) {
    Operator.Sort sort = (Operator.Sort) node.operator();
    List<SortKey> order = KeyOrder.withoutRepeats(sort.order());
    if (!required.order().isEmpty() && !KeyOrder.satisfies(order, required.order())) {
      return Offer.unnamed(null, null);
    }
    Way pinots = PinotWays.of(node, pinotsCost(node, sort, context));
    Node exchange = node.input();
    RowRange range = sort.range();
    if (!Nodes.canBePaced(exchange)
        || !Orders.areComparable(order)
        || range.end() == range.start()) {
      return Offer.unnamed(null, pinots);
    }
    Node sent = exchange.input();
    Node rows =
        sent.operator() instanceof Operator.Sort
                && !(sent.input().operator() instanceof Operator.Exchange)
            ? sent.input()
            : sent;
    Requirement ofRows =
        firstRows(order, range, context.estimate(rows)).withShare(required.share());
    Operator.Exchange route = Exchanges.of(exchange);
    // Pinot's limit holds all of its rows before it gives one.
    MergeMode ofLimit = context.settings().streams() ? MergeMode.ON : MergeMode.OFF;
    MergeMode mode = order.isEmpty() ? ofLimit : context.settings().modes().orderBy();
    // Whatever the mode, the rows of the plugin's other operators may as well stay with it.
    Way own =
        new Way(
            List.of(new Way.Request(rows, ofRows)),
            Exchanges.cost(route, context.estimate(rows), ofRows, context),
            Way.Partitioning.RESTORED,
            plans ->
                mode != MergeMode.OFF || isStreamed(plans.get(0).node())
                    ? Exchanges.received(exchange, route, plans.get(0), range)
                    : null);
    return new Offer(
        order.isEmpty() ? null : "ORDER BY",
        mode == MergeMode.ON ? mode : MergeMode.AUTO,
        () ->
            range.start() > 0
                    && mode != MergeMode.OFF
                    && !order.isEmpty()
                    && route.keys().isEmpty()
                    && Selections.isSelection(rows)
                ? List.of(own, counting(exchange, rows, order, range, context))
                : List.of(own),
        pinots,
        () -> "");
  }

  /** The scans count the rows before the page, and read the keys of the segments about it. */
  private static Way counting(
      Node exchange, Node selection, List<SortKey> order, RowRange range, PlanContext context) {
    Estimate rows = context.estimate(selection);
    Requirement page =
        Requirement.inOrder(order, false)
            .withRows(range)
            .withShare((range.end() - range.start()) / rows.rows());
    // A text has to be decoded for each pass.
    double keysRead = PASSES_TO_COUNT * rows.rows() * rows.column(order.get(0).column()).spread();
    return Way.over(
        selection,
        page,
        Exchanges.cost(Exchanges.of(exchange), rows, page, context)
            + Costs.EXCHANGE
            + keysRead * (order.get(0).storedType().isFixedWidth() ? Costs.VALUE : Costs.SORT),
        Way.Partitioning.RESTORED,
        input ->
            input.node().operator() instanceof Operator.Own own
                    && own.step() instanceof Step.Scan scan
                    && scan.seeks()
                    && !scan.hybrid()
                ? Exchanges.counted(exchange, input, range)
                : null);
  }

  /** The sorts above a node that meet a need for order. A selection sorts its own rows. */
  static List<Way> above(Node node, Requirement required, PlanContext context) {
    if (required.order().isEmpty() || Selections.isSelection(node)) {
      return List.of();
    }
    Estimate rows = context.estimate(node);
    double kept = Math.min(1, (double) required.rows().end() * context.workers() / rows.rows());
    double spilled =
        rows.bytes() * kept > context.workers() * (double) context.settings().memoryBytes()
            ? Costs.SPILL
            : 0;
    Way whole =
        Way.over(
            node,
            Requirement.BATCHES,
            rows.rows() * (Costs.HASH + kept * Costs.SORT)
                + rows.values() * kept * (Costs.VALUE + spilled),
            Way.Partitioning.KEPT,
            input ->
                input
                    .node()
                    .then(
                        new Operator.Own(
                            new Step.Sort(new KeyOrder(required.order()), required.rows(), 0))));
    // Under a limit, a merge stops at a row where a sort would finish its range.
    if (required.order().size() == 1
        && (required.ranged() || !required.rows().equals(RowRange.ALL))) {
      return List.of(whole);
    }
    // No row leaves before all that tie with it on the first key have come.
    SortKey first = required.order().get(0);
    Requirement ranges =
        Requirement.inOrder(List.of(first), true)
            .withShare(Math.max(required.share(), 1 / rows.groups(List.of(first.column()))));
    return List.of(
        whole,
        Way.over(
            node,
            ranges,
            ranges.share() * (rows.rows() * Costs.SORT / 2 + rows.values() * Costs.VALUE),
            Way.Partitioning.KEPT,
            input ->
                input
                    .node()
                    .then(new Operator.Own(new Step.Sort(required.keyOrder(), RowRange.ALL, 1)))));
  }

  private static Requirement firstRows(List<SortKey> order, RowRange range, Estimate rows) {
    return Requirement.inOrder(order, false).withRows(range).withShare(range.end() / rows.rows());
  }

  private static double pinotsCost(Node node, Operator.Sort sort, PlanContext context) {
    Estimate input = context.estimate(node.input());
    double kept = Math.min(input.rows(), (double) sort.range().end() * context.workers());
    double sorting = sort.order().isEmpty() ? 0 : kept * PINOTS_SORT * Costs.PINOT_ROW;
    if (!Selections.isSelection(node.input())) {
      return sorting + (sort.order().isEmpty() ? 0 : input.rows() * Costs.PINOT_VALUE);
    }
    // The servers merge their own segments all the same.
    return ScanWays.cost(node.input(), firstRows(sort.order(), sort.range(), input), context)
        + kept * node.width() * Costs.PINOT_VALUE;
  }

  /** Whether it has an operator of the plugin's that is there for more than an order. */
  private static boolean isStreamed(Node physical) {
    Node node = physical;
    while (node.isRowByRow()
        || (node.operator() instanceof Operator.Own own && own.step() instanceof Step.Sort)) {
      node = node.input();
    }
    return node.operator() instanceof Operator.Own own && !(own.step() instanceof Step.Scan);
  }
}

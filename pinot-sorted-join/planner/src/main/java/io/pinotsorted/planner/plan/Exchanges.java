package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.planner.statistics.Estimate;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Selections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows between stages, as Pinot sends them and as the plugin does. */
final class Exchanges {
  static final int NO_FILTER = -1;

  /** A local exchange opens no channel between servers. */
  private static final double SET_UP_OF_LOCAL = 0.25;

  private Exchanges() {}

  static Operator.Exchange of(Node exchange) {
    return (Operator.Exchange) exchange.operator();
  }

  /** For an exchange whose reader has no need of a paced one. A slow client has. */
  static Offer offer(Node node, Requirement required, PlanContext context) {
    // Pinot's partial groups cannot be put in columns, and their reader waits for all anyway.
    boolean partial =
        node.input().operator() instanceof Operator.GroupBy groups
            && (groups.half() == Operator.GroupBy.Half.FIRST
                || groups.half() == Operator.GroupBy.Half.MIDDLE);
    if (!context.settings().streams()
        || partial
        || !required.order().isEmpty()
        || !Nodes.isExchange(node, Operator.Exchange.Kind.PLAIN)) {
      return Offer.unnamed(List::of, pinots(node, required, context));
    }
    return Offer.unnamed(
        null,
        Way.over(
            node.input(),
            Requirement.BATCHES.withShare(required.share()),
            cost(of(node), context.estimate(node), required, context),
            Way.Partitioning.RESTORED,
            input -> received(node, of(node), input, RowRange.ALL)));
  }

  /** Null if an order is needed. */
  static @Nullable Way pinots(Node node, Requirement required, PlanContext context) {
    Operator.Exchange planned = of(node);
    Estimate rows = context.estimate(node);
    double sorting = planned.kind() == Operator.Exchange.Kind.SORTING ? Costs.PINOT_ROW : 0;
    return !required.order().isEmpty()
        ? null
        : Way.over(
            node.input(),
            Requirement.ROWS,
            (rows.values() + rows.rows()) * copies(planned, context) * Costs.PINOT_VALUE
                + rows.rows() * sorting,
            Way.Partitioning.RESTORED,
            input ->
                node.replacedBy(
                    shuffledUnless(input.partitioned(), planned),
                    node.schema(),
                    List.of(Outputs.to(planned, input.node()))));
  }

  /** Of a paced exchange of these rows. */
  static double cost(
      Operator.Exchange route, Estimate rows, Requirement required, PlanContext context) {
    double copies = copies(route, context);
    double merging = required.order().isEmpty() || required.ranged() ? 0 : Costs.MERGE;
    double sent =
        Math.min(
            required.share(), (double) required.rows().end() * context.workers() / rows.rows());
    return copies == 0
        ? SET_UP_OF_LOCAL * Costs.EXCHANGE
        : Costs.EXCHANGE + sent * copies * (rows.values() * Costs.VALUE + rows.rows() * merging);
  }

  /**
   * The paced exchange that takes the place of {@code planned}, with the order of its input.
   *
   * @param range the rows that a receiver can want
   * @param filterColumn as in {@link Step.Send}
   */
  static Node paced(
      Node planned, Operator.Exchange route, Plan input, RowRange range, int filterColumn) {
    return paced(planned, route, input, range, filterColumn, 0);
  }

  private static Node paced(
      Node planned,
      Operator.Exchange route,
      Plan input,
      RowRange range,
      int filterColumn,
      long countedOffset) {
    Operator.Exchange needed = shuffledUnless(input.partitioned(), route);
    Operator.Exchange paced =
        new Operator.Exchange(
            Operator.Exchange.Kind.PACED,
            needed.distribution(),
            needed.keys(),
            needed.hashFunction(),
            needed.direct(),
            needed.oneWorker());
    Node send =
        input
            .node()
            .then(
                new Operator.Own(
                    new Step.Send(
                        planned.stage(),
                        paced,
                        input.order(),
                        range.fromFirstRow(),
                        filterColumn,
                        countedOffset,
                        input.readToEnd())));
    return planned.replacedBy(paced, send.schema(), List.of(send));
  }

  /** The same, for a reader that has one input. It reads the {@code range} of the merged rows. */
  static Node received(Node planned, Operator.Exchange route, Plan input, RowRange range) {
    // The senders of a leaf stage read nothing that another sender could be waiting for.
    boolean independent =
        route.keys().isEmpty()
            && Selections.chain(input.node()).stream()
                .allMatch(
                    it -> it.inputs().size() <= 1 && !(it.operator() instanceof Operator.Exchange));
    return paced(planned, route, input, range, NO_FILTER)
        .then(new Operator.Own(new Step.Receive(range, independent, false)));
  }

  /** The same, from scans that count the rows before the range. They have one receiver. */
  static Node counted(Node planned, Plan scan, RowRange range) {
    return paced(planned, of(planned).onOneWorker(), scan, range, NO_FILTER, range.start())
        .then(new Operator.Own(new Step.Receive(range, false, true)));
  }

  /** How often each row goes between workers. */
  static double copies(Operator.Exchange route, PlanContext context) {
    if (route.distribution() == Operator.Exchange.Distribution.LOCAL || route.direct()) {
      return 0;
    }
    return route.distribution() == Operator.Exchange.Distribution.BROADCAST ? context.workers() : 1;
  }

  private static Operator.Exchange shuffledUnless(boolean partitioned, Operator.Exchange route) {
    return partitioned ? route : route.routed(route.distribution(), route.keys());
  }
}

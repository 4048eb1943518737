package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.group.GroupCosts;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.protocol.ServerNote;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.planner.config.PlanSettings;
import io.pinotsorted.planner.statistics.ColumnStatistics;
import io.pinotsorted.planner.statistics.Estimate;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import io.pinotsorted.planner.tree.Selections;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.spi.utils.CommonConstants.Server;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate. The plugin replaces both of its halves, as partial results travel in its own form.
 *
 * <pre>
 *   segments ─► groups in key order ───────────┐
 *   rows in order ─► groups, a run at a time ──┼─► merge ─► whole groups, in order
 *   rows ─► hash ─► sort ──────────────────────┘
 *   rows ─► hash ────────────────────────────────► hash ──► whole groups, in none
 * </pre>
 */
final class GroupWays {
  private final Aggregation groups;
  private final Requirement required;
  private final PlanContext context;
  private final Estimate rows;
  private final GroupCosts costs;
  private final List<SortKey> wanted;

  /** Folds are combined by hash, unless a limit is to stop the scans at a group. */
  private final boolean ranged;

  private GroupWays(Aggregation groups, Requirement required, PlanContext context) {
    this.groups = groups;
    this.required = required;
    this.context = context;
    this.rows = context.estimate(groups.rows());
    this.costs = groups.costs();
    this.wanted = required.order();
    this.ranged = groups.isFolded() && required.rows().equals(RowRange.ALL);
  }

  static Offer offer(Node node, Requirement required, PlanContext context) {
    Operator.GroupBy planned = Aggregation.groupsOf(node);
    Aggregation groups = Aggregation.of(node, context.settings().options()).orElse(null);
    Way pinots = PinotWays.of(node, required, pinotsCost(node, groups, context));
    if (planned.half() == Operator.GroupBy.Half.FIRST || planned.keys().isEmpty()) {
      return Offer.unnamed(
          () ->
              groups == null || pinots == null
                  ? List.of()
                  : forPinotsLastHalf(node, groups, context),
          pinots);
    }
    // Pinot plans NOT EXISTS with an aggregate below the join, and a dropped group makes a wrong
    // row.
    MergeMode mode =
        context.readers().of(node).hintedJoin() ? MergeMode.ON : context.settings().mode();
    if (groups == null) {
      return Offer.declined(
          ServerNote.GROUPS,
          mode,
          pinots,
          "it has a function, an option or a spool that cannot stream");
    }
    if (Selections.isSelection(groups.rows()) && groups.isMultiValued()) {
      return Offer.declined(ServerNote.GROUPS, mode, pinots, "a key has several values a row");
    }
    boolean pastCap =
        context.estimate(node).rows() >= PlanSettings.groupsLimit(context.settings().options())
            || groups.hasHeavyStates();
    boolean byKeys =
        required.order().stream().allMatch(key -> key.column() < planned.keys().size());
    return new Offer(
        ServerNote.GROUPS,
        Offer.onPastCap(mode, pastCap),
        () -> byKeys ? new GroupWays(groups, required, context).own() : List.of(),
        pinots,
        () -> "");
  }

  private List<Way> own() {
    boolean selection = Selections.isSelection(groups.rows());
    boolean readsBatches = !selection || groups.isPortable();
    List<List<SortKey>> orders =
        wanted.isEmpty()
            ? Orders.ascending(groups.partials(), groups.keyColumns().size()).stream()
                .map(List::of)
                .map(groups::keys)
                .toList()
            : List.of(groups.keys(wanted));
    List<Way> ways = new ArrayList<>();
    for (List<SortKey> keys : orders) {
      if (selection) {
        ways.add(overSegments(keys));
      }
      if (!selection || context.mayLeaveItsScan(groups.rows())) {
        IntStream.of(keys.size(), 1)
            .distinct()
            .forEach(sortedKeys -> ways.add(overRows(keys, sortedKeys)));
      }
    }
    if (!selection) {
      ways.add(overRows(orders.get(0), 0));
    }
    if (wanted.isEmpty() && groups.isFolded() && readsBatches) {
      ways.add(inNoOrder(orders.get(0)));
    }
    return ways;
  }

  private Way overSegments(List<SortKey> keys) {
    ColumnStatistics leading = rows.column(groups.keyColumns().get(keys.get(0).column()));
    double cost =
        costs.ofScan(
            new GroupCosts.Segments(
                rows.rows(), groupsOfSegments(groups, context), leading.sorted(), leading.spread()),
            required.share(),
            true);
    // With no order, the reader may take a group that some scan has stopped short of.
    GroupRequest request =
        new GroupRequest(
            keys,
            wanted.isEmpty() ? GroupRequest.NO_LIMIT : required.rows().end(),
            wanted.size(),
            ranged);
    return way(
        Requirement.FOLDED,
        cost,
        keys,
        new KeyOrder(keys, ranged),
        selection -> groups.inScan(selection).then(new Operator.Own(new Step.GroupScan(request))));
  }

  /**
   * Over a join, or other groups, or anything else. With no sorted key it hashes, and then sorts.
   */
  private Way overRows(List<SortKey> keys, int sortedKeys) {
    List<SortKey> order =
        Orders.moved(keys.subList(0, sortedKeys), groups.keyColumns()::get, groups.rows().schema())
            .orElseThrow();
    double runs = sortedKeys == 0 ? 1 : rows.groups(order.stream().map(SortKey::column).toList());
    Requirement ofRows =
        Requirement.inOrder(order, groups.isFolded())
            .withShare(Math.max(required.share(), 1 / runs));
    boolean sorts = sortedKeys == 0 || (sortedKeys < keys.size() && !ranged);
    double finding = sortedKeys == 0 ? costOfLookup() : keys.size() * Costs.HASH;
    double cost =
        ofRows.share()
            * (rows.rows() * (finding + costs.ofRow())
                + partials() * ((sorts ? Costs.SORT : 0) + costs.ofGroup()));
    KeyOrder partial = new KeyOrder(keys, ranged && sortedKeys > 0);
    return way(
        ofRows,
        cost,
        keys,
        new KeyOrder(keys, ranged),
        input -> groups.partial(input, keys, partial, sortedKeys));
  }

  private Way inNoOrder(List<SortKey> keys) {
    double cost =
        rows.rows() * (costOfLookup() + costs.ofRow())
            + partials() * (Costs.MERGE + costs.ofGroup());
    return way(
        Requirement.BATCHES,
        cost,
        keys,
        KeyOrder.NONE,
        input -> groups.partial(input, keys, KeyOrder.NONE, 0));
  }

  /** {@code firstHalf} gives partial groups in the order {@code sent}. */
  private Way way(
      Requirement ofRows,
      double firstHalfCost,
      List<SortKey> keys,
      KeyOrder sent,
      UnaryOperator<Node> firstHalf) {
    Requirement ofPartials =
        Requirement.inOrder(sent.keys(), sent.isRanged())
            .withShare(sent.isNone() ? 1 : required.share());
    Estimate partials = new Estimate(partials(), context.estimate(groups.first()).columns());
    Optional<Node> exchange = groups.exchange();
    double cost =
        firstHalfCost
            + ofPartials.share() * partials.rows() * (Costs.HASH + costs.ofGroup())
            + exchange
                .map(it -> Exchanges.cost(Exchanges.of(it), partials, ofPartials, context))
                .orElse(0d);
    KeyOrder order = new KeyOrder(sent.keys(), required.ranged() || (wanted.isEmpty() && ranged));
    return Way.over(
        groups.rows(),
        ofRows,
        cost,
        exchange.isPresent() ? Way.Partitioning.RESTORED : Way.Partitioning.KEPT,
        input -> {
          Node first = firstHalf.apply(input.node());
          return groups.finished(
              exchange
                  .map(
                      it ->
                          Exchanges.received(
                              it,
                              Exchanges.of(it),
                              input.then(first, sent, ofPartials),
                              RowRange.ALL))
                  .orElse(first),
              keys,
              order);
        });
  }

  /** Loops over the batches of the operator below, in place of the first half alone. */
  private static List<Way> forPinotsLastHalf(Node node, Aggregation groups, PlanContext context) {
    Operator.GroupBy planned = Aggregation.groupsOf(node);
    Node rows = node.input();
    if (planned.half() != Operator.GroupBy.Half.FIRST
        || planned.finishesEarly()
        || planned.limit() > 0
        || !groups.isFolded()
        || !Outputs.readsColumns(planned, rows.schema())
        || (Selections.isSelection(rows) && !context.mayLeaveItsScan(rows))) {
      return List.of();
    }
    Step step =
        new Step.Groups(
            Step.Groups.Half.PARTIAL_FOR_PINOT,
            groups.keys(List.of()),
            KeyOrder.NONE,
            planned.keys(),
            planned.filters(),
            0);
    return List.of(
        Way.over(
            rows,
            Requirement.BATCHES,
            context.estimate(rows).rows()
                    * (planned.keys().size() * Costs.HASH + groups.costs().ofRow())
                + context.estimate(node).values() * Costs.PINOT_VALUE,
            Way.Partitioning.KEPT,
            input ->
                input.node().givesBatches()
                        && !(Selections.isSelection(rows) && ScanWays.staysInLeaf(input.node()))
                    ? node.replacedBy(
                        new Operator.Own(step, planned.calls()),
                        node.schema(),
                        List.of(input.node()))
                    : null));
  }

  private static double pinotsCost(Node node, @Nullable Aggregation groups, PlanContext context) {
    Operator.GroupBy planned = Aggregation.groupsOf(node);
    Estimate input = context.estimate(node.input());
    double made = context.estimate(node).rows() * context.workers();
    if (planned.half() == Operator.GroupBy.Half.LAST) {
      return made * Costs.PINOT_GROUP;
    }
    if (groups == null || !Selections.isSelection(node.input())) {
      return input.rows() * (Costs.PINOT_ROW + planned.calls().size() * Costs.PINOT_VALUE)
          + Math.min(input.rows(), made) * Costs.PINOT_GROUP;
    }
    boolean starTree =
        groups.isInAStarTree() && !QueryOptionsUtils.isSkipStarTree(context.settings().options());
    double ofSegments = groupsOfSegments(groups, context);
    boolean inArrays =
        groups.hasStoredKeys()
            && ofSegments
                < Selections.tableOf(node.input()).segments()
                    * Server.DEFAULT_QUERY_EXECUTOR_MAX_INITIAL_RESULT_HOLDER_CAPACITY;
    return groups.costs().ofPinotsScan(starTree ? 0 : input.rows(), ofSegments, inArrays);
  }

  /** All segments' groups together. A group has rows in each segment that its keys overlap. */
  private static double groupsOfSegments(Aggregation groups, PlanContext context) {
    Estimate rows = context.estimate(groups.rows());
    double spread =
        groups.keyColumns().stream().mapToDouble(key -> rows.column(key).spread()).min().orElse(1);
    double overlap = Math.max(1, spread * Selections.tableOf(groups.rows()).segments());
    return overlap
        * ColumnStatistics.drawn(rows.domain(groups.keyColumns()), rows.rows() / overlap);
  }

  /** All workers' partial groups together. */
  private double partials() {
    return Math.min(rows.rows(), rows.groups(groups.keyColumns()) * context.workers());
  }

  private double costOfLookup() {
    return groups.keyColumns().size() * Costs.ofLookup(rows.groups(groups.keyColumns()));
  }
}

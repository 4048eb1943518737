package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.multistage.plan.Ordered.Need;
import io.pinotsorted.multistage.protocol.AggregateMark;
import io.pinotsorted.multistage.protocol.ColumnarAggregateNode;
import io.pinotsorted.multistage.protocol.GroupScanMark;
import io.pinotsorted.multistage.protocol.OrderByMark;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.AggregateNode.AggType;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.jspecify.annotations.Nullable;

/** The part of {@link PlanRewrite} that streams aggregates. */
final class GroupRewrite {
  private static final String UNORDERED = "no key is stored in order";

  private static final int FEW_GROUPS = 1_000;

  private final PlanRewrite plan;
  private final Tables tables;
  private final Map<String, String> options;
  private final MergeMode mode;
  private int joinsAbove;

  GroupRewrite(PlanRewrite plan, Tables tables, Map<String, String> options, MergeMode mode) {
    this.plan = plan;
    this.tables = tables;
    this.options = options;
    this.mode = mode;
  }

  /**
   * Below a merge join, groups stream whatever the mode. Pinot plans {@code NOT EXISTS} and {@code
   * NOT IN} with an aggregate there, and a group that it dropped would make a wrong row.
   */
  PlanNode belowMergeJoin(Supplier<PlanNode> rewrite) {
    joinsAbove++;
    PlanNode input = rewrite.get();
    joinsAbove--;
    return input;
  }

  /** Pinot's groups come in one block, which a {@link Stages#hasSpool spool} may depend on. */
  PlanNode belowSpool(Supplier<PlanNode> rewrite) {
    int outside = joinsAbove;
    joinsAbove = 0;
    PlanNode input = rewrite.get();
    joinsAbove = outside;
    return input;
  }

  boolean isBelowMergeJoin() {
    return joinsAbove > 0;
  }

  /**
   * The first half of an aggregate of Pinot's, as loops over the batches of the operator below it.
   */
  Optional<PlanNode> inColumns(PlanNode node, List<PlanNode> inputs) {
    if (!(node instanceof AggregateNode first)
        || first.getAggType() != AggType.LEAF
        || first.isLeafReturnFinalResult()
        || first.getLimit() > 0
        || !Outputs.givesBatches(inputs.get(0))) {
      return Optional.empty();
    }
    return MergeableAggregate.of(first, first, null, options)
        .filter(it -> it.isFolded() && Outputs.readsColumns(first, inputs.get(0).getDataSchema()))
        .map(it -> new ColumnarAggregateNode(first, inputs.get(0)));
  }

  /** With no order wanted, it picks the one that costs least. */
  Optional<Ordered> ordered(AggregateNode node, List<SortKey> wanted) {
    if ((mode == MergeMode.OFF && joinsAbove == 0)
        || wanted.stream().anyMatch(key -> key.column() >= node.getGroupKeys().size())) {
      return Optional.empty();
    }
    List<SortKey> leading = KeyOrder.withoutRepeats(wanted);
    if (node.getGroupKeys().isEmpty() || node.getAggType() == AggType.LEAF) {
      return Optional.empty();
    }
    Optional<MergeableAggregate> aggregate = MergeableAggregate.of(node, options);
    if (mode == MergeMode.AUTO
        && aggregate.filter(MergeableAggregate::hasHeavyStates).isEmpty()
        && plan.hasFewRows(node, groupsLimit() - 1)) {
      return plan.declined(node, PlanRewrite.TOO_FEW_ROWS);
    }
    return aggregate
        .or(() -> plan.declined(node, "it has a function, an option or a spool that cannot stream"))
        .flatMap(
            it -> LeafSort.isSelection(it.rows()) ? overScan(it, leading) : overRows(it, leading));
  }

  private Optional<Ordered> overScan(MergeableAggregate aggregate, List<SortKey> wanted) {
    ScanKeys keys = new ScanKeys(aggregate.first(), tables);
    if (keys.isMultiValued()) {
      return plan.declined(aggregate.last(), "a key has several values a row");
    }
    if (mode != MergeMode.ON
        && !isBelowMergeJoin()
        && !QueryOptionsUtils.isSkipStarTree(options)
        && keys.areInAStarTree()) {
      return plan.declined(aggregate.last(), "a star-tree answers it");
    }
    if (mode == MergeMode.AUTO
        && !isBelowMergeJoin()
        && !aggregate.hasHeavyStates()
        && keys.mostGroups() < Math.min(FEW_GROUPS, groupsLimit())) {
      return plan.declined(aggregate.last(), "its filter leaves few groups");
    }
    List<Integer> stored = keys.inStoredOrder();
    if (stored.isEmpty()
        ? !mayHash(aggregate)
        : !wanted.isEmpty() && !stored.contains(wanted.get(0).column())) {
      return plan.declined(aggregate.last(), UNORDERED);
    }
    List<SortKey> order =
        aggregate.order(
            wanted.isEmpty() && !stored.isEmpty()
                ? List.of(aggregate.ascending(stored.get(0)))
                : wanted);
    return finished(
        aggregate,
        order,
        need -> {
          // With no order, the reader may take a group that some scan has stopped short of.
          long limit = wanted.isEmpty() ? GroupRequest.NO_LIMIT : need.rows().end();
          return GroupScanMark.above(
              aggregate.forScan(), new GroupRequest(order, limit, wanted.size(), need.ranged()));
        });
  }

  /** Over a join, or other groups, or anything else. */
  private Optional<Ordered> overRows(MergeableAggregate aggregate, List<SortKey> wanted) {
    List<List<SortKey>> candidates =
        wanted.isEmpty()
            ? IntStream.range(0, aggregate.numKeys())
                .mapToObj(key -> List.of(aggregate.ascending(key)))
                .toList()
            : List.of(wanted);
    for (List<SortKey> leading : candidates) {
      List<SortKey> order = aggregate.order(leading);
      // Rows that cannot come in order of the first key cannot come in that of more.
      int mostKeys =
          inOrder(aggregate, AggregateMark.partial(aggregate.first(), order, 1)).isPresent()
              ? order.size()
              : 0;
      for (int sortedKeys = mostKeys; sortedKeys > 0; sortedKeys--) {
        AggregateMark mark = AggregateMark.partial(aggregate.first(), order, sortedKeys);
        Optional<Ordered> rows = inOrder(aggregate, mark);
        if (rows.isPresent()) {
          return finished(
              aggregate,
              order,
              need ->
                  mark.above(
                          rows.get().build().apply(Need.all(aggregate.isFolded())),
                          aggregate.partials())
                      .inRanges(need.ranged()));
        }
      }
    }
    List<SortKey> order = aggregate.order(wanted);
    AggregateMark mark = AggregateMark.partial(aggregate.first(), order, 0);
    return mayHash(aggregate)
        ? finished(
            aggregate,
            order,
            need -> mark.above(plan.rewrite(aggregate.rows()), aggregate.partials()))
        : plan.declined(aggregate.last(), UNORDERED);
  }

  private Optional<Ordered> inOrder(MergeableAggregate aggregate, AggregateMark mark) {
    return plan.ordered(aggregate.rows(), mark.inputOrder())
        .filter(it -> it.origin() != Ordered.Origin.SORTED_INPUT);
  }

  private int groupsLimit() {
    return Objects.requireNonNullElse(
        QueryOptionsUtils.getNumGroupsLimit(options), Integer.MAX_VALUE);
  }

  /**
   * Whether to stream groups that no stored order helps, so that none is dropped and their states
   * are counted.
   */
  private boolean mayHash(MergeableAggregate aggregate) {
    return mode == MergeMode.ON || joinsAbove > 0 || aggregate.hasHeavyStates();
  }

  private Optional<Ordered> finished(
      MergeableAggregate aggregate, List<SortKey> order, Function<Need, PlanNode> partials) {
    return Optional.of(
        new Ordered(
            Ordered.Origin.GROUPS,
            need -> {
              plan.onMerged(aggregate.last());
              // Folds are combined by hash, unless a limit is to stop the scans at a group.
              boolean ranged = aggregate.isFolded() && need.rows().equals(RowRange.ALL);
              return AggregateMark.finishing(aggregate.last(), order)
                  .above(
                      exchanged(
                          aggregate.exchange(),
                          partials.apply(new Need(need.rows(), ranged)),
                          order,
                          ranged),
                      aggregate.last().getDataSchema())
                  .inRanges(need.ranged());
            }));
  }

  private PlanNode exchanged(
      @Nullable MailboxReceiveNode receive,
      PlanNode partials,
      List<SortKey> order,
      boolean ranged) {
    return receive == null
        ? partials
        : new OrderByMark(RowRange.ALL, false)
            .above(plan.pacedExchange(receive, partials, order, Need.all(ranged)));
  }
}

package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.join.algorithm.LookupJoin;
import io.pinotsorted.join.spec.HashSpec;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.planner.config.JoinHint;
import io.pinotsorted.planner.join.JoinOrders;
import io.pinotsorted.planner.join.JoinShape;
import io.pinotsorted.planner.join.Placement;
import io.pinotsorted.planner.statistics.ColumnStatistics;
import io.pinotsorted.planner.statistics.Estimate;
import io.pinotsorted.planner.statistics.Estimates;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import io.pinotsorted.planner.tree.Selections;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A join that holds one side in a hash table, and streams the other past it in its own order.
 *
 * <pre>
 *   broadcast     small ══► every server       the large side never leaves its server
 *   partitioned   both sides by hash           each worker holds a part of the small one
 * </pre>
 */
record LookupJoinWays(Node node, JoinShape shape, JoinHint hint, PlanContext context) {
  List<Way> ways(Requirement required) {
    boolean byIndex = JoinWays.isByIndex(node);
    if (byIndex && !isAnyLeftRowOnce()) {
      return List.of();
    }
    List<Way> ways = new ArrayList<>();
    for (Side build : byIndex ? List.of(Side.RIGHT) : List.of(Side.RIGHT, Side.LEFT)) {
      boolean endsWithBuildRows = spec(build, side -> column -> column).endsWithBuildRows();
      Optional<List<SortKey>> order =
          endsWithBuildRows && !required.order().isEmpty()
              ? Optional.empty()
              : onProbeSide(required.order(), build.other());
      if (order.isPresent()) {
        JoinColumns columns =
            new JoinColumns(
                node,
                shape,
                shape.conditions(),
                side -> side == build ? List.of() : order.get(),
                context);
        Requirement ofProbe =
            Requirement.inOrder(
                    SortKey.moved(order.get(), columns.moved(build.other())), required.ranged())
                // Each probe row then gives at least one row.
                .withRows(
                    shape.type().pads(build.other()) && !endsWithBuildRows
                        ? required.rows()
                        : RowRange.ALL)
                .withShare(
                    shape.type() == JoinType.SEMI && endsWithBuildRows ? 1 : required.share());
        if (!endsWithBuildRows && !context.pinned() && !byIndex) {
          ways.add(
              way(
                  spec(build, columns::moved),
                  columns,
                  shape.placement().broadcasting(build),
                  ofProbe));
        }
        ways.add(way(spec(build, columns::moved), columns, shape.placement(), ofProbe));
      }
    }
    return ways;
  }

  private Way way(HashSpec spec, JoinColumns columns, Placement placement, Requirement required) {
    boolean byIndex = JoinWays.isByIndex(node);
    Estimate build = context.estimate(columns.rows(spec.build()));
    Estimate probe = context.estimate(columns.rows(spec.probe()));
    double tables =
        placement.route(spec.build()).distribution() == Operator.Exchange.Distribution.HASH
            ? 1
            : context.workers();
    double rowsInEach = build.rows() * tables / context.workers();
    double lookup = Math.max(1, spec.leftKeys().size()) * Costs.ofLookup(rowsInEach);
    Filter filter =
        byIndex ? Filter.NONE : filterOf(spec, columns.rows(spec.probe()), build, required.share());
    Requirement ofProbe = required.withShare(filter.share);
    double pairs =
        Estimates.pairs(build, keysOf(spec, spec.build()), probe, keysOf(spec, spec.probe()));
    double pairing =
        spec.type() == JoinType.SEMI && shape.conditions().isEmpty()
            ? 0
            : build.valuesInARow() * Costs.ofFetch(rowsInEach) + probe.valuesInARow() * Costs.VALUE;
    double cost =
        filter.cost
            + Exchanges.cost(placement.route(spec.probe()), probe, ofProbe, context)
            + (ofProbe.share() * probe.rows() * lookup + required.share() * pairs * pairing)
                * (placement.oneWorker() ? context.workers() : 1);
    if (byIndex) {
      cost += ofProbe.share() * probe.groups(keysOf(spec, Side.LEFT)) * Costs.PINOT_ROW;
    } else {
      cost +=
          Exchanges.cost(placement.route(spec.build()), build, Requirement.BATCHES, context)
              + tables * (build.rows() * lookup + build.values() * Costs.VALUE);
      cost +=
          fits(build, rowsInEach)
              ? 0
              : (tables * build.values() + filter.share * probe.values()) * Costs.SPILL
                  + (required.order().isEmpty() ? 0 : pairs * Costs.SORT);
    }
    Step step =
        new Step.LookupJoin(spec, required.keyOrder(), filter.key, filter.mostKeys, byIndex);
    int filterColumn =
        filter.key < 0 ? Exchanges.NO_FILTER : spec.keys(spec.probe()).get(filter.key).column();
    return new Way(
        Stream.of(Side.values())
            .map(
                side ->
                    new Way.Request(
                        columns.rows(side),
                        side == spec.probe()
                            ? ofProbe
                            : byIndex ? Requirement.FOLDED : Requirement.BATCHES))
            .toList(),
        cost,
        JoinWays.partitioning(node, placement),
        plans ->
            columns.join(
                step,
                Stream.of(Side.values())
                    .map(
                        side ->
                            columns.input(
                                side,
                                placement,
                                plans.get(side.position()),
                                side == spec.probe() ? required.rows() : RowRange.ALL,
                                side == spec.probe() ? filterColumn : Exchanges.NO_FILTER))
                    .toList()),
        "by lookup");
  }

  /** Other operators need the rest of the budget. */
  private boolean fits(Estimate build, double rows) {
    return rows * (build.bytes() / build.rows() + LookupJoin.TABLE_BYTES_PER_ROW)
            <= context.settings().memoryBytes() / 2d
        && rows <= hint.rowLimit(context.settings().options()).maxRows();
  }

  /**
   * The build side's values of one key, as a filter of the probe side's scan.
   *
   * @param mostKeys with more, it would cost more than it saves
   * @param share of the probe side's rows that is likely to be read
   */
  private record Filter(int key, int mostKeys, double share, double cost) {
    static final Filter NONE = new Filter(-1, 0, 1, 0);
  }

  private Filter filterOf(HashSpec spec, Node probe, Estimate build, double share) {
    Filter best = Filter.NONE;
    if (spec.type().pads(spec.probe())
        || !Selections.isSelection(probe)
        || context.mayLeaveItsScan(probe)) {
      return best;
    }
    Estimate rows = context.estimate(probe);
    double path =
        ScanWays.cost(probe, Requirement.BATCHES.withShare(share), context)
            + share * (rows.values() * Costs.VALUE + rows.rows() * Costs.HASH);
    double scanning = share * rows.rows() * Costs.HASH;
    double ofKey = Costs.SORT * context.workers();
    for (int key = 0; key < spec.leftKeys().size(); key++) {
      int column = spec.keys(spec.probe()).get(key).column();
      int other = spec.keys(spec.build()).get(key).column();
      ColumnStatistics values = rows.column(column);

      double mostKeys = (path - scanning) / (ofKey + path / values.distinct());
      double keys = build.groups(List.of(other));
      double passing = share * Estimates.matching(rows, column, build, other);
      if (keys < mostKeys
          && passing < best.share
          && !spec.nullSafeKeys().contains(key)
          && Selections.overScan(new Expr.Column(column), probe) instanceof Expr.Column) {
        best = new Filter(key, (int) mostKeys, passing, scanning + keys * ofKey);
      }
    }
    return best;
  }

  /**
   * An order of the joined rows as one of the probe side's. In an inner join, paired keys are
   * equal.
   */
  private Optional<List<SortKey>> onProbeSide(List<SortKey> order, Side probe) {
    int leftWidth = shape.left().width();
    IntUnaryOperator place =
        column -> {
          int own = column < leftWidth ? column : column - leftWidth;
          if ((column < leftWidth) == (probe == Side.LEFT)) {
            return own;
          }
          int key =
              shape.type() == JoinType.INNER ? shape.keyColumns(probe.other()).indexOf(own) : -1;
          return key < 0 ? -1 : shape.keyColumns(probe).get(key);
        };
    return Orders.moved(order, place, shape.side(probe).columns().toNode().schema())
        .filter(moved -> KeyOrder.withoutRepeats(moved).size() == moved.size());
  }

  private HashSpec spec(Side build, Function<Side, IntUnaryOperator> moved) {
    List<JoinOrders.KeyPair> keys = shape.keys();
    return new HashSpec(
        shape.type(),
        keys.stream()
            .map(
                it ->
                    new SortKey(
                        moved.apply(Side.LEFT).applyAsInt(it.left()), it.leftType(), true, true))
            .toList(),
        keys.stream()
            .map(
                it ->
                    new SortKey(
                        moved.apply(Side.RIGHT).applyAsInt(it.right()), it.rightType(), true, true))
            .toList(),
        IntStream.range(0, keys.size())
            .filter(key -> keys.get(key).nullSafe())
            .boxed()
            .collect(Collectors.toSet()),
        build);
  }

  /** Pinot refuses any other lookup in a dimension table, in its own words. */
  private boolean isAnyLeftRowOnce() {
    return !shape.type().padsRightRows()
        && !shape.keys().isEmpty()
        && shape.right().columns().size() == shape.right().width()
        && shape.placement().left().distribution() != Operator.Exchange.Distribution.RANDOM;
  }

  private static List<Integer> keysOf(HashSpec spec, Side side) {
    return spec.keys(side).stream().map(SortKey::column).toList();
  }
}

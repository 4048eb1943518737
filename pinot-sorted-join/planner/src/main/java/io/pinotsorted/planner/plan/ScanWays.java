package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.planner.statistics.ColumnStatistics;
import io.pinotsorted.planner.statistics.Estimate;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Expressions;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import io.pinotsorted.planner.tree.Projection;
import io.pinotsorted.planner.tree.Selections;
import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** A leaf's selection: as Pinot's rows, as batches in no order, or merged by the plan maker. */
final class ScanWays {
  private ScanWays() {}

  static Offer offer(Node selection, Requirement required, PlanContext context) {
    return Offer.unnamed(
        () -> ways(selection, required, context), pinots(selection, required, context));
  }

  private static List<Way> ways(Node selection, Requirement required, PlanContext context) {
    List<Way> own = new ArrayList<>(own(selection, required, context));
    Way overJoin =
        context.mayLeaveItsScan(selection)
            ? PinotWays.rowByRow(selection, required, context)
            : null;
    if (overJoin != null) {
      // If the join stays in the scan, so does all that is above it.
      own.add(
          new Way(
              overJoin.inputs(),
              overJoin.cost(),
              overJoin.partitioning(),
              plans -> staysInLeaf(plans.get(0).node()) ? null : overJoin.build().apply(plans)));
    }
    return own;
  }

  /** Null if an order is needed. */
  static @Nullable Way pinots(Node selection, Requirement required, PlanContext context) {
    Estimate rows = context.estimate(selection);
    return required.order().isEmpty()
        ? Way.over(
            selection,
            Requirement.FOLDED,
            (rows.values() + rows.rows()) * Costs.PINOT_VALUE + computing(selection, context),
            Way.Partitioning.KEPT,
            Plan::node)
        : null;
  }

  /** One way, or none for a reader of rows in no order. */
  static List<Way> own(Node selection, Requirement required, PlanContext context) {
    if (required.order().isEmpty() && required.form() == Requirement.Form.ROWS) {
      return List.of();
    }
    // Where a server still has Pinot's limit pruner, a scan with a limit can lose segments to it.
    RowRange range =
        Exactness.isOnExactPath(context.settings().options()) ? RowRange.ALL : required.rows();
    boolean hybrid = Selections.tableOf(selection).hybrid();
    return List.of(
        Way.over(
            selection,
            Requirement.FOLDED,
            cost(selection, required, context),
            Way.Partitioning.KEPT,
            folded -> scan(folded.node(), required, range, hybrid)));
  }

  /** Of the plan maker's merge, or of its scan if no order is needed. */
  static double cost(Node selection, Requirement required, PlanContext context) {
    Estimate rows = context.estimate(selection);
    double reading =
        required.share() * (rows.values() * Costs.VALUE + computing(selection, context));
    if (required.order().isEmpty()) {
      return reading;
    }
    if (!context.settings().scansMerge()) {
      return rows.values() * Costs.PINOT_VALUE + rows.rows() * Costs.PINOT_ROW;
    }
    ColumnStatistics key = rows.column(required.order().get(0).column());
    // An unsorted segment is read whole for its first row. Under a limit it sorts few of them.
    double unsorted = (1 - key.sorted()) * Math.max(required.share(), key.spread());
    double sorting =
        required.rows().equals(RowRange.ALL)
            ? Costs.SORT
            : Costs.HASH + required.share() * Costs.SORT;
    boolean overlaps = key.spread() * Selections.tableOf(selection).segments() > 1;
    double merging =
        (required.ranged() || !overlaps ? 0 : Costs.MERGE)
            + (required.order().size() - 1) * Costs.MERGE;
    return reading + rows.rows() * (unsorted * sorting + required.share() * merging);
  }

  /** Whoever scans, it is Pinot that works out a selection's functions. */
  private static double computing(Node selection, PlanContext context) {
    int calls = 0;
    for (Node node : Selections.chain(selection)) {
      calls +=
          node.operator() instanceof Operator.Project project
              ? Expressions.callsIn(project.columns())
              : 0;
    }
    return context.estimate(selection).rows() * calls * Costs.PINOT_VALUE;
  }

  static boolean staysInLeaf(Node physical) {
    return Selections.chain(physical).stream()
        .anyMatch(it -> it.operator() instanceof Operator.Scan);
  }

  /** The leaf's query gets an {@code ORDER BY}, on the stored column under any exact cast. */
  private static Node scan(Node selection, Requirement required, RowRange range, boolean hybrid) {
    Projection projection = new Projection(selection);
    List<Expr> keys =
        required.order().stream()
            .map(
                key ->
                    Selections.inFinalType(
                        Expressions.withoutExactCasts(
                            projection.column(key.column()), projection.source().schema())))
            .toList();
    List<SortKey> stored = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      if (!(keys.get(i) instanceof Expr.Literal)) {
        DataType type = Orders.comparableType(projection.typeOf(keys.get(i))).orElseThrow();
        stored.add(required.order().get(i).at(projection.require(keys.get(i)), type));
      }
    }
    if (stored.isEmpty()) {
      return selection.then(
          new Operator.Own(new Step.Scan(new KeyOrder(required.order()), false, hybrid)));
    }
    Node sorted = projection.toNode().then(new Operator.Sort(stored, range));
    // The scan's bounds are over its own keys, which must therefore be those of the order.
    boolean ranged =
        required.ranged()
            && KeyOrder.withoutRepeats(stored).size() == keys.size()
            && Orders.haveSameBounds(stored, required.order());
    return Projection.of(sorted, Expressions.firstColumns(selection.width()), selection.schema())
        .then(
            new Operator.Own(
                new Step.Scan(
                    new KeyOrder(required.order(), ranged),
                    !(keys.get(0) instanceof Expr.Literal),
                    hybrid)));
  }
}

package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.planner.config.PlanSettings;
import io.pinotsorted.planner.statistics.Estimate;
import io.pinotsorted.planner.statistics.Estimates;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Selections;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/**
 * What is known of a query before any choice is made.
 *
 * @param workers how many share the work of a stage
 * @param pinned whether rows must stay on the workers that Pinot planned, as hints rely on that
 */
record PlanContext(
    PlanSettings settings,
    Estimates estimates,
    Readers readers,
    int workers,
    boolean pinned,
    boolean hasSpool) {
  static PlanContext of(Node root, PlanSettings settings, JoinRequests requests) {
    List<Node> nodes = Nodes.all(root);
    OptionalInt servers =
        nodes.stream()
            .filter(it -> it.operator() instanceof Operator.Scan)
            .mapToInt(it -> Math.max(1, Selections.tableOf(it).servers()))
            .max();
    // With no table, each stage runs on a server of its own.
    boolean pinned = servers.isEmpty() || nodes.stream().anyMatch(PlanContext::pinsRows);
    return new PlanContext(
        settings,
        new Estimates(),
        new Readers(root, requests),
        servers.orElse(1),
        pinned,
        Nodes.haveSpool(root));
  }

  Estimate estimate(Node node) {
    return estimates.of(node);
  }

  /** Whether Pinot has made this semi join a scan's filter, and it may run as a join instead. */
  boolean canLeaveItsScan(Node join) {
    Node rows = join.input();
    // A filter finds the decimal 1.0 equal to 1.00, and a join does not.
    return ((Operator.Join) join.operator())
            .leftKeys().stream()
                .noneMatch(
                    key -> rows.schema().getColumnDataType(key) == ColumnDataType.BIG_DECIMAL)
        && settings.mayReshapeLeaves()
        && settings.mode() != MergeMode.OFF
        && !pinned
        && readers.of(join).portable()
        && Selections.isSelection(rows)
        && Selections.chain(rows).stream().noneMatch(Selections::isFilterJoin)
        && IntStream.range(0, rows.width()).allMatch(column -> Selections.isPortable(rows, column));
  }

  /** Whether a selection has such a join. */
  boolean mayLeaveItsScan(Node selection) {
    return Selections.chain(selection).stream()
        .filter(Selections::isFilterJoin)
        .limit(1)
        .anyMatch(this::canLeaveItsScan);
  }

  private static boolean pinsRows(Node node) {
    Operator operator = node.operator();
    if (operator instanceof Operator.GroupBy groups) {
      return groups.finishesEarly()
          || (groups.half() == Operator.GroupBy.Half.BOTH
              && !(node.input().operator() instanceof Operator.Exchange));
    }
    return (operator instanceof Operator.Scan scan && scan.pinned())
        || (operator instanceof Operator.Join join && join.hint().placesRows());
  }
}

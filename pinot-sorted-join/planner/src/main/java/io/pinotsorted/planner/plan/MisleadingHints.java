package io.pinotsorted.planner.plan;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.planner.join.Placement;
import io.pinotsorted.planner.statistics.Dimension;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Selections;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds the hints under which rows would meet twice, never, or without their nulls. Pinot follows
 * them blindly, so the query takes the exact path, where they are left out.
 */
final class MisleadingHints {
  private static final String REPLICATED =
      "is_replicated would repeat a table's rows, as they do not stay on their servers for a join";

  private MisleadingHints() {}

  static void check(Node root, JoinRequests requests, Map<String, String> options) {
    for (Node node : Nodes.all(root)) {
      String fault =
          node.operator() instanceof Operator.Join && !Selections.isFilterJoin(node)
              ? inJoin(node, requests, options)
              : node.inputs().stream().anyMatch(Placement::isReplicated) ? REPLICATED : null;
      if (fault != null) {
        throw SortedError.SORTED_INCOMPLETE_RESULT.exception(fault + ". Remove that hint");
      }
    }
  }

  private static @Nullable String inJoin(
      Node join, JoinRequests requests, Map<String, String> options) {
    JoinType type = ((Operator.Join) join.operator()).type();
    if (JoinWays.isByIndex(join)) {
      return indexAnswers(join, options)
          ? null
          : "the lookup hint is on a join that a dimension table's index cannot answer";
    }
    if (join.inputs().stream()
        .anyMatch(
            side ->
                Placement.isReplicated(side)
                    && Exchanges.of(side).distribution() != Operator.Exchange.Distribution.LOCAL)) {
      return REPLICATED;
    }
    // A join that asks to be merged has an error of its own for this.
    return type == null
            || requests.asksToMerge(join)
            || Placement.isSound(type, join.input(), join.inputs().get(1))
        ? null
        : "a join's distribution hints would repeat rows or lose them";
  }

  /** The index is read by the names of the right side's columns, and past any filter on them. */
  private static boolean indexAnswers(Node node, Map<String, String> options) {
    Operator.Join join = (Operator.Join) node.operator();
    Node right = node.inputs().get(1);
    if (join.type() == null
        || join.type().padsRightRows()
        || !Selections.chain(right).stream()
            .allMatch(
                it ->
                    it.operator() instanceof Operator.Project
                        || it.operator() instanceof Operator.Scan)) {
      return false;
    }
    Operator.Scan scan = (Operator.Scan) Selections.scanOf(right).operator();
    Dimension index = scan.table().dimension();
    List<String> names = List.of(right.schema().getColumnNames());
    IntPredicate isRead =
        column -> {
          ColumnDataType type = right.schema().getColumnDataType(column);
          return Selections.overScan(new Expr.Column(column), right) instanceof Expr.Column stored
              && scan.columns().get(stored.index()).equals(names.get(column))
              && !type.isArray()
              && type != ColumnDataType.BYTES
              && (join.rightKeys().contains(column)
                  || !QueryOptionsUtils.isNullHandlingEnabled(options)
                  || !index.nullable().contains(names.get(column)));
        };
    return !index.primaryKey().isEmpty()
        && join.rightKeys().stream().map(names::get).toList().equals(index.primaryKey())
        && IntStream.range(0, right.width()).allMatch(isRead);
  }
}

package io.pinotsorted.planner.plan;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Expressions;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Selections;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/**
 * Pinot works out sums, minimums and maximums in doubles, whatever their type, and may be set to
 * trim groups. This gives a plan functions that keep every digit, and takes out the trimming.
 */
final class ExactAggregates {
  private static final Map<String, String> OF_LONGS =
      Map.of("SUM", "SUMLONG", "SUM0", "SUMLONG", "MIN", "MINLONG", "MAX", "MAXLONG");
  private static final Map<String, String> OF_DECIMALS =
      Map.of("SUM", "SUMPRECISION", "SUM0", "SUMPRECISION");

  private final boolean mayTrim;

  /** By the half that reads the rows. Only the half that gives the results knows their types. */
  private final Map<Node, DataSchema> results = new HashMap<>();

  private final Map<Node, Node> rewritten = new HashMap<>();

  private ExactAggregates(boolean mayTrim) {
    this.mayTrim = mayTrim;
  }

  static Node in(Node root, Map<String, String> options) {
    return new ExactAggregates(Exactness.allowsTrimming(options)).rewrite(root);
  }

  private Node rewrite(Node planned) {
    Node node = rewritten.get(planned);
    if (node != null) {
      return node;
    }
    Node first = planned;
    if (planned.operator() instanceof Operator.GroupBy groups && !isPartial(groups)) {
      first = groups.half() == Operator.GroupBy.Half.LAST ? planned.input().input() : planned;
      results.put(first, planned.schema());
    }
    List<Node> inputs = new ArrayList<>();
    for (Node input : planned.inputs()) {
      inputs.add(rewrite(input));
    }
    DataSchema types = results.get(first);
    node =
        types == null
            ? planned.withInputs(inputs)
            : exact(planned.withInputs(inputs), first, types);
    if (node.operator() instanceof Operator.GroupBy groups
        && groups.half() == Operator.GroupBy.Half.LAST
        && groups.keys().isEmpty()) {
      node = withCountsOfZero(node, groups.calls());
    }
    rewritten.put(planned, node);
    return node;
  }

  private Node exact(Node node, Node first, DataSchema results) {
    Operator.GroupBy groups = (Operator.GroupBy) node.operator();
    List<Expr.Call> calls = new ArrayList<>(groups.calls());
    ColumnDataType[] types = node.schema().getColumnDataTypes().clone();
    for (int i = 0, column = groups.keys().size(); i < calls.size(); i++, column++) {
      Expr.Call call = calls.get(i);
      ColumnDataType result = results.getColumnDataType(column);
      String name =
          result == ColumnDataType.LONG && !readsQuotients(first, i)
              ? OF_LONGS.get(call.name())
              : result == ColumnDataType.BIG_DECIMAL ? OF_DECIMALS.get(call.name()) : null;
      if (name != null) {
        boolean partial = isPartial(groups) && !groups.finishesEarly();
        types[column] =
            partial && result == ColumnDataType.BIG_DECIMAL ? ColumnDataType.OBJECT : result;
        calls.set(
            i,
            new Expr.Call(
                types[column], name, call.operands(), call.distinct(), call.ignoresNulls()));
      }
    }
    return node.replacedBy(
        new Operator.GroupBy(
            groups.half(),
            groups.keys(),
            calls,
            groups.filters(),
            groups.finishesEarly(),
            mayTrim || groups.asksToTrim() ? groups.limit() : 0,
            groups.asksToTrim()),
        new DataSchema(node.schema().getColumnNames(), types),
        node.inputs());
  }

  /**
   * A table with no segments has no worker, nor has a join that stays on its servers. Pinot makes
   * null of a count that nobody has sent.
   */
  private static Node withCountsOfZero(Node totals, List<Expr.Call> calls) {
    List<Expr> columns = new ArrayList<>(Expressions.firstColumns(calls.size()));
    for (int i = 0; i < calls.size(); i++) {
      ColumnDataType type = totals.schema().getColumnDataType(i);
      if (calls.get(i).name().contains("COUNT") && type.isWholeNumber()) {
        Expr missing = new Expr.Call(ColumnDataType.BOOLEAN, "IS_NULL", List.of(columns.get(i)));
        columns.set(
            i,
            new Expr.Call(
                type,
                "CASE",
                List.of(
                    missing, new Expr.Literal(type, type.getNullPlaceholder()), columns.get(i))));
      }
    }
    return columns.stream().allMatch(Expr.Column.class::isInstance)
        ? totals
        : totals.then(new Operator.Project(columns), totals.schema());
  }

  private static boolean isPartial(Operator.GroupBy groups) {
    return groups.half() == Operator.GroupBy.Half.FIRST
        || groups.half() == Operator.GroupBy.Half.MIDDLE;
  }

  /**
   * Pinot's servers divide whole numbers in doubles, and sum the fractions too. Cutting each
   * quotient to a LONG would change what users see today.
   */
  private static boolean readsQuotients(Node first, int call) {
    return Selections.isSelection(first.input())
        && ((Operator.GroupBy) first.operator())
            .calls().get(call).operands().stream()
                .anyMatch(it -> divides(Selections.overScan(it, first.input())));
  }

  private static boolean divides(Expr value) {
    return value instanceof Expr.Call call
        && !call.name().equals(Expressions.CAST)
        && (call.name().equals("DIVIDE")
            || call.operands().stream().anyMatch(ExactAggregates::divides));
  }
}

package io.pinotsorted.planner.tree;

import io.pinotsorted.core.order.SortKey;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;

/** Names an operator of Pinot's plan by the tables and columns that a user wrote. */
public final class Lineage {
  private static final int MOST_LISTED = 3;

  /** The forms that a planner puts in place of what a user wrote. */
  private static final Pattern SPECIALISED =
      Pattern.compile("^\\$?(SUM|MIN|MAX)(0|LONG|PRECISION)$");

  private Lineage() {}

  /** Such as {@code on orders.id = payments.id}, to follow the operator's kind. */
  public static String subjectOf(Node node) {
    Operator operator = node.operator();
    if (operator instanceof Operator.Join join && !join.leftKeys().isEmpty()) {
      return "on "
          + list(
              IntStream.range(0, join.leftKeys().size())
                  .mapToObj(
                      key ->
                          column(node.input(), join.leftKeys().get(key))
                              + " = "
                              + column(node.inputs().get(1), join.rightKeys().get(key))));
    }
    if (operator instanceof Operator.GroupBy groups) {
      return "by " + list(groups.keys().stream().map(key -> column(node.input(), key)));
    }
    if (operator instanceof Operator.Sort sort) {
      return keys(node.input(), sort.order());
    }
    if (operator instanceof Operator.Window window) {
      List<SortKey> keys = ListUtils.union(window.partition(), window.order());
      if (!keys.isEmpty()) {
        return "over " + keys(node.input(), keys);
      }
    }
    return "of " + tables(node);
  }

  /** Those that are read at or below a node. */
  private static String tables(Node node) {
    String names =
        list(
            Nodes.all(node).stream()
                .flatMap(
                    it ->
                        it.operator() instanceof Operator.Scan scan
                            ? Stream.of(scan.name())
                            : Stream.empty())
                .distinct());
    return names.isEmpty() ? "constants" : names;
  }

  private static String keys(Node input, List<SortKey> keys) {
    return list(
        keys.stream().map(key -> column(input, key.column()) + (key.ascending() ? "" : " DESC")));
  }

  /**
   * Pinot's own names, such as {@code $f3} and {@code id0}, say nothing of where a column is from.
   */
  private static String column(Node node, int column) {
    Operator operator = node.operator();
    if (operator instanceof Operator.Scan scan) {
      return scan.name() + "." + scan.columns().get(column);
    }
    if (operator instanceof Operator.Project project) {
      return expression(project.columns().get(column), node.input());
    }
    if (operator instanceof Operator.GroupBy groups) {
      int call = column - groups.keys().size();
      if (call < 0) {
        return column(node.input(), groups.keys().get(column));
      }
      return groups.half() == Operator.GroupBy.Half.FIRST
              || groups.half() == Operator.GroupBy.Half.BOTH
          ? expression(groups.calls().get(call), node.input())
          : column(node.input(), column);
    }
    int left = node.inputs().isEmpty() ? 0 : node.input().width();
    if (column < left) {
      return column(node.input(), column);
    }
    if (operator instanceof Operator.Join) {
      return column(node.inputs().get(1), column - left);
    }
    return operator instanceof Operator.Window window
        ? expression(window.calls().get(column - left), node.input())
        : node.schema().getColumnName(column);
  }

  /** A call shows only its first column, so that a name stays short however deep the plan is. */
  private static String expression(Expr expression, Node input) {
    if (expression instanceof Expr.Column source) {
      return column(input, source.index());
    }
    if (!(expression instanceof Expr.Call call)) {
      return "a constant";
    }
    List<Expr> operands =
        call.operands().stream().filter(it -> !(it instanceof Expr.Literal)).toList();
    // Pinot plans a SUM as a CASE that gives null for no rows, and else a sum that starts from 0.
    if (!operands.isEmpty() && Set.of(Expressions.CAST, "CASE").contains(call.name())) {
      return expression(operands.get(operands.size() - 1), input);
    }
    return SPECIALISED.matcher(call.name()).replaceFirst("$1")
        + "("
        + (operands.isEmpty() ? "" : expression(operands.get(0), input))
        + ")";
  }

  private static String list(Stream<String> names) {
    List<String> first = names.limit(MOST_LISTED + 1).toList();
    return first.size() > MOST_LISTED
        ? String.join(", ", first.subList(0, MOST_LISTED)) + " and more"
        : String.join(", ", first);
  }
}

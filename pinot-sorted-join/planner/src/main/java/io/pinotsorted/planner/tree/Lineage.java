package io.pinotsorted.planner.tree;

import io.pinotsorted.core.order.SortKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;

/** Names an operator of Pinot's plan by the tables and columns that a user wrote. */
public final class Lineage {
  private static final int MOST_LISTED = 3;

  /** The forms that a planner puts in place of what a user wrote. */
  private static final Pattern SPECIALISED =
      Pattern.compile("^\\$?(SUM|MIN|MAX)(0|LONG|PRECISION)$");

  private static final int LONGEST_NAME = 80;

  /** Expressions may share their inputs at every level of a plan. */
  private final Map<Map.Entry<Node, Integer>, String> names = new HashMap<>();

  private Lineage() {}

  /** Such as {@code on orders.id = payments.id}, to follow the operator's kind. */
  public static String subjectOf(Node node) {
    return new Lineage().subject(node);
  }

  private String subject(Node node) {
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

  private String keys(Node input, List<SortKey> keys) {
    return list(
        keys.stream().map(key -> column(input, key.column()) + (key.ascending() ? "" : " DESC")));
  }

  /**
   * Pinot's own names, such as {@code $f3} and {@code id0}, say nothing of where a column is from.
   */
  private String column(Node node, int column) {
    Map.Entry<Node, Integer> place = Map.entry(node, column);
    String name = names.get(place);
    if (name == null) {
      name = StringUtils.abbreviate(trace(node, column), LONGEST_NAME);
      names.put(place, name);
    }
    return name;
  }

  private String trace(Node node, int column) {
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
    if (operator instanceof Operator.Unnest && node.sourceOf(column) < 0) {
      return "an array's element in " + tables(node);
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

  /** A call is shown with the columns that it reads, and without its constants and inner calls. */
  private String expression(Expr expression, Node input) {
    if (expression instanceof Expr.Literal) {
      return "a constant";
    }
    if (!(expression instanceof Expr.Call call)) {
      return column(input, ((Expr.Column) expression).index());
    }
    if (call.name().equals(Expressions.CAST)) {
      return expression(call.operands().get(0), input);
    }
    List<String> columns = columnsIn(call).map(it -> column(input, it)).distinct().toList();
    // Pinot plans a SUM as a CASE on the COUNT, which gives null for no rows.
    if (call.name().equals("CASE")
        && columns.size() == 2
        && columns.get(1).equals(columns.get(0).replaceFirst("^COUNT\\(", "SUM("))) {
      return columns.get(1);
    }
    return SPECIALISED.matcher(call.name()).replaceFirst("$1") + "(" + list(columns.stream()) + ")";
  }

  private static Stream<Integer> columnsIn(Expr expression) {
    if (expression instanceof Expr.Call call) {
      return call.operands().stream().flatMap(Lineage::columnsIn);
    }
    return expression instanceof Expr.Column source ? Stream.of(source.index()) : Stream.empty();
  }

  private static String list(Stream<String> names) {
    List<String> first = names.limit(MOST_LISTED + 1).toList();
    return first.size() > MOST_LISTED
        ? String.join(", ", first.subList(0, MOST_LISTED)) + " and more"
        : String.join(", ", first);
  }
}

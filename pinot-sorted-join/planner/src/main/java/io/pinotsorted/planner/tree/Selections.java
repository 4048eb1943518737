package io.pinotsorted.planner.tree;

import io.pinotsorted.planner.statistics.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** The part of a leaf stage that a server folds into one single-stage selection. */
public final class Selections {
  private Selections() {}

  /** Whether a server folds all of this node into one, and would fold in a sort or groups too. */
  public static boolean isSelection(Node node) {
    return isSelection(node, true);
  }

  /** Whether it is a selection with no filter, so that its size is known and not estimated. */
  public static boolean isWholeTable(Node node) {
    return isSelection(node, false);
  }

  /** Whether it is a semi join whose keys Pinot adds to a scan's filter. */
  public static boolean isFilterJoin(Node node) {
    return node.operator() instanceof Operator.Join
        && node.inputs().get(1).operator() instanceof Operator.Exchange exchange
        && exchange.kind() == Operator.Exchange.Kind.FILTER;
  }

  /** The node and those below it in its stage, along first inputs. */
  public static List<Node> chain(Node node) {
    List<Node> nodes = new ArrayList<>(List.of(node));
    for (Node at = node;
        !at.inputs().isEmpty() && !(at.operator() instanceof Operator.Exchange);
        at = at.input()) {
      nodes.add(at.input());
    }
    return nodes;
  }

  public static Node scanOf(Node selection) {
    return selection.inputs().isEmpty() ? selection : scanOf(selection.input());
  }

  public static String scanName(Node selection) {
    return ((Operator.Scan) scanOf(selection).operator()).name();
  }

  public static Table tableOf(Node selection) {
    return ((Operator.Scan) scanOf(selection).operator()).table();
  }

  /** An expression over a selection's columns, as one over those of its scan. */
  public static Expr overScan(Expr expression, Node selection) {
    if (selection.inputs().isEmpty()) {
      return expression;
    }
    return overScan(
        selection.operator() instanceof Operator.Project project
            ? expression.substitute(project.columns()::get)
            : expression,
        selection.input());
  }

  /**
   * A leaf computes arithmetic in doubles and converts afterwards, which can make ties that the
   * next key does not break. So a computed number is ordered in its final type.
   */
  public static Expr inFinalType(Expr expression) {
    return expression instanceof Expr.Call call
            && !call.name().equals(Expressions.CAST)
            && Set.of(ColumnDataType.INT, ColumnDataType.LONG, ColumnDataType.FLOAT)
                .contains(call.type())
        ? Expressions.cast(call, call.type())
        : expression;
  }

  /**
   * Whether a later stage works an expression out as a leaf does. A leaf has functions of its own,
   * and keeps the fractions of whole numbers until the end.
   */
  public static boolean isPortable(Expr expression, DataSchema input) {
    return Expressions.withoutExactCasts(expression, input)
        .allCalls(
            call ->
                call.type() == ColumnDataType.DOUBLE
                    && Set.of("PLUS", "MINUS", "TIMES", Expressions.CAST).contains(call.name()));
  }

  /**
   * Whether a column of a selection is {@link #isPortable(Expr, DataSchema) portable} all the way.
   */
  public static boolean isPortable(Node selection, int column) {
    return isPortable(overScan(new Expr.Column(column), selection), scanOf(selection).schema());
  }

  /** A selection has room for one filter, and a semi join adds to a filter below it. */
  private static boolean isSelection(Node node, boolean mayFilter) {
    if (node.operator() instanceof Operator.Project) {
      return isSelection(node.input(), mayFilter);
    }
    if (node.operator() instanceof Operator.Filter) {
      return mayFilter && isSelection(node.input(), false);
    }
    if (isFilterJoin(node)) {
      return mayFilter && isSelection(node.input(), true);
    }
    return node.operator() instanceof Operator.Scan;
  }
}

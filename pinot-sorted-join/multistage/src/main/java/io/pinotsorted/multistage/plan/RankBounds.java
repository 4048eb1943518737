package io.pinotsorted.multistage.plan;

import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
import org.apache.pinot.query.planner.logical.RexExpression.InputRef;
import org.apache.pinot.query.planner.logical.RexExpression.Literal;
import org.apache.pinot.query.planner.plannode.FilterNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.WindowNode;

/** What the filters above each window allow of its columns, as in {@code WHERE rn <= 3}. */
final class RankBounds {
  private static final double NONE = Double.POSITIVE_INFINITY;

  private final IdentityHashMap<PlanNode, List<RexExpression>> conditions = new IdentityHashMap<>();

  RankBounds(Collection<PlanNode> stages) {
    stages.forEach(root -> visit(root, List.of()));
  }

  /** No row with a greater whole number in this column passes. */
  OptionalLong of(WindowNode window, int column) {
    double greatest =
        conditions.getOrDefault(window, List.of()).stream()
            .mapToDouble(it -> greatest(it, column, window.getDataSchema()))
            .min()
            .orElse(NONE);
    return greatest < Integer.MAX_VALUE
        ? OptionalLong.of((long) Math.max(0, greatest))
        : OptionalLong.empty();
  }

  private void visit(PlanNode node, List<RexExpression> above) {
    List<RexExpression> below = List.of();
    if (node instanceof WindowNode) {
      conditions.put(node, above);
    } else if (node instanceof FilterNode filter) {
      below = ListUtils.union(above, List.of(filter.getCondition()));
    } else if (node instanceof ProjectNode project) {
      below =
          above.stream().map(it -> Expressions.substitute(it, project.getProjects()::get)).toList();
    }
    for (PlanNode input : node.getInputs()) {
      visit(input, below);
    }
  }

  private static double greatest(RexExpression condition, int column, DataSchema schema) {
    if (!(condition instanceof FunctionCall call)) {
      return NONE;
    }
    List<RexExpression> operands = call.getFunctionOperands();
    DoubleStream terms = operands.stream().mapToDouble(it -> greatest(it, column, schema));
    InputRef rank = new InputRef(column);
    int place =
        operands.stream()
            .map(it -> Expressions.withoutExactCasts(it, schema))
            .toList()
            .indexOf(rank);
    double limit =
        IntStream.range(0, operands.size())
            .filter(i -> i != place)
            .mapToDouble(i -> number(operands.get(i)))
            .max()
            .orElse(NONE);
    return switch (call.getFunctionName()) {
      case "AND" -> terms.min().orElse(NONE);
      case "OR" -> terms.max().orElse(NONE);
      case "EQUALS" -> place >= 0 ? limit : NONE;
      case "IN", "LESS_THAN_OR_EQUAL" -> place == 0 ? limit : NONE;
      case "LESS_THAN" -> place == 0 ? Math.ceil(limit) - 1 : NONE;
      case "GREATER_THAN_OR_EQUAL" -> place == 1 ? limit : NONE;
      case "GREATER_THAN" -> place == 1 ? Math.ceil(limit) - 1 : NONE;
      default -> NONE;
    };
  }

  private static double number(RexExpression expression) {
    return expression instanceof Literal literal && literal.getValue() instanceof Number number
        ? number.doubleValue()
        : NONE;
  }
}

package io.pinotsorted.planner.plan;

import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Expressions;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;

/** What the filters above a window allow of its columns, as in {@code WHERE rn <= 3}. */
final class RankBounds {
  /** For no bound. */
  static final long ANY = -1;

  private static final double NONE = Double.POSITIVE_INFINITY;

  private RankBounds() {}

  /** No row with a greater whole number in this column passes. */
  static long of(List<Expr> conditions, int column, DataSchema schema) {
    double greatest =
        conditions.stream().mapToDouble(it -> greatest(it, column, schema)).min().orElse(NONE);
    return greatest < Integer.MAX_VALUE ? (long) Math.max(0, greatest) : ANY;
  }

  private static double greatest(Expr condition, int column, DataSchema schema) {
    if (!(condition instanceof Expr.Call call)) {
      return NONE;
    }
    List<Expr> operands = call.operands();
    DoubleStream terms = operands.stream().mapToDouble(it -> greatest(it, column, schema));
    Expr.Column rank = new Expr.Column(column);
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
    return switch (call.name()) {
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

  private static double number(Expr expression) {
    return expression instanceof Expr.Literal literal && literal.value() instanceof Number number
        ? number.doubleValue()
        : NONE;
  }
}

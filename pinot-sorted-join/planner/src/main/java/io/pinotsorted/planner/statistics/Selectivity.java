package io.pinotsorted.planner.statistics;

import io.pinotsorted.core.protocol.SegmentColumn;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Expressions;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.apache.pinot.common.utils.DataSchema;

/**
 * What a condition leaves of some rows, if values are spread evenly and columns are independent.
 */
final class Selectivity {
  /** Of a condition about which nothing is known. */
  private static final double UNKNOWN = 0.3;

  private static final Map<String, Boolean> BOUNDS_ABOVE =
      Map.of(
          "LESS_THAN",
          true,
          "LESS_THAN_OR_EQUAL",
          true,
          "GREATER_THAN",
          false,
          "GREATER_THAN_OR_EQUAL",
          false);

  private Selectivity() {}

  /** Each term narrows its column, so that two bounds on one column make one range. */
  static Estimate filter(Estimate input, List<Expr> conditions, DataSchema schema) {
    Estimate rows = input;
    for (Expr term : Expressions.conjuncts(conditions)) {
      rows =
          term instanceof Expr.Call call
              ? filter(rows, call, schema)
              : rows.withRows(rows.rows() * shareOf(term));
    }
    return rows;
  }

  /**
   * Of a constant, or of a column. Pinot works a join's one-sided terms out below it, as columns.
   */
  private static double shareOf(Expr term) {
    return term instanceof Expr.Column ? UNKNOWN : Expressions.isNeverTrue(term) ? 0 : 1;
  }

  private static Estimate filter(Estimate input, Expr.Call term, DataSchema schema) {
    List<Expr> operands =
        term.operands().stream().map(it -> Expressions.withoutExactCasts(it, schema)).toList();
    String name = term.name();
    if (operands.size() >= 2
        && operands.get(0) instanceof Expr.Column column
        && operands.stream().skip(1).allMatch(Expr.Literal.class::isInstance)) {
      ColumnStatistics values = input.column(column.index());
      double listed = Math.min(1, (operands.size() - 1) / values.distinct());
      if (name.equals("EQUALS") || name.equals("IN")) {
        return narrowed(input, column.index(), values, listed);
      }
      if (name.equals("NOT_EQUALS") || name.equals("NOT_IN")) {
        return narrowed(input, column.index(), values, Math.max(UNKNOWN, 1 - listed));
      }
      if (BOUNDS_ABOVE.containsKey(name)) {
        return bounded(
            input,
            column.index(),
            BOUNDS_ABOVE.get(name),
            SegmentColumn.position(((Expr.Literal) operands.get(1)).value()));
      }
    }
    ToDoubleFunction<Expr> share = it -> filter(input, List.of(it), schema).rows() / input.rows();
    double passing =
        switch (name) {
          case "OR" ->
              1
                  - operands.stream()
                      .mapToDouble(it -> 1 - share.applyAsDouble(it))
                      .reduce(1, (a, b) -> a * b);
          case "NOT", "IS_NOT_TRUE" -> Math.max(UNKNOWN, 1 - share.applyAsDouble(operands.get(0)));
          case "IS_NOT_NULL", "NOT_EQUALS" -> 1;
          case "EQUALS", "IS_NOT_DISTINCT_FROM" ->
              operands.get(0) instanceof Expr.Column first
                      && operands.get(1) instanceof Expr.Column second
                  ? 1
                      / Math.min(
                          input.rows(),
                          Math.max(
                              input.column(first.index()).distinct(),
                              input.column(second.index()).distinct()))
                  : UNKNOWN;
          default -> UNKNOWN;
        };
    return input.withRows(input.rows() * passing);
  }

  private static Estimate bounded(Estimate input, int column, boolean above, double bound) {
    ColumnStatistics values = input.column(column);
    double least = above ? values.min() : Math.max(values.min(), bound);
    double greatest = above ? Math.min(values.max(), bound) : values.max();
    double share = (greatest - least) / (values.max() - values.min());
    // A table may have grown past its recorded range, so some rows are always left.
    return Double.isFinite(share) && share >= 0
        ? narrowed(
            input, column, values.within(least, greatest), Math.max(share, 1 / values.distinct()))
        : narrowed(input, column, values, share < 0 ? Math.min(UNKNOWN, values.spread()) : UNKNOWN);
  }

  private static Estimate narrowed(
      Estimate input, int column, ColumnStatistics values, double share) {
    return input
        .withRows(input.rows() * share)
        .with(column, values.withDistinct(values.distinct() * share));
  }
}

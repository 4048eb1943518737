package io.pinotsorted.orderby.plan;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.common.request.context.FunctionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.core.plan.maker.InstancePlanMakerImplV2;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Lets a query use columns that hold an expression ready-made, as a timestamp index does. Pinot's
 * own rewrite loses the null order of every sort key, and reads such a column even from segments
 * that lack it. So this takes its place, and leaves it no hint.
 */
public final class PrecomputedColumns {
  private PrecomputedColumns() {}

  /** For a multi-stage merge, which knows how a time bucket follows its column's order. */
  public static void useInFilter(QueryContext query, List<IndexSegment> segments) {
    Map<ExpressionContext, ExpressionContext> hints = query.getExpressionOverrideHints();
    if (hints == null || hints.isEmpty()) {
      return;
    }
    FilterContext filter = query.getFilter();
    hints.values().removeIf(column -> !segments.stream().allMatch(it -> has(it, column)));
    if (filter != null && !filter.isConstant()) {
      InstancePlanMakerImplV2.overrideWithExpressionHints(filter, segments.get(0), hints);
    }
    hints.clear();
  }

  /**
   * Also in keys and selections, which then have the column's type, as they do under Pinot's plan.
   */
  public static void useEverywhere(QueryContext query, List<IndexSegment> segments) {
    Map<ExpressionContext, ExpressionContext> hints = query.getExpressionOverrideHints();
    if (hints == null || hints.isEmpty()) {
      return;
    }
    Map<ExpressionContext, ExpressionContext> replacements = new HashMap<>();
    hints.forEach(
        (expression, column) -> {
          if (segments.stream().anyMatch(it -> has(it, column))) {
            boolean usable =
                segments.stream()
                    .allMatch(it -> has(it, column) && !readsNulls(expression, it, query));
            replacements.put(expression, usable ? column : asTimestamp(expression));
          }
        });
    UnaryOperator<ExpressionContext> replace = expression -> replaced(expression, replacements);
    query.getSelectExpressions().replaceAll(replace);
    if (query.getGroupByExpressions() != null) {
      query.getGroupByExpressions().replaceAll(replace);
    }
    if (query.getOrderByExpressions() != null) {
      query
          .getOrderByExpressions()
          .replaceAll(
              term ->
                  new OrderByExpressionContext(
                      replace.apply(term.getExpression()), term.isAsc(), term.isNullsLast()));
    }
    useInFilter(query, segments);
  }

  private static boolean has(IndexSegment segment, ExpressionContext column) {
    return segment.getColumnNames().contains(column.getIdentifier());
  }

  /** A column that was derived from a null need not be null itself. */
  private static boolean readsNulls(
      ExpressionContext expression, IndexSegment segment, QueryContext query) {
    Set<String> columns = new HashSet<>();
    expression.getColumns(columns);
    return query.isNullHandlingEnabled()
        && columns.stream()
            .map(column -> segment.getDataSource(column, query.getSchema()).getNullValueVector())
            .anyMatch(nulls -> nulls != null && !nulls.getNullBitmap().isEmpty());
  }

  private static ExpressionContext asTimestamp(ExpressionContext expression) {
    return call(
        "cast", List.of(expression, ExpressionContext.forLiteral(DataType.STRING, "TIMESTAMP")));
  }

  /** Aggregates are found by their expressions, so those stay as they are. */
  private static ExpressionContext replaced(
      ExpressionContext expression, Map<ExpressionContext, ExpressionContext> replacements) {
    FunctionContext function = expression.getFunction();
    if (function == null
        || function.getType() == FunctionContext.Type.AGGREGATION
        || function.getFunctionName().equalsIgnoreCase("filter")) {
      return expression;
    }
    ExpressionContext replacement = replacements.get(expression);
    return replacement != null
        ? replacement
        : call(
            function.getFunctionName(),
            function.getArguments().stream().map(it -> replaced(it, replacements)).toList());
  }

  private static ExpressionContext call(String name, List<ExpressionContext> arguments) {
    return ExpressionContext.forFunction(
        new FunctionContext(FunctionContext.Type.TRANSFORM, name, arguments));
  }
}

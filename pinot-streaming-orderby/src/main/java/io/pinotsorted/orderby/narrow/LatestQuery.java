package io.pinotsorted.orderby.narrow;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.spi.FirstRows;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.core.query.aggregation.function.AggregationFunction;
import org.apache.pinot.core.query.request.context.QueryContext;

/**
 * A query that needs only the first rows of each value of one column, by a time. Mostly that time
 * descends, so they are the latest.
 *
 * @param needed a row in which one of these columns is null does not count among the first
 */
record LatestQuery(
    ExpressionContext key, OrderByExpressionContext time, int count, List<String> needed) {
  private static final int MOST_ROWS = 1000;

  /** Below a window whose ranks are filtered. */
  static Optional<LatestQuery> of(FirstRows first, QueryContext query) {
    List<ExpressionContext> selected = query.getSelectExpressions();
    SortKey by = first.by();
    return first.partition().size() != 1 || first.count() > MOST_ROWS
        ? Optional.empty()
        : Optional.of(
            new LatestQuery(
                selected.get(first.partition().get(0)),
                new OrderByExpressionContext(
                    selected.get(by.column()), by.ascending(), by.nullsLast()),
                (int) first.count(),
                List.of()));
  }

  /** Groups whose functions all pick by the same end of the same time. */
  static Optional<LatestQuery> ofGroups(QueryContext query) {
    List<ExpressionContext> keys = query.getGroupByExpressions();
    AggregationFunction<?, ?>[] functions = query.getAggregationFunctions();
    if (keys == null || keys.size() != 1 || functions == null || query.hasFilteredAggregations()) {
      return Optional.empty();
    }
    Set<OrderByExpressionContext> times = new HashSet<>();
    List<String> needed = new ArrayList<>();
    for (AggregationFunction<?, ?> function : functions) {
      List<ExpressionContext> inputs = function.getInputExpressions();
      boolean earliest;
      switch (function.getType()) {
        case MIN, MINLONG, FIRSTWITHTIME -> earliest = true;
        case MAX, MAXLONG, LASTWITHTIME -> earliest = false;
        default -> {
          return Optional.empty();
        }
      }
      if (inputs.stream().anyMatch(it -> it.getIdentifier() == null)) {
        return Optional.empty();
      }
      // These functions pass over a row whose value or time is null.
      times.add(new OrderByExpressionContext(inputs.get(inputs.size() - 1), earliest, true));
      inputs.subList(0, inputs.size() - 1).forEach(value -> needed.add(value.getIdentifier()));
    }
    return times.size() == 1
        ? Optional.of(new LatestQuery(keys.get(0), times.iterator().next(), 1, needed))
        : Optional.empty();
  }
}

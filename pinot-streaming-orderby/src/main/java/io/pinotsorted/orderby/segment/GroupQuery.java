package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code GROUP BY} or a {@code DISTINCT} asks of its segments.
 *
 * @param filters the {@code FILTER} of each aggregate
 */
public record GroupQuery(
    List<ExpressionContext> keys,
    List<Aggregate> aggregates,
    List<@Nullable FilterContext> filters,
    GroupRequest request) {

  /** Empty unless the query has groups. */
  public static List<ExpressionContext> keysOf(QueryContext query) {
    if (query.getAggregationFunctions() == null) {
      return query.isDistinct() ? query.getSelectExpressions() : List.of();
    }
    return Objects.requireNonNullElse(query.getGroupByExpressions(), List.of());
  }

  @SuppressWarnings("rawtypes") // As in Pinot's signature.
  public static GroupQuery of(QueryContext query, GroupRequest request) {
    List<Aggregate> aggregates = new ArrayList<>();
    List<@Nullable FilterContext> filters = new ArrayList<>();
    if (query.getFilteredAggregationFunctions() != null) {
      query
          .getFilteredAggregationFunctions()
          .forEach(
              filtered -> {
                aggregates.add(new Aggregate(filtered.getLeft()));
                filters.add(filtered.getRight());
              });
    }
    return new GroupQuery(keysOf(query), aggregates, filters, request);
  }

  public OrderByExpressionContext leading() {
    SortKey key = request.order().get(0);
    return new OrderByExpressionContext(keys.get(key.column()), key.ascending(), key.nullsLast());
  }

  /** The order asked for, over keys of these types. */
  public KeyOrder order(IntFunction<ColumnDataType> typeOfKey) {
    return new KeyOrder(
        request.order().stream()
            .map(
                key ->
                    key.at(
                        key.column(), typeOfKey.apply(key.column()).getStoredType().toDataType()))
            .toList());
  }
}

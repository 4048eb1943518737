package io.pinotsorted.planner.reduce;

import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * How a {@code GROUP BY} orders its groups.
 *
 * @param keys names every key once: first those that lead the {@code ORDER BY}
 * @param leadingKeys how many those are. With no other term, any order of the rest will do, and so
 *     all count
 * @param byKeysAlone whether the {@code ORDER BY}, if there is one, has nothing but keys
 */
record GroupOrder(List<SortKey> keys, int leadingKeys, boolean byKeysAlone) {
  /** Where the query leaves the first key open, one over the {@code stored} columns is taken. */
  static GroupOrder of(QueryContext query, List<String> stored) {
    List<ExpressionContext> groupBy = Objects.requireNonNull(query.getGroupByExpressions());
    List<OrderByExpressionContext> orderBy = ListUtils.emptyIfNull(query.getOrderByExpressions());
    List<SortKey> leading = GroupRequest.leadingKeys(orderBy, groupBy);
    List<SortKey> order = new ArrayList<>(leading);
    for (String column : stored) {
      for (int key = 0; key < groupBy.size(); key++) {
        Set<String> read = new HashSet<>();
        groupBy.get(key).getColumns(read);
        if (read.equals(Set.of(column))) {
          order.add(new SortKey(key, DataType.UNKNOWN, true, true));
        }
      }
    }
    boolean byKeysAlone = orderBy.stream().allMatch(term -> groupBy.contains(term.getExpression()));
    return new GroupOrder(
        GroupRequest.completed(order, groupBy.size(), key -> DataType.UNKNOWN),
        byKeysAlone ? groupBy.size() : leading.size(),
        byKeysAlone);
  }

  /** Over the keys of a batch of groups, which have these types. */
  KeyOrder over(DataSchema groups) {
    return new KeyOrder(
        keys.stream()
            .map(
                key ->
                    key.at(
                        key.column(),
                        groups.getColumnDataType(key.column()).getStoredType().toDataType()))
            .toList());
  }
}

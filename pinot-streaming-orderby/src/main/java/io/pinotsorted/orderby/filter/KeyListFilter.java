package io.pinotsorted.orderby.filter;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyRanges;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.common.request.context.predicate.InPredicate;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Turns a list of wanted keys into an {@code IN} filter, for a segment that cannot search for them.
 * Pinot's dictionaries and indexes then find them, as under its own semi join.
 */
public final class KeyListFilter {
  private KeyRanges keys = KeyRanges.ALL;

  /** Shared by the query's segments, so that Pinot parses the list once. */
  private final Map<DataType, FilterContext> byType = new EnumMap<>(DataType.class);

  /** A filter, narrowed if {@code wanted} is a list of values of {@code column}. */
  @SuppressWarnings("ReferenceEquality")
  public synchronized @Nullable FilterContext narrow(
      @Nullable FilterContext own,
      ExpressionContext column,
      DataType storedType,
      KeyRanges wanted) {
    if (wanted != keys) {
      keys = wanted;
      byType.clear();
    }
    FilterContext list = byType.computeIfAbsent(storedType, type -> in(column, type, wanted));

    if (list == null || own == null) {
      return list == null ? own : list;
    }
    List<FilterContext> terms = new ArrayList<>(List.of(list));
    terms.addAll(own.getType() == FilterContext.Type.AND ? own.getChildren() : List.of(own));
    return FilterContext.forAnd(terms);
  }

  /** Only for the types whose text names exactly one stored value. */
  private static @Nullable FilterContext in(
      ExpressionContext column, DataType type, KeyRanges wanted) {
    boolean exact =
        type == DataType.INT
            || type == DataType.LONG
            || type == DataType.STRING
            || type == DataType.BYTES;
    if (!exact || !wanted.isPoints() || wanted.key().storedType() != SortKey.widen(type)) {
      return null;
    }
    List<String> values = new ArrayList<>();
    for (int range = 0; range < wanted.size(); range++) {
      Object value = wanted.start(range);
      if (value == null) {
        return null;
      }
      if (!(type == DataType.INT && value instanceof Long number && number != number.intValue())) {
        values.add(value.toString());
      }
    }
    return values.isEmpty()
        ? FilterContext.CONSTANT_FALSE
        : FilterContext.forPredicate(new InPredicate(column, values));
  }
}

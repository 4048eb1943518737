package io.pinotsorted.orderby.plan;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.order.Monotone;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.segment.KeyFunction;
import io.pinotsorted.orderby.segment.SegmentLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;

/** How a query's segments lie along its leading key, from their metadata alone. */
public record Survey(
    QueryContext query,
    List<OrderByExpressionContext> orderBy,
    List<IndexSegment> segments,
    List<SegmentLayout> layouts) {
  /** {@code query} is a selection. */
  public static Survey of(List<IndexSegment> segments, QueryContext query) {
    checkColumns(segments, query);
    return new Survey(
        query, SegmentLayout.orderBy(query), segments, SegmentLayout.of(segments, query));
  }

  /** Along one key of a query's groups. */
  static Survey along(
      OrderByExpressionContext key, List<IndexSegment> segments, QueryContext query) {
    return new Survey(query, List.of(key), segments, KeyFunction.layouts(segments, query, key));
  }

  static void checkColumns(List<IndexSegment> segments, QueryContext query) {
    Schema schema = query.getSchema();
    for (String column : query.getColumns()) {
      if (schema == null || !schema.hasColumn(column)) {
        for (IndexSegment segment : segments) {
          if (segment.getDataSourceNullable(column) == null) {
            throw SortedError.SORTED_UNKNOWN_COLUMN.exception(
                "table %s has no column '%s'".formatted(query.getTableName(), column));
          }
        }
      }
    }
  }

  public Survey only(int[] positions) {
    return new Survey(
        query,
        orderBy,
        Arrays.stream(positions).mapToObj(segments::get).toList(),
        Arrays.stream(positions).mapToObj(layouts::get).toList());
  }

  boolean hasSortedShare(double least) {
    return (double) numSorted() / layouts.size() >= least;
  }

  /** Whether the leading key is a column, or a time bucket of one. */
  public boolean leadsWithStoredOrder() {
    ExpressionContext key = orderBy.isEmpty() ? null : orderBy.get(0).getExpression();
    return key != null && (key.getIdentifier() != null || Monotone.of(key).isPresent());
  }

  public boolean mayHoldNulls() {
    return layouts.stream().anyMatch(SegmentLayout::mayHoldNulls);
  }

  public int numSorted() {
    return (int) layouts.stream().filter(SegmentLayout::isSorted).count();
  }

  /** The most segments whose ranges share a value. One with unknown bounds overlaps every other. */
  public int deepestOverlap() {
    DataType type = layouts.isEmpty() ? null : layouts.get(0).leadingType();
    if (type == null || !SortKey.isComparable(type)) {
      return layouts.size();
    }
    List<Object> starts = new ArrayList<>();
    List<Object> ends = new ArrayList<>();
    for (SegmentLayout layout : layouts) {
      if (layout.leadingType() == type && layout.first() != null && layout.last() != null) {
        starts.add(layout.first());
        ends.add(layout.last());
      }
    }
    Comparator<Object> order = new SortKey(0, type, orderBy().get(0).isAsc(), true)::compare;
    return deepestOverlap(starts, ends, order) + layouts.size() - starts.size();
  }

  /** The most ranges that share a value. It sorts both lists. */
  public static <T> int deepestOverlap(List<T> starts, List<T> ends, Comparator<T> order) {
    starts.sort(order);
    ends.sort(order);
    int deepest = 0;
    int ended = 0;
    for (int started = 0; started < starts.size(); started++) {
      while (ended < started && order.compare(ends.get(ended), starts.get(started)) < 0) {
        ended++;
      }
      deepest = Math.max(deepest, started + 1 - ended);
    }
    return deepest;
  }
}

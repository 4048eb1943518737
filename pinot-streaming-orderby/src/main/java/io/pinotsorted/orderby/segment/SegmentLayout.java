package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.stream.KeyRanges;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.datasource.DataSourceMetadata;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * What a segment's metadata says about a query's keys. No index is read, so the segment need not be
 * acquired.
 *
 * @param sortedKeys how many leading keys the stored order satisfies; the first may hold nulls
 * @param leadingType the stored type of the leading key, or null for an expression of unknown order
 * @param first in the query's direction, no stored leading value comes before this; null if unknown
 * @param last no stored leading value comes after this; null if unknown
 * @param mayHoldNulls whether the query will see nulls in the leading key
 * @param numDocs how many documents the segment has when the query is planned
 */
public record SegmentLayout(
    int sortedKeys,
    @Nullable DataType leadingType,
    @Nullable Object first,
    @Nullable Object last,
    boolean mayHoldNulls,
    int numDocs) {

  /** The query's {@code ORDER BY}, which may have no terms. */
  public static List<OrderByExpressionContext> orderBy(QueryContext query) {
    return ListUtils.emptyIfNull(query.getOrderByExpressions());
  }

  /** Along the query's own {@code ORDER BY}. A time bucket has the order of its column. */
  public static List<SegmentLayout> of(List<IndexSegment> segments, QueryContext query) {
    List<OrderByExpressionContext> orderBy = orderBy(query);
    if (orderBy.isEmpty()) {
      return segments.stream().map(segment -> of(segment, null, null, query, orderBy)).toList();
    }
    return orderBy.get(0).getExpression().getIdentifier() == null
        ? KeyFunction.layouts(segments, query, orderBy.get(0))
        : of(segments, query, orderBy);
  }

  /**
   * Over thousands of segments the time goes to cache misses. Short loops, one for each step, let
   * the processor wait for several at once.
   */
  public static List<SegmentLayout> of(
      List<IndexSegment> segments, QueryContext query, List<OrderByExpressionContext> orderBy) {
    OrderByExpressionContext key = orderBy.get(0);
    @Nullable DataSource[] leading = new DataSource[segments.size()];
    for (int i = 0; i < leading.length; i++) {
      leading[i] = column(segments.get(i), query, key);
    }
    @Nullable DataType[] types = new DataType[leading.length];
    for (int i = 0; i < leading.length; i++) {
      DataSource column = leading[i];
      types[i] =
          column == null ? null : column.getDataSourceMetadata().getDataType().getStoredType();
    }
    SegmentLayout[] layouts = new SegmentLayout[leading.length];
    for (int i = 0; i < leading.length; i++) {
      layouts[i] = of(segments.get(i), leading[i], types[i], query, orderBy);
    }
    return List.of(layouts);
  }

  private static SegmentLayout of(
      IndexSegment segment,
      @Nullable DataSource leading,
      @Nullable DataType type,
      QueryContext query,
      List<OrderByExpressionContext> orderBy) {
    if (leading == null) {
      return new SegmentLayout(
          0, null, null, null, false, segment.getSegmentMetadata().getTotalDocs());
    }
    DataSourceMetadata metadata = leading.getDataSourceMetadata();
    boolean mayHoldNulls = mayHoldNulls(leading, query);
    int numDocs = metadata.getNumDocs();
    if (segment instanceof MutableSegment || !metadata.isSingleValue()) {
      // A consuming segment gains rows after its bounds are read.
      return new SegmentLayout(0, type, null, null, mayHoldNulls, numDocs);
    }
    int sortedKeys = metadata.isSorted() ? countSortedKeys(segment, query, orderBy) : 0;
    Object min = metadata.getMinValue();
    Object max = metadata.getMaxValue();
    return orderBy.get(0).isAsc()
        ? new SegmentLayout(sortedKeys, type, min, max, mayHoldNulls, numDocs)
        : new SegmentLayout(sortedKeys, type, max, min, mayHoldNulls, numDocs);
  }

  public boolean isSorted() {
    return sortedKeys > 0;
  }

  /** False only if none of its rows has a wanted key. */
  public boolean mayHold(KeyRanges wanted) {
    return wanted.isAll()
        || first == null
        || last == null
        || wanted.overlaps(first, last)
        || (mayHoldNulls && wanted.overlaps(null, null));
  }

  /** Given that the first is sorted. */
  private static int countSortedKeys(
      IndexSegment segment, QueryContext query, List<OrderByExpressionContext> orderBy) {
    int count = 1;
    while (count < orderBy.size()) {
      OrderByExpressionContext key = orderBy.get(count);
      DataSource column = column(segment, query, key);
      if (column == null
          || key.isAsc() != orderBy.get(0).isAsc()
          || !column.getDataSourceMetadata().isSorted()
          || mayHoldNulls(column, query)) {
        break;
      }
      count++;
    }
    return count;
  }

  /** With nulls, a column's bounds and sorted flag describe their placeholders. */
  private static boolean mayHoldNulls(DataSource column, QueryContext query) {
    return query.isNullHandlingEnabled() && column.getNullValueVector() != null;
  }

  private static @Nullable DataSource column(
      IndexSegment segment, QueryContext query, OrderByExpressionContext key) {
    ExpressionContext expression = key.getExpression();
    return expression.getType() == ExpressionContext.Type.IDENTIFIER
        ? segment.getDataSource(expression.getIdentifier(), query.getSchema())
        : null;
  }
}

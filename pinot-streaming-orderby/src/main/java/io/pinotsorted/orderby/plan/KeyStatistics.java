package io.pinotsorted.orderby.plan;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.order.Monotone;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.segment.KeyFunction;
import io.pinotsorted.orderby.segment.SegmentLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.data.Schema;
import org.jspecify.annotations.Nullable;

/** How a query's segments lie along its leading key, from their metadata alone. */
public record KeyStatistics(
    QueryContext query,
    List<OrderByExpressionContext> orderBy,
    List<IndexSegment> segments,
    List<SegmentLayout> layouts) {
  /**
   * Two segments that start half of their length apart are each this part of it from the middle.
   */
  private static final int STAGGER = 4;

  /** {@code query} is a selection. */
  public static KeyStatistics of(List<IndexSegment> segments, QueryContext query) {
    checkColumns(segments, query);
    return new KeyStatistics(
        query, SegmentLayout.orderBy(query), segments, SegmentLayout.of(segments, query));
  }

  /** Along one key of a query's groups. */
  public static KeyStatistics along(
      OrderByExpressionContext key, List<IndexSegment> segments, QueryContext query) {
    return new KeyStatistics(
        query, List.of(key), segments, KeyFunction.layouts(segments, query, key));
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

  public KeyStatistics only(int[] positions) {
    return new KeyStatistics(
        query,
        orderBy,
        Arrays.stream(positions).mapToObj(segments::get).toList(),
        Arrays.stream(positions).mapToObj(layouts::get).toList());
  }

  /**
   * A consuming segment cannot be sorted, and a merge opens few of those that are cut by the key.
   * So neither counts against the share.
   */
  boolean hasSortedShare(double least) {
    return hasSortedShareOfSealed(least) || areCutByKey();
  }

  private boolean hasSortedShareOfSealed(double least) {
    long sealed = segments.stream().filter(it -> !(it instanceof MutableSegment)).count();
    return sealed == 0 || (double) numSorted() / sealed >= least;
  }

  /** Given that it {@link #hasSortedShare}. */
  String whyEnough(double least) {
    if (!hasSortedShareOfSealed(least)) {
      return "the segments are cut by the leading key";
    }
    return numSorted() == 0 && least > 0
        ? "the segments are consuming"
        : "enough segments are sorted";
  }

  /** Whether the sealed segments lie one after another along the key, a few side by side. */
  public boolean areCutByKey() {
    String column = Monotone.of(orderBy.get(0).getExpression()).map(Monotone::column).orElse(null);
    KeyStatistics sealed =
        only(
            IntStream.range(0, segments.size())
                .filter(i -> !(segments.get(i) instanceof MutableSegment))
                .toArray());
    if (column == null || sealed.layouts.stream().allMatch(it -> it.first() == null)) {
      return false;
    }
    // A filter may have left too few segments to show it.
    Set<String> filtered = new HashSet<>();
    if (query.getFilter() != null && sealed.segments.size() == 1) {
      query.getFilter().getColumns(filtered);
    }
    return 2 * sealed.deepestOverlap() <= sealed.segments.size()
        || sealed.areStaggered()
        || filtered.contains(column)
        || column.equals(sealed.segments.get(0).getSegmentMetadata().getTimeColumn());
  }

  /**
   * Whether most segments start and end well apart, for their length. Late rows make neighbours
   * overlap, and a null's placeholder stretches a segment, so this goes by medians.
   */
  private boolean areStaggered() {
    double[] firsts = numbers(SegmentLayout::first);
    double[] lasts = numbers(SegmentLayout::last);
    return STAGGER * Math.min(deviation(firsts), deviation(lasts))
        > median(
            IntStream.range(0, firsts.length).mapToDouble(i -> Math.abs(lasts[i] - firsts[i])));
  }

  private double[] numbers(Function<SegmentLayout, @Nullable Object> bound) {
    return layouts.stream()
        .mapToDouble(
            it -> bound.apply(it) instanceof Number number ? number.doubleValue() : Double.NaN)
        .toArray();
  }

  private static double deviation(double[] values) {
    double middle = median(Arrays.stream(values));
    return median(Arrays.stream(values).map(it -> Math.abs(it - middle)));
  }

  private static double median(DoubleStream values) {
    return StatUtils.percentile(values.toArray(), 50);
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

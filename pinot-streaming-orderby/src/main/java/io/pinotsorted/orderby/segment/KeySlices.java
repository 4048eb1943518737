package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.order.Monotone;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.orderby.filter.DocSource;
import io.pinotsorted.orderby.filter.RankIndex;
import io.pinotsorted.orderby.filter.SegmentFilter;
import io.pinotsorted.orderby.read.ValueReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.MutableSegment;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Cuts an unsorted segment along its leading key, so that a reader who stops early has had only the
 * first keys read and sorted.
 *
 * <pre>
 *   ORDER BY ts DESC     │▌│███│████████████████████████│     Each slice is about eight times the
 *                      latest                       earliest  one before, so there are few.
 * </pre>
 */
final class KeySlices {
  private static final int GROWTH = 8;
  private static final int FEWEST_DOCS = 1024;
  private static final int MOST_SLICES_FOR_FIRST = 512;

  /** The first slice has this many times the rows that are wanted, as a filter may drop some. */
  private static final int SPARE = 4;

  /** The documents whose leading column's rank has a prefix from {@code first} to {@code last}. */
  record Slice(long first, long last, RankIndex.Search byPrefix) {
    DocSource docs() {
      return byPrefix.between(first, last);
    }

    Slice upTo(long prefix) {
      return new Slice(first, Math.min(last, prefix), byPrefix);
    }
  }

  /** What a reader wants of the first keys: so many rows, or else all rows of so many keys. */
  record Wanted(long count, boolean ofKeys) {}

  private KeySlices() {}

  /**
   * In the key's order; or none if the segment is better read whole.
   *
   * @param keepsTies whether rows that tie on the key must be in one slice, as further keys need
   */
  static List<Slice> of(
      IndexSegment segment,
      SegmentFilter filter,
      OrderByExpressionContext key,
      boolean keepsTies,
      Wanted wanted,
      QueryContext query) {
    int numDocs = filter.numDocs();
    double firstDocs =
        NumberUtils.max(
            (double) FEWEST_DOCS,
            (double) numDocs / MOST_SLICES_FOR_FIRST,
            !wanted.ofKeys && wanted.count < numDocs ? (double) SPARE * wanted.count : 0);
    Monotone monotone = Monotone.of(key.getExpression()).orElse(null);
    if (monotone == null || 2 * firstDocs > numDocs || filter.operator().isResultEmpty()) {
      return List.of();
    }
    ExpressionContext column = ExpressionContext.forIdentifier(monotone.column());
    RankIndex index =
        RankIndex.of(
                segment.getDataSource(monotone.column(), query.getSchema()),
                segment instanceof MutableSegment,
                filter,
                query,
                docs -> wholeNumbers(column, docs, segment, query))
            .orElse(null);
    if (index == null) {
      return List.of();
    }
    KeyFunction bucket =
        column.equals(key.getExpression())
            ? null
            : new KeyFunction(key.getExpression(), segment, query);
    if (bucket != null
        && !bucket.rises(
            monotone,
            index.valueOf().apply(index.least()),
            index.valueOf().apply(index.greatest()))) {
      return List.of();
    }
    // One more key shows that the last is whole, and the first may be short.
    double share =
        Math.max(
            firstDocs / numDocs,
            wanted.ofKeys ? (wanted.count + 2d) * shareOfKey(index, bucket) : 0);
    return 2 * share > 1 ? List.of() : cut(index, key.isAsc(), share, keepsTies ? bucket : null);
  }

  /** Of all ranks, going by the second key, as the first may be short. */
  private static double shareOfKey(RankIndex index, @Nullable KeyFunction bucket) {
    double ranks = (double) index.greatest() - index.least() + 1;
    if (bucket == null) {
      return 1 / ranks;
    }
    LongFunction<Object> keyAt = rank -> bucket.of(index.valueOf().apply(rank));
    long first = lastTie(index.least(), index.greatest(), keyAt);
    return first == index.greatest()
        ? 1
        : ((double) lastTie(first + 1, index.greatest(), keyAt) - first) / ranks;
  }

  /** It works in prefixes, which ascend in either direction. */
  private static List<Slice> cut(
      RankIndex index, boolean ascending, double firstShare, @Nullable KeyFunction bucket) {
    SortKey ranks = new SortKey(0, DataType.LONG, ascending, true);
    long first = ranks.directed(ascending ? index.least() : index.greatest());
    long last = ranks.directed(ascending ? index.greatest() : index.least());
    RankIndex.Search byPrefix =
        (low, high) ->
            index
                .search()
                .between(
                    ranks.directed(ascending ? low : high), ranks.directed(ascending ? high : low));
    List<Slice> slices = new ArrayList<>();
    long from = first;
    for (double share = firstShare; ; share *= GROWTH) {
      long guess = (long) (first + share * ((double) last - first));
      long end = 2 * share > 1 ? last : Math.max(from, Math.min(last, guess));
      long to =
          bucket == null || end == last
              ? end
              : lastTie(end, last, at -> bucket.of(index.valueOf().apply(ranks.directed(at))));
      slices.add(new Slice(from, to, byPrefix));
      if (to == last) {
        return slices;
      }
      from = to + 1;
    }
  }

  /** The last place up to {@code last} that has the key of {@code from}. */
  private static long lastTie(long from, long last, LongFunction<Object> keyAt) {
    Object key = keyAt.apply(from);
    long low = from;
    for (long high = last; low < high; ) {
      long middle = high - ((high - low) >>> 1);
      if (keyAt.apply(middle).equals(key)) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  private static long[] wholeNumbers(
      ExpressionContext column, int[] docs, IndexSegment segment, QueryContext query) {
    try (ValueReader reader = ValueReader.of(column, segment, query, CacheLease.NONE)) {
      return ((NumberVector) reader.read(docs)).values();
    }
  }
}

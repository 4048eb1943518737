package io.pinotsorted.orderby.narrow;

import io.pinotsorted.core.offset.OffsetSearch;
import io.pinotsorted.core.offset.PageBounds;
import io.pinotsorted.core.offset.RowCounts;
import io.pinotsorted.core.offset.RowCounts.Span;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.segment.SegmentLayout;
import io.pinotsorted.orderby.spi.PageFinder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.BiConsumer;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * A server's half of an {@link OffsetSearch}. It reads the keys only of segments about the page.
 */
final class PageSkip {
  private final PageFinder finder;
  private final KeyScan keyScan;
  private final List<ExpressionContext> leading;
  private final SortKey key;
  private final List<Counted> counted = new ArrayList<>();

  /** Those that start after this server alone has more rows than the offset. */
  private final List<SegmentContext> later = new ArrayList<>();

  private record Counted(SegmentContext segment, Span span) {}

  private PageSkip(PageFinder finder, KeyScan keyScan, OrderByExpressionContext by, DataType type) {
    this.finder = finder;
    this.keyScan = keyScan;
    this.leading = List.of(by.getExpression());
    this.key = new SortKey(0, type, by.isAsc(), by.isNullsLast());
  }

  /** The segments, less the rows that the receiver no longer counts on. */
  static List<SegmentContext> narrow(
      List<SegmentContext> segments, QueryContext query, PageFinder finder, KeyScan keyScan) {
    List<OrderByExpressionContext> orderBy = SegmentLayout.orderBy(query);
    List<SegmentLayout> layouts =
        SegmentLayout.of(segments.stream().map(SegmentContext::getIndexSegment).toList(), query);
    DataType type = layouts.get(0).leadingType();
    // All servers must give a key the same prefix.
    if (type == null
        || SortKey.widen(type) != SortKey.widen(finder.key().storedType())
        || layouts.stream().anyMatch(it -> it.leadingType() != type)) {
      return segments;
    }
    PageSkip skip = new PageSkip(finder, keyScan, orderBy.get(0), type);
    PageBounds bounds = finder.ask(skip.countSegments(segments, layouts));
    while (!bounds.isFinal()) {
      bounds = finder.ask(skip.countWithin(bounds));
    }
    return skip.from(bounds.first());
  }

  private RowCounts countSegments(List<SegmentContext> segments, List<SegmentLayout> layouts) {
    List<Counted> bounded = new ArrayList<>();
    for (int i = 0; i < segments.size(); i++) {
      SegmentLayout layout = layouts.get(i);
      if (layout.first() == null || layout.last() == null) {
        countByReading(segments.get(i));
      } else {
        long first = key.prefix(layout.first());
        long nulls = layout.mayHoldNulls() ? key.nullPrefix() : first;
        Span span = new Span(Math.min(first, nulls), Math.max(key.prefix(layout.last()), nulls), 0);
        bounded.add(new Counted(segments.get(i), span));
      }
    }
    bounded.sort(Comparator.comparingLong(it -> it.span.first()));
    long rows = 0;
    // The page cannot start after it.
    long reached = Long.MIN_VALUE;
    for (Counted each : bounded) {
      if (rows > finder.offset() && each.span.first() > reached) {
        later.add(each.segment);
      } else {
        long own =
            keyScan.holding(each.segment.getIndexSegment(), () -> keyScan.count(each.segment));
        counted.add(new Counted(each.segment, new Span(each.span.first(), each.span.last(), own)));
        reached = rows > finder.offset() ? reached : Math.max(reached, each.span.last());
        rows += own;
      }
    }
    counted.removeIf(it -> it.span.rows() == 0);
    return new RowCounts(counted.stream().map(Counted::span).toList());
  }

  /** A consuming segment is also held to the rows that were counted. */
  private void countByReading(SegmentContext segment) {
    LongSummaryStatistics seen = new LongSummaryStatistics();
    SegmentContext held =
        keeping(
            segment,
            prefix -> {
              seen.accept(prefix);
              return true;
            });
    counted.add(new Counted(held, new Span(seen.getMin(), seen.getMax(), seen.getCount())));
  }

  /** Rows past the bounds do not move the page, and are left out of the counts. */
  private RowCounts countWithin(PageBounds bounds) {
    // The last is of the rows before the bounds.
    LongSummaryStatistics[] parts = new LongSummaryStatistics[PageBounds.PARTS + 1];
    Arrays.setAll(parts, part -> new LongSummaryStatistics());
    int shift = bounds.shift();
    long before = 0;
    for (Counted each : counted) {
      if (each.span.last() < bounds.first()) {
        before += each.span.rows();
      } else if (each.span.first() <= bounds.last()) {
        read(
            each.segment,
            (docs, prefixes) -> {
              for (int i = 0; i < docs.length; i++) {
                long prefix = prefixes[i];
                if (prefix < bounds.first()) {
                  parts[PageBounds.PARTS].accept(prefix);
                } else if (prefix <= bounds.last()) {
                  parts[(int) ((prefix - bounds.first()) >>> shift)].accept(prefix);
                }
              }
            });
      }
    }
    before += parts[PageBounds.PARTS].getCount();
    return new RowCounts(
        Stream.concat(
                Stream.of(new Span(Long.MIN_VALUE, bounds.first() - 1, before)),
                Arrays.stream(parts, 0, PageBounds.PARTS)
                    .map(it -> new Span(it.getMin(), it.getMax(), it.getCount())))
            .filter(span -> span.rows() > 0)
            .toList());
  }

  private List<SegmentContext> from(long first) {
    List<SegmentContext> kept = new ArrayList<>(later);
    for (Counted each : counted) {
      if (each.span.first() >= first) {
        kept.add(each.segment);
      } else if (each.span.last() >= first) {
        kept.add(keeping(each.segment, prefix -> prefix >= first));
      }
    }
    return kept;
  }

  private SegmentContext keeping(SegmentContext segment, LongPredicate wanted) {
    MutableRoaringBitmap kept = new MutableRoaringBitmap();
    read(
        segment,
        (docs, prefixes) -> {
          int[] passed = new int[docs.length];
          int count = 0;
          for (int i = 0; i < docs.length; i++) {
            passed[count] = docs[i];
            count += wanted.test(prefixes[i]) ? 1 : 0;
          }
          kept.addN(passed, 0, count);
        });
    return KeyScan.only(segment.getIndexSegment(), kept);
  }

  private void read(SegmentContext segment, BiConsumer<int[], long[]> prefixes) {
    keyScan.holding(
        segment.getIndexSegment(),
        () ->
            keyScan.read(
                segment,
                leading,
                (docs, keys) -> {
                  prefixes.accept(docs, keys.prefixes(key));
                  return true;
                }));
  }
}

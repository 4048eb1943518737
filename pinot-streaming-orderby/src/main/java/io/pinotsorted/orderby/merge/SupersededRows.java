package io.pinotsorted.orderby.merge;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.merge.Selection;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.orderby.segment.SegmentLayout;
import io.pinotsorted.orderby.segment.SegmentOperator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * For a reader who wants only each key's first row by some column, as with its latest by time.
 * Where segments are cut by that column, most rows lose to a row of another segment, and the
 * segments' bounds show that before any of their values is read.
 *
 * <pre>
 *   Tuesday's segment:  a   c        Monday's rows of a and c cannot be
 *   Monday's segment:   a b c        the latest, whatever their times.
 * </pre>
 */
final class SupersededRows {
  private static final Span UNKNOWN = new Span(Long.MIN_VALUE, Long.MAX_VALUE);

  private final Map<SegmentOperator<?>, Span> spans = new IdentityHashMap<>();
  private final int numKeys;

  /** The prefixes between which a segment's values lie. */
  private record Span(long first, long last) {}

  /** The column of {@code by} is a position in the query's select list. */
  SupersededRows(SortKey by, QueryContext query, List<? extends SegmentOperator<?>> leaves) {
    numKeys = requireNonNull(query.getOrderByExpressions()).size();
    List<SegmentLayout> layouts =
        SegmentLayout.of(
            leaves.stream().map(SegmentOperator::getIndexSegment).toList(),
            query,
            List.of(
                new OrderByExpressionContext(
                    query.getSelectExpressions().get(by.column()), by.ascending())));
    for (int i = 0; i < layouts.size(); i++) {
      SegmentLayout layout = layouts.get(i);
      boolean known =
          SortKey.widen(by.storedType()) == DataType.LONG
              && layout.leadingType() == by.storedType()
              && layout.first() != null
              && layout.last() != null
              && !layout.mayHoldNulls();
      spans.put(
          leaves.get(i),
          known ? new Span(by.prefix(layout.first()), by.prefix(layout.last())) : UNKNOWN);
    }
  }

  /** The rows that no other among them is known to beat. Any thread may call it. */
  Selection dropFrom(Selection rows) {
    List<Selection.Slice> slices = rows.slices();
    List<Span> own =
        slices.stream().map(slice -> requireNonNull(spans.get(RowFetch.leafOf(slice)))).toList();
    long soonestEnd = own.stream().mapToLong(Span::last).min().orElse(Long.MAX_VALUE);
    if (own.stream().noneMatch(span -> span.first > soonestEnd)) {
      return rows;
    }
    KeyTable table = new KeyTable(numKeys);
    int[] ids =
        table.add(
            Batch.concat(
                slices.stream()
                    .map(
                        it ->
                            it.batch()
                                .firstColumns(numKeys)
                                .slice(it.from(), it.from() + it.size()))
                    .toList()));
    // For each key, a place that its first row is not after.
    long[] ends = new long[table.size()];
    Arrays.fill(ends, Long.MAX_VALUE);
    for (int slice = 0, at = 0; slice < slices.size(); at += slices.get(slice++).size()) {
      long last = own.get(slice).last;
      for (int row = at, end = at + slices.get(slice).size(); row < end; row++) {
        ends[ids[row]] = Math.min(ends[ids[row]], last);
      }
    }
    List<int[]> kept = new ArrayList<>();
    for (int slice = 0, at = 0; slice < slices.size(); at += slices.get(slice++).size()) {
      kept.add(unbeaten(slices.get(slice), own.get(slice).first, ends, ids, at));
    }
    return rows.keeping(kept);
  }

  private static int[] unbeaten(Selection.Slice slice, long first, long[] ends, int[] ids, int at) {
    int[] rows = new int[slice.size()];
    int count = 0;
    for (int i = 0; i < rows.length; i++) {
      rows[count] = slice.from() + i;
      count += first <= ends[ids[at + i]] ? 1 : 0;
    }
    return Arrays.copyOf(rows, count);
  }
}

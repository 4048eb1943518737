package io.pinotsorted.orderby.merge;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.merge.Selection;
import io.pinotsorted.core.merge.Selection.Slice;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.orderby.segment.SegmentLayout;
import io.pinotsorted.orderby.segment.SegmentOperator;
import io.pinotsorted.orderby.spi.FirstRows;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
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

  private final IdentityHashMap<SegmentOperator<?>, Span> spans = new IdentityHashMap<>();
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

  /** It compares the keys of the scan's order, so those must include the partition's. */
  static boolean apply(FirstRows first, QueryContext query) {
    return first.count() == 1
        && SegmentLayout.orderBy(query).stream()
            .map(OrderByExpressionContext::getExpression)
            .toList()
            .containsAll(
                first.partition().stream().map(query.getSelectExpressions()::get).toList());
  }

  /**
   * The rows that no other among them is known to beat. Any thread may call it.
   *
   * <p>Keys are numbered as they first appear, in the slices that end soonest. Those that beat a
   * slice then come before it, and their keys are all those below some number.
   */
  Selection dropFrom(Selection rows) {
    List<Slice> slices =
        rows.slices().stream().sorted(Comparator.comparingLong(it -> spanOf(it).last)).toList();
    if (slices.stream().noneMatch(it -> beats(slices.get(0), it))) {
      return rows;
    }
    int[] ids = new KeyTable(numKeys).add(Batch.chain(slices.stream().map(this::keysOf).toList()));
    int[] keysBefore = new int[slices.size() + 1];
    IdentityHashMap<Slice, int[]> kept = new IdentityHashMap<>();
    int[] own = new int[slices.stream().mapToInt(Slice::size).max().orElseThrow()];
    for (int i = 0, at = 0; i < slices.size(); at += slices.get(i++).size()) {
      Slice slice = slices.get(i);
      int beaten = keysBefore[Gallop.endOfRun(0, i, other -> beats(slices.get(other), slice))];
      int count = 0;
      for (int row = 0, from = slice.from(), size = slice.size(); row < size; row++) {
        // With no branch, as whether a row is beaten is as good as random.
        own[count] = from + row;
        count += ~(ids[at + row] - beaten) >>> 31;
      }
      int greatest = keysBefore[i] - 1;
      for (int row = at, end = at + slice.size(); row < end; row++) {
        greatest = Math.max(greatest, ids[row]);
      }
      keysBefore[i + 1] = greatest + 1;
      kept.put(slice, Arrays.copyOf(own, count));
    }
    return rows.keeping(rows.slices().stream().map(it -> requireNonNull(kept.get(it))).toList());
  }

  private boolean beats(Slice slice, Slice other) {
    return spanOf(slice).last < spanOf(other).first;
  }

  private Span spanOf(Slice slice) {
    return requireNonNull(spans.get(RowFetch.leafOf(slice)));
  }

  private Batch keysOf(Slice slice) {
    return slice.batch().firstColumns(numKeys).slice(slice.from(), slice.from() + slice.size());
  }
}

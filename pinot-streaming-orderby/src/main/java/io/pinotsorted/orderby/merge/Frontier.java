package io.pinotsorted.orderby.merge;

import io.pinotsorted.orderby.order.SortKey;
import io.pinotsorted.orderby.segment.SegmentKeys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** The unopened segments, by the earliest row that each could hold. */
final class Frontier {
  private static final int SEGMENTS_PREFETCHED = 8;

  private final SortKey key;
  private final boolean deferTies;
  private final List<Waiting> waiting = new ArrayList<>();
  private final List<Cursor> ofAnotherType = new ArrayList<>();
  private int next;

  /** No row of the segment comes before {@code bound}, which may be null itself, if it is known. */
  private record Waiting(Cursor cursor, boolean known, @Nullable Object bound, long prefix) {}

  Frontier(List<Cursor> cursors, QueryContext query) {
    List<OrderByExpressionContext> orderBy = Objects.requireNonNull(query.getOrderByExpressions());
    OrderByExpressionContext leading = orderBy.get(0);
    DataType type = leadingType(cursors, query, leading);
    key =
        new SortKey(
            0,
            type != null && SortKey.isComparable(type) ? type : DataType.UNKNOWN,
            leading.isAsc(),
            leading.isNullsLast());
    deferTies = orderBy.size() == 1;
    for (Cursor cursor : cursors) {
      SegmentKeys layout = cursor.leaf().layout();
      if (layout.leadingType() != type) {
        ofAnotherType.add(cursor);
      } else if (layout.mayHoldNulls() && !key.nullsLast()) {
        waiting.add(new Waiting(cursor, true, null, key.nullPrefix()));
      } else if (layout.first() == null) {
        waiting.add(new Waiting(cursor, false, null, Long.MIN_VALUE));
      } else {
        waiting.add(new Waiting(cursor, true, layout.first(), key.prefix(layout.first())));
      }
    }
    waiting.sort(
        Comparator.comparingLong(Waiting::prefix)
            .thenComparing(Waiting::known)
            .thenComparing((a, b) -> key.compare(a.bound(), b.bound())));
  }

  /** During a change of the column's type, the table's schema says which segments are right. */
  private static @Nullable DataType leadingType(
      List<Cursor> cursors, QueryContext query, OrderByExpressionContext leading) {
    DataType first = cursors.isEmpty() ? null : cursors.get(0).leaf().layout().leadingType();
    if (first == null || query.getSchema() == null) {
      return first;
    }
    FieldSpec field = query.getSchema().getFieldSpecFor(leading.getExpression().getIdentifier());
    DataType declared = field == null ? first : field.getDataType().getStoredType();
    return cursors.stream().anyMatch(cursor -> cursor.leaf().layout().leadingType() == declared)
        ? declared
        : first;
  }

  /** Segments whose bounds cannot be compared with the others', and which are left out. */
  List<Cursor> ofAnotherType() {
    return ofAnotherType;
  }

  boolean isEmpty() {
    return next == waiting.size();
  }

  long prefix() {
    return waiting.get(next).prefix();
  }

  /** Whether the next segment must be opened before a row with this leading value is emitted. */
  boolean precedes(@Nullable Object leadingValue) {
    Waiting segment = waiting.get(next);
    if (!segment.known()) {
      return true;
    }
    int order = key.compare(segment.bound(), leadingValue);
    // Under several keys a segment that ties on the first may still hold an earlier row.
    return order < 0 || (order == 0 && !deferTies);
  }

  Cursor remove() {
    int from = next == 0 ? 0 : next + SEGMENTS_PREFETCHED - 1;
    for (int i = from; i < Math.min(next + SEGMENTS_PREFETCHED, waiting.size()); i++) {
      waiting.get(i).cursor().leaf().prefetch();
    }
    return waiting.get(next++).cursor();
  }

  int numRemoved() {
    return next;
  }

  List<Cursor> peek(int count) {
    return waiting.subList(next, Math.min(next + count, waiting.size())).stream()
        .map(Waiting::cursor)
        .toList();
  }
}

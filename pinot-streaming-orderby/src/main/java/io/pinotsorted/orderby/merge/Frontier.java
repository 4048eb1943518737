package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.segment.SegmentLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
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
  private final PriorityQueue<Waiting> later;

  /** The first few, in order. A query that stops early never orders the rest. */
  private final List<Waiting> soon = new ArrayList<>();

  private final List<Cursor> ofAnotherType = new ArrayList<>();
  private int numRemoved;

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
    later = new PriorityQueue<>(cursors.size() + 1, this::compare);
    for (Cursor cursor : cursors) {
      SegmentLayout layout = cursor.leaf().layout();
      if (layout.leadingType() != type) {
        ofAnotherType.add(cursor);
      } else if (layout.mayHoldNulls() && !key.nullsLast()) {
        later.add(new Waiting(cursor, true, null, key.nullPrefix()));
      } else if (layout.first() == null) {
        later.add(new Waiting(cursor, false, null, Long.MIN_VALUE));
      } else {
        later.add(new Waiting(cursor, true, layout.first(), key.prefix(layout.first())));
      }
    }
    upcoming(1);
  }

  private int compare(Waiting a, Waiting b) {
    if (a.prefix() != b.prefix()) {
      return Long.compare(a.prefix(), b.prefix());
    }
    return a.known() == b.known()
        ? key.compare(a.bound(), b.bound())
        : Boolean.compare(a.known(), b.known());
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
    return soon.isEmpty();
  }

  long prefix() {
    return soon.get(0).prefix();
  }

  /** Whether the next segment must be opened before a row with this leading value is emitted. */
  boolean precedes(@Nullable Object leadingValue) {
    Waiting segment = soon.get(0);
    if (!segment.known()) {
      return true;
    }
    int order = key.compare(segment.bound(), leadingValue);
    // Under several keys a segment that ties on the first may still hold an earlier row.
    return order < 0 || (order == 0 && !deferTies);
  }

  Cursor remove() {
    List<Waiting> first = upcoming(SEGMENTS_PREFETCHED);
    for (int i = numRemoved++ == 0 ? 0 : SEGMENTS_PREFETCHED - 1; i < first.size(); i++) {
      first.get(i).cursor().leaf().prefetch();
    }
    return soon.remove(0).cursor();
  }

  int numRemoved() {
    return numRemoved;
  }

  List<Cursor> peek(int count) {
    return upcoming(count).stream().map(Waiting::cursor).toList();
  }

  private List<Waiting> upcoming(int count) {
    while (soon.size() < count && !later.isEmpty()) {
      soon.add(later.remove());
    }
    return soon.subList(0, Math.min(count, soon.size()));
  }
}

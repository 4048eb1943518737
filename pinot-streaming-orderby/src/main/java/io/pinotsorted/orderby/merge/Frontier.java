package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.orderby.segment.SegmentLayout;
import java.util.ArrayList;
import java.util.List;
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

  private final PriorityQueue<Waiting> later;

  /** The first few, in order. A query that stops early never orders the rest. */
  private final List<Waiting> soon = new ArrayList<>();

  private int numRemoved;

  /** No row of the segment comes before {@code bound}, which may be null itself, if it is known. */
  private record Waiting(SegmentInput input, boolean known, @Nullable Object bound, long prefix) {}

  /**
   * Segments whose bounds cannot be compared with the others' are left out, and {@code schemas} is
   * told.
   */
  Frontier(
      List<SegmentInput> inputs,
      QueryContext query,
      OrderByExpressionContext leading,
      SchemaCheck schemas) {
    DataType type = leadingType(inputs, query, leading);
    key =
        new SortKey(
            0,
            type != null && SortKey.isComparable(type) ? type : DataType.UNKNOWN,
            leading.isAsc(),
            leading.isNullsLast());

    later = new PriorityQueue<>(inputs.size() + 1, this::compare);
    for (SegmentInput input : inputs) {
      SegmentLayout layout = input.leaf().layout();
      if (layout.leadingType() != type) {
        schemas.drop(
            input.leaf().getIndexSegment(),
            "stores the leading key as " + layout.leadingType() + ", unlike others");
      } else if (layout.mayHoldNulls() && !key.nullsLast()) {
        later.add(new Waiting(input, true, null, key.nullPrefix()));
      } else if (layout.first() == null) {
        later.add(new Waiting(input, false, null, Long.MIN_VALUE));
      } else {
        later.add(new Waiting(input, true, layout.first(), key.prefix(layout.first())));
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
      List<SegmentInput> inputs, QueryContext query, OrderByExpressionContext leading) {
    DataType first = inputs.isEmpty() ? null : inputs.get(0).leaf().layout().leadingType();
    String column = leading.getExpression().getIdentifier();
    if (first == null || column == null || query.getSchema() == null) {
      return first;
    }
    FieldSpec field = query.getSchema().getFieldSpecFor(column);
    DataType declared = field == null ? first : field.getDataType().getStoredType();
    return inputs.stream().anyMatch(input -> input.leaf().layout().leadingType() == declared)
        ? declared
        : first;
  }

  /** A stream with no rows, whose bound is always that of the earliest unopened segment. */
  OrderedStream asBounds(KeyOrder order) {
    return new OrderedStream() {
      @Override
      public KeyOrder order() {
        return order;
      }

      @Override
      public @Nullable Batch next() {
        if (soon.isEmpty()) {
          return null;
        }
        return soon.get(0).known()
            ? Batch.watermark(Key.of(new Object[] {soon.get(0).bound()}))
            : Batch.EMPTY;
      }

      @Override
      public void close() {}
    };
  }

  SegmentInput remove() {
    List<Waiting> first = upcoming(SEGMENTS_PREFETCHED);
    for (int i = numRemoved++ == 0 ? 0 : SEGMENTS_PREFETCHED - 1; i < first.size(); i++) {
      first.get(i).input().leaf().prefetch();
    }
    return soon.remove(0).input();
  }

  int numRemoved() {
    return numRemoved;
  }

  List<SegmentInput> peek(int count) {
    return upcoming(count).stream().map(Waiting::input).toList();
  }

  private List<Waiting> upcoming(int count) {
    while (soon.size() < count && !later.isEmpty()) {
      soon.add(later.remove());
    }
    return soon.subList(0, Math.min(count, soon.size()));
  }
}

package io.pinotsorted.orderby.plan;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.segment.SegmentLayout;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Which of very many segments a small limit can reach. The segments that start first and together
 * fill the limit end somewhere, and one that starts after that has no row in the answer.
 *
 * <p>Unlike Pinot's limit pruner, this sorts nothing and reads no metadata beyond the key's
 * statistics.
 */
public final class SegmentsInLimit {
  /** From about here, an operator for each segment costs a small query more than its rows do. */
  private static final int MANY_SEGMENTS = 1000;

  private SegmentsInLimit() {}

  /** The positions of those segments, or null if all are to be kept. */
  public static int @Nullable [] of(List<SegmentContext> segments, KeyStatistics statistics) {
    QueryContext query = statistics.query();
    long rowsWanted = (long) query.getLimit() + query.getOffset();
    if (segments.size() < MANY_SEGMENTS
        || rowsWanted > segments.size()
        || query.getFilter() != null) {
      return null;
    }
    List<SegmentLayout> layouts = statistics.layouts();
    DataType type = layouts.get(0).leadingType();
    if (type == null || !SortKey.isComparable(type)) {
      return null;
    }
    SortKey key = new SortKey(0, type, statistics.orderBy().get(0).isAsc(), true);
    PriorityQueue<SegmentLayout> earliest =
        new PriorityQueue<>((a, b) -> key.compare(b.first(), a.first()));
    long rows = 0;
    Object latestStart = null;
    for (int i = 0; i < layouts.size(); i++) {
      SegmentLayout layout = layouts.get(i);
      // The merge reports segments of another type, and an upsert hides documents.
      if (layout.leadingType() != type || segments.get(i).getQueryableDocIdsSnapshot() != null) {
        return null;
      }
      if (!isBounded(layout)) {
        continue;
      }
      if (latestStart == null || key.compare(layout.first(), latestStart) > 0) {
        latestStart = layout.first();
      }
      if (rows < rowsWanted || key.compare(layout.first(), earliest.element().first()) < 0) {
        earliest.add(layout);
        rows += layout.numDocs();
        while (rows - earliest.element().numDocs() >= rowsWanted) {
          rows -= earliest.remove().numDocs();
        }
      }
    }
    if (rows < rowsWanted) {
      return null;
    }
    Object end = earliest.stream().map(SegmentLayout::last).max(key::compare).orElseThrow();
    if (key.compare(latestStart, end) <= 0) {
      return null;
    }
    return IntStream.range(0, layouts.size())
        .filter(i -> !isBounded(layouts.get(i)) || key.compare(layouts.get(i).first(), end) <= 0)
        .toArray();
  }

  private static boolean isBounded(SegmentLayout layout) {
    return layout.first() != null && layout.last() != null && !layout.mayHoldNulls();
  }
}

package io.pinotsorted.orderby.segment;

import org.apache.pinot.core.query.prefetch.FetchPlannerRegistry;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.FetchContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.jspecify.annotations.Nullable;

/** A segment's prefetch and acquire, paired with one release. Idle unless the server prefetches. */
public final class SegmentLease {
  private final IndexSegment segment;
  private final QueryContext query;
  private @Nullable FetchContext held;

  public SegmentLease(IndexSegment segment, QueryContext query) {
    this.segment = segment;
    this.query = query;
  }

  synchronized void prefetch() {
    if (held == null && query.isEnablePrefetch()) {
      held = FetchPlannerRegistry.getPlanner().planFetchForProcessing(segment, query);
      segment.prefetch(held);
    }
  }

  public synchronized void acquire() {
    prefetch();
    if (held != null) {
      segment.acquire(held);
    }
  }

  public synchronized void release() {
    FetchContext releasing = held;
    if (releasing != null) {
      held = null;
      segment.release(releasing);
    }
  }
}

package io.pinotsorted.orderby.plan;

import io.pinotsorted.orderby.segment.SegmentLayout;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.pinot.core.query.pruner.SegmentPrunerProvider;
import org.apache.pinot.core.query.pruner.SelectionQuerySegmentPruner;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.spi.env.PinotConfiguration;
import org.apache.pinot.spi.utils.CommonConstants.Server;

/**
 * Pinot's limit pruner ignores nulls, so servers are best configured without it. This applies it in
 * their place to the queries that Pinot plans, wherever it is right.
 */
public final class LimitPruning {
  private static final SelectionQuerySegmentPruner PRUNER = new SelectionQuerySegmentPruner();

  private LimitPruning() {}

  public static boolean runsBeforePlanning(PinotConfiguration executorConfig) {
    return executorConfig
        .subset(Server.PRUNER)
        .getProperty(Server.CLASS, Server.DEFAULT_QUERY_EXECUTOR_PRUNER_CLASS)
        .stream()
        .anyMatch(SegmentPrunerProvider.SELECTION_QUERY_SEGMENT_PRUNER_NAME::equalsIgnoreCase);
  }

  public static List<SegmentContext> prune(List<SegmentContext> contexts, QueryContext query) {
    if (!PRUNER.isApplicableTo(query) || (query.getLimit() > 0 && !canCount(contexts, query))) {
      return contexts;
    }
    IdentityHashMap<IndexSegment, SegmentContext> contextOf =
        new IdentityHashMap<>(contexts.size());
    List<IndexSegment> segments = new ArrayList<>(contexts.size());
    for (SegmentContext context : contexts) {
      contextOf.put(context.getIndexSegment(), context);
      segments.add(context.getIndexSegment());
    }
    return PRUNER.prune(segments, query).stream().map(contextOf::get).toList();
  }

  /** The pruner adds limit and offset in an int, and takes every document for a row in range. */
  private static boolean canCount(List<SegmentContext> contexts, QueryContext query) {
    if ((long) query.getLimit() + query.getOffset() > Integer.MAX_VALUE) {
      return false;
    }
    if (contexts.stream().anyMatch(context -> context.getQueryableDocIdsSnapshot() != null)) {
      return false;
    }
    if (!query.isNullHandlingEnabled() || query.getOrderByExpressions() == null) {
      return true;
    }
    List<IndexSegment> segments = contexts.stream().map(SegmentContext::getIndexSegment).toList();
    return SegmentLayout.of(segments, query).stream().noneMatch(SegmentLayout::mayHoldNulls);
  }
}

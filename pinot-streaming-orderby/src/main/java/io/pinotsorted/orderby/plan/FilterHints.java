package io.pinotsorted.orderby.plan;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.core.plan.maker.InstancePlanMakerImplV2;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;

/**
 * Lets the filter use columns that hold an expression ready-made, as a timestamp index does.
 * Pinot's own rewrite also replaces the sort keys, and loses their null order.
 */
public final class FilterHints {
  private FilterHints() {}

  public static void apply(QueryContext query, List<IndexSegment> segments) {
    FilterContext filter = query.getFilter();
    Map<ExpressionContext, ExpressionContext> hints = query.getExpressionOverrideHints();
    if (filter == null || filter.isConstant() || hints == null || hints.isEmpty()) {
      return;
    }
    // The filter is shared, so it may name only the columns that every segment has.
    Map<ExpressionContext, ExpressionContext> usable = new HashMap<>(hints);
    for (IndexSegment segment : segments) {
      usable
          .values()
          .removeIf(column -> !segment.getColumnNames().contains(column.getIdentifier()));
    }
    InstancePlanMakerImplV2.overrideWithExpressionHints(filter, segments.get(0), usable);
  }
}

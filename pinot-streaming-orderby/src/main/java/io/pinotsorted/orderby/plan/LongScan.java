package io.pinotsorted.orderby.plan;

import io.pinotsorted.core.error.SortedError;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.apache.pinot.core.common.Operator;
import org.apache.pinot.core.operator.InstanceResponseOperator;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.operator.streaming.StreamingInstanceResponseOperator;
import org.apache.pinot.core.operator.streaming.StreamingSelectionOnlyCombineOperator;
import org.apache.pinot.core.plan.GlobalPlanImplV0;
import org.apache.pinot.core.plan.InstanceResponsePlanNode;
import org.apache.pinot.core.plan.Plan;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.request.context.utils.QueryContextUtils;
import org.apache.pinot.segment.spi.SegmentContext;

/**
 * A streamed selection with no limit has the limit 2,147,483,647, and Pinot's plan stops there in
 * silence. This is the same plan, which reads on. An ordered one holds its rows, so it never gets
 * that far.
 */
public final class LongScan {
  private LongScan() {}

  /** Whether Pinot's streaming plan might stop early. If so, no segment may be pruned by limit. */
  public static boolean applies(List<SegmentContext> segments, QueryContext query) {
    return query.getLimit() == Integer.MAX_VALUE
        && query.getOrderByExpressions() == null
        && QueryContextUtils.isSelectionQuery(query)
        && segments.stream()
                .mapToLong(it -> it.getIndexSegment().getSegmentMetadata().getTotalDocs())
                .sum()
            >= Integer.MAX_VALUE;
  }

  /** Of a scan that it {@link #applies} to, on a server that runs Pinot's limit pruner first. */
  public static void requireUnpruned(QueryContext query) {
    if (query.getFilter() == null) {
      throw SortedError.SORTED_BAD_CONFIG.exception(
          "SelectionQuerySegmentPruner drops the segments of table %s past 2,147,483,647 rows. Leave it out of pinot.server.query.executor.pruner.class"
              .formatted(query.getTableName()));
    }
  }

  /**
   * The plan that gives every row.
   *
   * @param stock Pinot's streaming plan over all of {@code segments}
   */
  @SuppressWarnings("NullAway") // Only the overridden run() reads the combine node.
  public static Plan uncut(
      Plan stock,
      List<SegmentContext> segments,
      QueryContext query,
      ExecutorService pool,
      ResultsBlockStreamer streamer) {
    return new GlobalPlanImplV0(
        new InstanceResponsePlanNode(null, segments, List.of(), query) {
          @Override
          public InstanceResponseOperator run() {
            Operator<?> combine = stock.getPlanNode().run().getChildOperators().get(0);
            return new StreamingInstanceResponseOperator(
                new Unsatisfied(combine, query, pool), segments, List.of(), streamer, query);
          }
        });
  }

  private static final class Unsatisfied extends StreamingSelectionOnlyCombineOperator {
    @SuppressWarnings("rawtypes") // As in Pinot's signature.
    Unsatisfied(Operator<?> stock, QueryContext query, ExecutorService pool) {
      super(List.<Operator>copyOf(stock.getChildOperators()), query, pool);
    }

    @Override
    protected boolean isQuerySatisfied(SelectionResultsBlock block, Object tracker) {
      return false;
    }
  }
}

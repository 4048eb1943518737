package io.pinotsorted.orderby.plan;

import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.protocol.SegmentColumn;
import io.pinotsorted.core.protocol.ServerNote;
import io.pinotsorted.orderby.merge.BlockFormat;
import io.pinotsorted.orderby.merge.MergeSpec;
import io.pinotsorted.orderby.merge.StreamingGroupByCombineOperator;
import io.pinotsorted.orderby.merge.StreamingGroupByCombineOperator.Delivery;
import io.pinotsorted.orderby.merge.StreamingSelectionOrderByCombineOperator;
import io.pinotsorted.orderby.segment.GroupQuery;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.core.operator.InstanceResponseOperator;
import org.apache.pinot.core.operator.blocks.InstanceResponseBlock;
import org.apache.pinot.core.operator.combine.BaseCombineOperator;
import org.apache.pinot.core.operator.streaming.StreamingInstanceResponseOperator;
import org.apache.pinot.core.plan.GlobalPlanImplV0;
import org.apache.pinot.core.plan.InstanceResponsePlanNode;
import org.apache.pinot.core.plan.Plan;
import org.apache.pinot.core.plan.PlanNode;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;

/** Wraps the merge as the plans that Pinot's executor runs or explains. */
public final class Plans {
  private Plans() {}

  public static Plan streamed(MergeSpec spec, BlockFormat format, ResultsBlockStreamer streamer) {
    return of(
        spec,
        () ->
            new StreamedResponseOperator(
                new StreamingSelectionOrderByCombineOperator(spec, format), spec, streamer));
  }

  public static Plan singleBlock(MergeSpec spec) {
    return of(
        spec,
        () ->
            new SingleBlockResponseOperator(
                new StreamingSelectionOrderByCombineOperator(spec, BlockFormat.KEPT_ROWS), spec));
  }

  public static Plan groups(
      MergeSpec spec,
      GroupQuery groups,
      Delivery delivery,
      @Nullable ResultsBlockStreamer streamer) {
    return of(
        spec,
        () -> {
          StreamingGroupByCombineOperator combine =
              new StreamingGroupByCombineOperator(spec, groups, delivery);
          return streamer == null
              ? new GroupResponseOperator(combine, spec)
              : new StreamingInstanceResponseOperator(
                  combine, spec.segments(), List.of(), streamer, spec.query());
        });
  }

  /** For explain alone: Pinot's plan, saying why the merge was declined. */
  public static Plan declined(MergeSpec spec, Plan stock) {
    return of(
        spec,
        () -> {
          Object combine = stock.getPlanNode().run().getChildOperators().get(0);
          return new InstanceResponseOperator(
              new DeclinedCombineOperator((BaseCombineOperator<?>) combine, spec),
              spec.segments(),
              List.of(),
              spec.query());
        });
  }

  /**
   * Counts a decision, and tells a single-stage broker of it. The multi-stage leaf would refuse the
   * note.
   */
  public static Plan noted(
      Plan plan,
      MergeSpec spec,
      boolean merged,
      String reason,
      @Nullable ResultsBlockStreamer streamer) {
    if (spec.query().isExplain()) {
      return plan;
    }
    (merged ? SortedMeter.SORTED_QUERIES_MERGED : SortedMeter.SORTED_QUERIES_DECLINED)
        .add(spec.tables(), 1);
    if (streamer != null) {
      return plan;
    }
    String line = ServerNote.line(merged, operatorOf(spec.query()), reason);
    return editing(plan, metadata -> new ServerNote(line, spec.usage().total()).addTo(metadata));
  }

  private static String operatorOf(QueryContext query) {
    String table = TableNameBuilder.extractRawTableName(query.getTableName());
    List<ExpressionContext> keys = GroupQuery.keysOf(query);
    return keys.isEmpty()
        ? "ORDER BY " + StringUtils.join(query.getOrderByExpressions(), ", ") + " of " + table
        : ServerNote.GROUPS + " of " + table + " by " + StringUtils.join(keys, ", ");
  }

  public static Plan editing(Plan plan, Consumer<Map<String, String>> metadata) {
    return running(
        plan::getPlanNode,
        () -> {
          InstanceResponseBlock response = plan.execute();
          metadata.accept(response.getResponseMetadata());
          return response;
        });
  }

  /** For a query that only a broker sends, and never explains. */
  public static Plan answering(Execution execution) {
    return running(
        () -> {
          throw new UnsupportedOperationException("This plan is only run");
        },
        execution);
  }

  /** Answers a broker that asks what the segments record of their columns. */
  public static Plan describing(List<IndexSegment> segments, QueryContext query) {
    return answering(
        () ->
            new InstanceResponseBlock(
                SegmentColumn.toBlock(
                    segments.stream().flatMap(it -> SegmentColumn.of(it).stream()).toList(),
                    query)));
  }

  /** {@link Plan#execute} by itself. */
  public interface Execution {
    InstanceResponseBlock run() throws TimeoutException;
  }

  private static Plan running(Supplier<PlanNode> node, Execution execution) {
    return new Plan() {
      @Override
      public PlanNode getPlanNode() {
        return node.get();
      }

      @Override
      public InstanceResponseBlock execute() throws TimeoutException {
        return execution.run();
      }
    };
  }

  /** Explain runs a plan node twice, so each run builds new operators. */
  @SuppressWarnings("NullAway") // Only the overridden run() reads the combine node.
  private static Plan of(MergeSpec spec, Supplier<InstanceResponseOperator> root) {
    return new GlobalPlanImplV0(
        new InstanceResponsePlanNode(null, spec.segments(), List.of(), spec.query()) {
          @Override
          public InstanceResponseOperator run() {
            return root.get();
          }
        });
  }
}

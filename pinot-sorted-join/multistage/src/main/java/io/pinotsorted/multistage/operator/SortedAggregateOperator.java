package io.pinotsorted.multistage.operator;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.ColumnSource;
import io.pinotsorted.core.group.Grouping;
import io.pinotsorted.core.group.PartialGroups;
import io.pinotsorted.core.group.WholeGroups;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.sort.Demand;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.ForwardingStream;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.multistage.protocol.AggregateMark;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.operator.MultiStageOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.apache.pinot.spi.utils.CommonConstants.Server;
import org.jspecify.annotations.Nullable;

/** Either half of an aggregate whose groups stream. */
final class SortedAggregateOperator extends StepOperator {
  private final AggregateMark mark;
  private final DataSchema inputSchema;
  private final DataSchema schema;

  SortedAggregateOperator(
      OpChainExecutionContext context,
      Resources resources,
      WindowNode node,
      AggregateMark mark,
      MultiStageOperator child) {
    super(context, resources, node, child, new KeyOrder(mark.inputOrder()));
    this.mark = mark;
    this.inputSchema = node.getInputs().get(0).getDataSchema();
    this.schema = node.getDataSchema();
  }

  @Override
  KeyOrder outputOrder() {
    return new KeyOrder(mark.order());
  }

  @Override
  OrderedStream open(Workspace workspace) {
    List<Aggregate> aggregates = mark.calls().stream().map(AggregateMark::toAggregate).toList();
    return mark.isFinal() ? finish(aggregates, workspace) : collect(aggregates, workspace);
  }

  @Override
  public String toExplainString() {
    return "SORTED_AGGREGATE";
  }

  private OrderedStream collect(List<Aggregate> aggregates, Workspace workspace) {
    int maxGroups =
        Objects.requireNonNullElse(
            QueryOptionsUtils.getNumGroupsLimit(_context.getOpChainMetadata()),
            Server.DEFAULT_QUERY_EXECUTOR_NUM_GROUPS_LIMIT);
    return PartialGroups.of(
        input(),
        new ColumnSource(inputSchema, mark.keyColumns(), mark.filters()),
        new Grouping(outputOrder(), aggregates, maxGroups),
        Demand.allRows(workspace.settings().blockSize()),
        workspace);
  }

  private OrderedStream finish(List<Aggregate> aggregates, Workspace workspace) {
    SortedMeter.SORTED_AGGREGATES_MERGED.add(tables(), 1);
    return new ForwardingStream(new WholeGroups(input(), aggregates, true, workspace)) {
      @Override
      public @Nullable Batch next() {
        Batch groups = input.next();
        return groups == null || groups.isEmpty()
            ? groups
            : LeafBlock.inTypes(groups, schema).withBound(groups.bound());
      }
    };
  }
}

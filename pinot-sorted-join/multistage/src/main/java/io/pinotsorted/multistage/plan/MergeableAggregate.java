package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.group.PinotsStates;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.multistage.protocol.AggregateMark;
import io.pinotsorted.multistage.protocol.Collations;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.core.query.aggregation.function.AggregationFunction;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.AggregateNode.AggType;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.PlanNode.NodeHint;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate with groups that can stream, as the one or two nodes that Pinot planned for it.
 *
 * @param first reads the rows
 * @param last gives the results
 * @param exchange between them, unless they are one node
 */
record MergeableAggregate(
    AggregateNode first,
    AggregateNode last,
    @Nullable MailboxReceiveNode exchange,
    DataSchema partials) {

  static Optional<MergeableAggregate> of(AggregateNode last, Map<String, String> options) {
    PlanNode input = last.getInputs().get(0);
    MailboxReceiveNode receive = input instanceof MailboxReceiveNode it ? it : null;
    // Rows that are sorted for WITHIN GROUP must stay so.
    if (last.getGroupKeys().isEmpty() || (receive != null && receive.isSort())) {
      return Optional.empty();
    }
    if (last.getAggType() == AggType.DIRECT) {
      return of(last, last, null, options);
    }
    return last.getAggType() == AggType.FINAL
            && receive != null
            && !receive.getSender().isMultiSend()
            && receive.getSender().getInputs().get(0) instanceof AggregateNode first
            && first.getAggType() == AggType.LEAF
        ? of(first, last, receive, options)
        : Optional.empty();
  }

  static Optional<MergeableAggregate> of(
      AggregateNode first,
      AggregateNode last,
      @Nullable MailboxReceiveNode exchange,
      Map<String, String> options) {
    if (QueryOptionsUtils.isFilteredAggregationsSkipEmptyGroups(options)
        && first.getFilterArgs().stream().anyMatch(column -> column >= 0)) {
      return Optional.empty();
    }
    ColumnDataType[] types = first.getDataSchema().getColumnDataTypes().clone();
    int numKeys = first.getGroupKeys().size();
    for (int column = 0; column < types.length; column++) {
      ColumnDataType type =
          column < numKeys
              ? Collations.comparableType(types[column]).isPresent() ? types[column] : null
              : partialType(first.getAggCalls().get(column - numKeys));
      if (type == null) {
        return Optional.empty();
      }
      types[column] = type;
    }
    return Optional.of(
        new MergeableAggregate(
            first, last, exchange, new DataSchema(first.getDataSchema().getColumnNames(), types)));
  }

  private static @Nullable ColumnDataType partialType(FunctionCall call) {
    try {
      Aggregate aggregate = AggregateMark.toAggregate(call);
      return Aggregate.isSupported(aggregate.function().getType()) ? aggregate.partialType() : null;
    } catch (RuntimeException e) {
      // Pinot's own plan reports it, or may yet run it in a leaf.
      return null;
    }
  }

  boolean hasHeavyStates() {
    return PinotsStates.of(
            first.getAggCalls().stream()
                .<AggregationFunction<?, ?>>map(call -> AggregateMark.toAggregate(call).function())
                .toList())
        .areHeavy();
  }

  boolean isFolded() {
    return Aggregate.areFolded(
        first.getAggCalls().stream().map(AggregateMark::toAggregate).toList());
  }

  PlanNode rows() {
    return first.getInputs().get(0);
  }

  int numKeys() {
    return first.getGroupKeys().size();
  }

  /** {@code leading}, and then the other keys. */
  List<SortKey> order(List<SortKey> leading) {
    return GroupRequest.completed(leading, numKeys(), this::keyType);
  }

  SortKey ascending(int key) {
    return new SortKey(key, keyType(key), true, true);
  }

  /** The first node for a server to fold into its query. It keeps every group. */
  AggregateNode forScan() {
    Projection projection = new Projection(rows());
    List<Integer> keys = new ArrayList<>();
    for (int column : first.getGroupKeys()) {
      keys.add(projection.require(LeafSort.inFinalType(projection.column(column))));
    }
    return new AggregateNode(
        first.getStageId(),
        partials,
        NodeHint.EMPTY,
        List.of(projection.toNode()),
        first.getAggCalls(),
        first.getFilterArgs(),
        keys,
        AggType.LEAF,
        /* leafReturnFinalResult= */ false,
        List.of(),
        /* limit= */ 0);
  }

  private DataType keyType(int key) {
    return Collations.comparableType(partials.getColumnDataType(key)).orElseThrow();
  }
}

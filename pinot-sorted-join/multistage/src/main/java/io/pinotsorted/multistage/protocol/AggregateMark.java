package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.ColumnSource;
import io.pinotsorted.core.group.Grouping;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FunctionContext;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.core.query.aggregation.function.AggregationFunctionFactory;
import org.apache.pinot.query.parser.CalciteRexExpressionParser;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
import org.apache.pinot.query.planner.logical.RexExpression.InputRef;
import org.apache.pinot.query.planner.logical.RexExpression.Literal;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.spi.utils.CommonConstants.Server;

/**
 * One half of an aggregate: from rows to partial groups, or from those to final results.
 *
 * @param order of the groups, over all their keys
 * @param keyColumns where the input has the keys
 * @param filters for each call, the input's column with its {@code FILTER}, or -1
 * @param sortedKeys on how many of the first keys of {@code order} the input is sorted
 */
public record AggregateMark(
    boolean isFinal,
    List<SortKey> order,
    List<FunctionCall> calls,
    List<Integer> keyColumns,
    List<Integer> filters,
    int sortedKeys) {
  private static final String NAME = "sortedAggregate";

  public static AggregateMark partial(AggregateNode planned, List<SortKey> order, int sortedKeys) {
    return new AggregateMark(
        false,
        order,
        planned.getAggCalls(),
        planned.getGroupKeys(),
        planned.getFilterArgs(),
        sortedKeys);
  }

  public static AggregateMark finishing(AggregateNode planned, List<SortKey> order) {
    List<Integer> keys = IntStream.range(0, order.size()).boxed().toList();
    return new AggregateMark(true, order, planned.getAggCalls(), keys, List.of(), order.size());
  }

  public static Optional<AggregateMark> of(WindowNode node) {
    return Protocol.read(node, NAME)
        .map(
            mark ->
                new AggregateMark(
                    Boolean.parseBoolean(mark.get("final")),
                    OrderMark.orderOf(node),
                    OperatorNode.callsOf(node),
                    SpecText.decodeColumns(mark, "keys"),
                    SpecText.decodeColumns(mark, "filters"),
                    Integer.parseInt(mark.get("sortedKeys"))));
  }

  /** The function that Pinot's own operator would use for a call. Throws if there is none. */
  public static Aggregate toAggregate(FunctionCall call) {
    List<ExpressionContext> arguments = new ArrayList<>();
    for (RexExpression operand : call.getFunctionOperands()) {
      arguments.add(
          operand instanceof InputRef reference
              ? ColumnSource.argument(reference.getIndex())
              : ExpressionContext.forLiteral(
                  CalciteRexExpressionParser.toLiteral((Literal) operand)));
    }
    if (arguments.isEmpty()) {
      arguments.add(ExpressionContext.forIdentifier("*"));
    }
    return new Aggregate(
        AggregationFunctionFactory.getAggregationFunction(
            new FunctionContext(
                FunctionContext.Type.AGGREGATION, call.getFunctionName(), arguments),
            true));
  }

  public ColumnSource sourceIn(DataSchema input) {
    return new ColumnSource(input, keyColumns, filters);
  }

  public List<Aggregate> aggregates() {
    return calls.stream().map(AggregateMark::toAggregate).toList();
  }

  /** Pinot's cap on groups is where a table is emptied. */
  public Grouping grouping(boolean ranged, Map<String, String> options) {
    return new Grouping(
        new KeyOrder(order, ranged),
        aggregates(),
        Objects.requireNonNullElse(
            QueryOptionsUtils.getNumGroupsLimit(options),
            Server.DEFAULT_QUERY_EXECUTOR_NUM_GROUPS_LIMIT));
  }

  public List<SortKey> inputOrder() {
    return SortKey.moved(order.subList(0, sortedKeys), keyColumns::get);
  }

  public OperatorNode above(PlanNode input, DataSchema output) {
    Map<String, String> attributes =
        Map.of(
            "final", Boolean.toString(isFinal),
            "keys", SpecText.encodeColumns(keyColumns),
            "filters", SpecText.encodeColumns(filters),
            "sortedKeys", Integer.toString(sortedKeys));
    String half = isFinal ? "FINAL" : sortedKeys == 0 ? "HASH" : "PARTIAL";
    return new OperatorNode(
        input,
        output,
        Protocol.mark(NAME, attributes),
        Collations.of(order),
        calls,
        "SORTED_AGGREGATE(%s) %s".formatted(half, Collations.describe(order, output)));
  }
}

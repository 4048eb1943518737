package io.pinotsorted.planner.plan;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.GroupCosts;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.group.PinotsStates;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Expressions;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import io.pinotsorted.planner.tree.Projection;
import io.pinotsorted.planner.tree.Selections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.common.utils.request.RequestUtils;
import org.apache.pinot.core.query.aggregation.function.AggregationFunction;

/**
 * An aggregate that the plugin can run, as the one or two nodes that Pinot planned for it.
 *
 * @param first reads the rows
 * @param last gives the results
 * @param partials the columns of its partial groups, in the plugin's own form
 */
record Aggregation(Node first, Node last, DataSchema partials, List<Aggregate> functions) {
  /** From its last half, or from a first half alone. */
  static Optional<Aggregation> of(Node last, Map<String, String> options) {
    Operator.GroupBy.Half half = groupsOf(last).half();
    Node input = last.input();
    Node first =
        half == Operator.GroupBy.Half.LAST && Nodes.canBePaced(input) ? input.input() : last;
    // Rows that are sorted for WITHIN GROUP must stay so.
    if (!(first.operator() instanceof Operator.GroupBy groups)
        || groups.half() == Operator.GroupBy.Half.LAST
        || groups.half() == Operator.GroupBy.Half.MIDDLE
        || Nodes.isExchange(input, Operator.Exchange.Kind.SORTING)
        || (QueryOptionsUtils.isFilteredAggregationsSkipEmptyGroups(options)
            && groups.filters().stream().anyMatch(column -> column >= 0))
        || !Orders.areComparable(Orders.ascending(first.schema(), groups.keys().size()))) {
      return Optional.empty();
    }
    try {
      List<Aggregate> functions = groups.calls().stream().map(Expressions::toAggregate).toList();
      if (!functions.stream().allMatch(it -> Aggregate.isSupported(it.function().getType()))) {
        return Optional.empty();
      }
      ColumnDataType[] types = first.schema().getColumnDataTypes().clone();
      for (int i = 0; i < functions.size(); i++) {
        types[groups.keys().size() + i] = functions.get(i).partialType();
      }
      return Optional.of(
          new Aggregation(
              first, last, new DataSchema(first.schema().getColumnNames(), types), functions));
    } catch (RuntimeException e) {
      // Pinot's own plan reports it, or may yet run it in a leaf.
      return Optional.empty();
    }
  }

  static Operator.GroupBy groupsOf(Node node) {
    return (Operator.GroupBy) node.operator();
  }

  Node rows() {
    return first.input();
  }

  /** Where its rows have the keys. */
  List<Integer> keyColumns() {
    return groupsOf(first).keys();
  }

  /** Between its halves, unless they are one node. */
  Optional<Node> exchange() {
    return first.equals(last) ? Optional.empty() : Optional.of(last.input());
  }

  boolean isFolded() {
    return Aggregate.areFolded(functions);
  }

  boolean hasHeavyStates() {
    return PinotsStates.of(
            functions.stream().<AggregationFunction<?, ?>>map(Aggregate::function).toList())
        .areHeavy();
  }

  /** {@code leading}, and then the other keys. */
  List<SortKey> keys(List<SortKey> leading) {
    return GroupRequest.completed(
        leading, keyColumns().size(), key -> Orders.key(partials, key, true, true).storedType());
  }

  GroupCosts costs() {
    return new GroupCosts(keyColumns().size(), functions().size(), isFolded());
  }

  /** Of a selection: whether a row may belong to several groups, as under {@code ARRAY_TO_MV}. */
  boolean isMultiValued() {
    return !keysOverScan().stream()
        .allMatch(
            key ->
                key.allCalls(
                    call ->
                        !RequestUtils.canonicalizeFunctionName(call.name()).equals("arraytomv")));
  }

  /**
   * Of a selection: whether its functions would be given the same values outside the leaf's query.
   */
  boolean isPortable() {
    return groupsOf(first).filters().stream().allMatch(column -> column < 0)
        && Outputs.readsColumns(groupsOf(first), rows().schema())
        && Expressions.columnsIn(groupsOf(first).calls()).stream()
            .allMatch(column -> Selections.isPortable(rows(), column));
  }

  /** Of a selection: whether no key has to be worked out. */
  boolean hasStoredKeys() {
    return keysOverScan().stream().allMatch(Expr.Column.class::isInstance);
  }

  /** Of a selection. */
  boolean isInAStarTree() {
    List<String> names = ((Operator.Scan) Selections.scanOf(rows()).operator()).columns();
    List<String> used =
        Expressions.columnsIn(keysOverScan()).stream().mapToObj(names::get).toList();
    return Selections.tableOf(rows()).starTrees().stream().anyMatch(tree -> tree.containsAll(used));
  }

  /** The first half over a selection, for a server to fold into its query. It keeps every group. */
  Node inScan(Node selection) {
    Projection projection = new Projection(selection);
    List<Integer> keys =
        keyColumns().stream()
            .map(column -> projection.require(Selections.inFinalType(projection.column(column))))
            .toList();
    Operator.GroupBy planned = groupsOf(first);
    return projection
        .toNode()
        .then(
            new Operator.GroupBy(
                Operator.GroupBy.Half.FIRST,
                keys,
                planned.calls(),
                planned.filters(),
                false,
                0,
                false),
            partials);
  }

  /** The first half over rows that are sorted or ranged on so many of the {@code keys}. */
  Node partial(Node rows, List<SortKey> keys, KeyOrder order, int sortedKeys) {
    Operator.GroupBy planned = groupsOf(first);
    return rows.then(
        new Operator.Own(
            new Step.Groups(
                Step.Groups.Half.PARTIAL, keys, order, keyColumns(), planned.filters(), sortedKeys),
            planned.calls()),
        partials);
  }

  /** The last half, over partial groups that have an order unless {@code order} is none. */
  Node finished(Node groups, List<SortKey> keys, KeyOrder order) {
    List<Integer> columns = IntStream.range(0, keys.size()).boxed().toList();
    return groups.then(
        new Operator.Own(
            new Step.Groups(Step.Groups.Half.FINAL, keys, order, columns, List.of(), order.size()),
            groupsOf(last).calls()),
        last.schema());
  }

  private List<Expr> keysOverScan() {
    return keyColumns().stream()
        .map(column -> Selections.overScan(new Expr.Column(column), rows()))
        .toList();
  }
}

package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.multistage.protocol.Collations;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.logical.RexExpression.InputRef;
import org.apache.pinot.query.planner.plannode.FilterNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.UnnestNode;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** How orders pass through nodes. An empty list is no order. */
final class Orders {
  private Orders() {}

  static SortKey at(SortKey key, int column) {
    return new SortKey(column, key.storedType(), key.ascending(), key.nullsLast());
  }

  /**
   * The order that a node's input needs for its output to be in {@code wanted} order: none if the
   * node does not keep rows in sequence, or computes one of the keys.
   */
  static List<SortKey> below(PlanNode node, List<SortKey> wanted) {
    List<SortKey> order = new ArrayList<>();
    for (SortKey key : wanted) {
      int column = sourceColumn(node, key.column());
      if (column < 0) {
        return List.of();
      }
      Optional<DataType> type =
          Collations.comparableType(inputSchema(node).getColumnDataType(column));
      if (type.isEmpty()) {
        return List.of();
      }
      order.add(new SortKey(column, type.get(), key.ascending(), key.nullsLast()));
    }
    return order;
  }

  /** Whether a bound in one is also a bound in the other. A cast may have changed a key's kind. */
  static boolean haveSameBounds(List<SortKey> order, List<SortKey> other) {
    return order.size() == other.size()
        && IntStream.range(0, order.size())
            .allMatch(
                key ->
                    JoinSpec.canCompare(order.get(key).storedType(), other.get(key).storedType()));
  }

  /** The input column that an output column repeats, or -1. */
  static int sourceColumn(PlanNode node, int column) {
    if (node instanceof ProjectNode project) {
      return Expressions.withoutExactCasts(project.getProjects().get(column), inputSchema(node))
              instanceof InputRef reference
          ? reference.getIndex()
          : -1;
    }
    if (node instanceof UnnestNode unnest) {
      boolean copied =
          column < inputSchema(node).size()
              && !unnest.getElementIndexes().contains(column)
              && column != unnest.getOrdinalityIndex();
      return copied ? column : -1;
    }
    return node instanceof FilterNode ? column : -1;
  }

  private static DataSchema inputSchema(PlanNode node) {
    return node.getInputs().get(0).getDataSchema();
  }
}

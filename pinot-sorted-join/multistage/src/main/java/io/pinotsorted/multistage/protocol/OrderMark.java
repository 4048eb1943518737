package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.order.SortKey;
import java.util.List;
import java.util.Map;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;

/** The steps that put one worker's rows in order. */
public enum OrderMark {
  /** Reads a leaf whose selection has an {@code ORDER BY}. */
  SORTED_SCAN,
  /** The same for a hybrid table, whose offline and realtime results Pinot would interleave. */
  HYBRID_MERGE,
  /** Sorts rows that no table or join can give in order, within the memory budget. */
  SPILLING_SORT;

  private static final String SEEKS = "seeks";

  public PlanNode above(PlanNode input, List<SortKey> order) {
    return above(input, order, false);
  }

  /** A scan {@code seeks} only if the leading key of its query is that of {@code order}. */
  public PlanNode above(PlanNode input, List<SortKey> order, boolean seeks) {
    String description = name() + " " + Collations.describe(order, input.getDataSchema());
    return new OperatorNode(
        input, name(), Map.of(SEEKS, Boolean.toString(seeks)), Collations.of(order), description);
  }

  public boolean seeksOn(WindowNode node) {
    return Protocol.read(node, name())
        .filter(mark -> Boolean.parseBoolean(mark.get(SEEKS)))
        .isPresent();
  }

  public boolean isOn(WindowNode node) {
    return Protocol.read(node, name()).isPresent();
  }

  public static List<SortKey> orderOf(WindowNode node) {
    return Collations.toKeys(node.getCollations(), node.getDataSchema());
  }
}

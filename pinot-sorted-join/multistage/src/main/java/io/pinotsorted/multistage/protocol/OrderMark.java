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

  public PlanNode above(PlanNode input, List<SortKey> order) {
    String description = name() + " " + Collations.describe(order, input.getDataSchema());
    return new OperatorNode(input, name(), Map.of(), Collations.of(order), description);
  }

  public boolean isOn(WindowNode node) {
    return Protocol.read(node, name()).isPresent();
  }

  public static List<SortKey> orderOf(WindowNode node) {
    return Collations.toKeys(node.getCollations(), node.getDataSchema());
  }
}

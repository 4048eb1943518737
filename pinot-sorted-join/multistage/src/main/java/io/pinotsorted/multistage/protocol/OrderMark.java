package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.RowRange;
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
  public OperatorNode above(PlanNode input, List<SortKey> order, boolean seeks) {
    String description = name() + " " + Collations.describe(order, input.getDataSchema());
    return new OperatorNode(
        input, name(), Map.of(SEEKS, Boolean.toString(seeks)), Collations.of(order), description);
  }

  /** A sort that keeps only its first rows. */
  public static PlanNode topAbove(PlanNode input, List<SortKey> order, RowRange range) {
    return new OperatorNode(
        input,
        SPILLING_SORT.name(),
        Protocol.encode(range),
        Collations.of(order),
        SPILLING_SORT.name()
            + " "
            + Collations.describe(order, input.getDataSchema())
            + Protocol.describe(range));
  }

  /** How many of a sort's rows are wanted. */
  public static long rowsWanted(WindowNode sort) {
    return Protocol.decodeRange(Protocol.read(sort, SPILLING_SORT.name()).orElseThrow()).end();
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

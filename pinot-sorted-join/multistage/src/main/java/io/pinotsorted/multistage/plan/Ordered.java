package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.stream.RowRange;
import java.util.function.Function;
import org.apache.pinot.query.planner.plannode.PlanNode;

/**
 * A way to get a node's rows in some order with no new sort.
 *
 * @param build rewrites the node to give a range of its rows; nothing changes until it is called
 */
record Ordered(Origin origin, Function<RowRange, PlanNode> build) {
  /** Where the order comes from. */
  enum Origin {
    SCAN_OR_SORT,
    MERGE_JOIN,
    GROUPS,
    WINDOW_OR_SET,
    /** A window or set operation that can give the order, but only by sorting all of its input. */
    SORTED_INPUT
  }

  /** Whether the rows will stream whatever their reader does, so that it may as well merge them. */
  boolean streamsAnyway() {
    return origin != Origin.SCAN_OR_SORT && origin != Origin.SORTED_INPUT;
  }
}

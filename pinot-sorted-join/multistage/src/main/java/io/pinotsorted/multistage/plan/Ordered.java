package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.stream.RowRange;
import java.util.function.Function;
import org.apache.pinot.query.planner.plannode.PlanNode;

/**
 * A way to get a node's rows in some order with no new sort.
 *
 * @param build rewrites the node to give what its reader needs; nothing changes until it is called
 */
record Ordered(Origin origin, Function<Need, PlanNode> build) {

  /** Which of the rows are needed, and whether the order is needed only in ranges. */
  record Need(RowRange rows, boolean ranged) {
    static final Need SORTED = new Need(RowRange.ALL, false);
    static final Need RANGES = new Need(RowRange.ALL, true);

    static Need sorted(RowRange rows) {
      return new Need(rows, false);
    }

    static Need all(boolean ranged) {
      return ranged ? RANGES : SORTED;
    }
  }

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

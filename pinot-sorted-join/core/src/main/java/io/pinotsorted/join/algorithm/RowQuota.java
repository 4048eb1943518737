package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.ResourceSettings;
import io.pinotsorted.join.spec.RowLimit;

/** Applies a {@link RowLimit} to one join. */
final class RowQuota {
  private final RowLimit limit;
  private final boolean spills;
  private long peak;
  private boolean reached;

  RowQuota(RowLimit limit, boolean spills) {
    this.limit = limit;
    this.spills = spills;
  }

  int maxRowsInMemory() {
    return limit.maxRows();
  }

  /**
   * How many of {@code wanted} more rows the join may hold. If not all, its right input ends there.
   */
  int grant(long held, int wanted) {
    long rows = held + wanted;
    if (rows > limit.maxRows() && !spills) {
      if (!limit.breaks()) {
        throw SortedError.SORTED_JOIN_ROW_LIMIT.exception(
            ("The join must hold more than %d right rows at once (maxRowsInJoin), and spilling is"
                    + " off. Raise that limit, turn on %s, or accept a partial answer with"
                    + " joinOverflowMode='BREAK'")
                .formatted(limit.maxRows(), ResourceSettings.SPILL.name()));
      }
      reached = true;
      rows = limit.maxRows();
    }
    peak = Math.max(peak, rows);
    return (int) (rows - held);
  }

  long peak() {
    return peak;
  }

  boolean wasReached() {
    return reached;
  }
}

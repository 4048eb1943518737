package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.range.Ranges;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Residual;
import io.pinotsorted.join.spec.RowLimit;

/** A running join. A joined row is the left row's columns and then the right's. */
public interface JoinStream extends OrderedStream {

  /**
   * Joins inputs that are sorted as {@code spec} needs or, in an equi join, ranged on its keys.
   *
   * @param order as for a {@link MergeJoin}. With a ranged input, it is none or ranged
   */
  static JoinStream of(
      JoinSpec spec,
      JoinInput left,
      JoinInput right,
      Residual residual,
      RowLimit rowLimit,
      KeyOrder order,
      Workspace workspace) {
    boolean ranged = left.rows().order().isRanged() || right.rows().order().isRanged();
    // A limit that could matter is applied by a merge, which holds one key at a time.
    boolean limited =
        rowLimit.maxRows() < Ranges.MANY_ROWS
            || (rowLimit.breaks() && !workspace.settings().spill());
    return ranged && !limited
        ? new RangeJoin(spec, left, right, residual, rowLimit, order, workspace)
        : new MergeJoin(
            spec,
            left.sorted(spec.leftOrder(), workspace),
            right.sorted(spec.rightOrder(), workspace),
            residual,
            rowLimit,
            order.sorted(),
            workspace);
  }

  /** Says that no limit will stop it early, so its first row is in no hurry. */
  default void expectReadToEnd() {}

  /** Whether {@link RowLimit#breaks} cut the right input short, so that the answer is partial. */
  boolean rowLimitReached();

  /** The most right rows that one left row could match, and that were therefore held at once. */
  long peakRowsHeld();
}

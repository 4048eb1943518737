package io.pinotsorted.join.plan;

import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.join.spec.Side;
import java.util.Optional;

/** Whether {@code AUTO} merges a join that has no hint. */
public final class JoinRule {
  /** Sorting this many rows costs about what hashing them does. */
  static final long SMALL_ROWS = 100_000;

  private JoinRule() {}

  /**
   * What is believed of one side.
   *
   * @param inOrder whether it comes in the merge's order with little or no sorting
   */
  public record Input(boolean inOrder, long leastRows, long mostRows) {
    boolean isSmall() {
      return mostRows <= SMALL_ROWS;
    }
  }

  /**
   * Why Pinot's join is better, if it is.
   *
   * @param oneWorker whether a merge would run on one worker
   * @param maxRowsInJoin the most rows of the right side that Pinot holds
   */
  public static Optional<String> objection(
      Input left, Input right, boolean hasKeys, boolean oneWorker, long maxRowsInJoin) {
    // With no key Pinot tries every pair, and past its cap it fails.
    if (!hasKeys || right.leastRows > maxRowsInJoin) {
      return Optional.empty();
    }
    if (oneWorker) {
      return Optional.of("with its distribution hints, a merge would have one worker");
    }
    if (left.inOrder == right.inOrder) {
      return left.inOrder
          ? Optional.empty()
          : Optional.of("neither side is stored in order of a key");
    }
    Input ordered = left.inOrder ? left : right;
    Input other = left.inOrder ? right : left;
    return other.isSmall() && !ordered.isSmall()
        ? Optional.empty()
        : Optional.of(
            "its %s side is not stored in order of a key"
                .formatted(left.inOrder ? "right" : "left"));
  }

  /**
   * Whether a merge gains only where its order is wanted. Pinot streams the left rows past a small
   * hash table, and a join that keeps them all can skip none.
   */
  public static boolean gainsOnlyByOrder(
      JoinSpec join, Input left, Input right, long maxRowsInJoin) {
    return join.interval() == null
        && join.asofMatch() == null
        && !join.seeks(Side.LEFT)
        && !left.isSmall()
        && right.isSmall()
        && right.mostRows <= maxRowsInJoin;
  }
}

package io.pinotsorted.multistage.plan;

import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.multistage.config.PlanError;
import org.apache.calcite.rel.RelDistribution;

/** Whether a join's exchanges bring matching rows together, and each kept row to one worker. */
final class Placement {
  private Placement() {}

  /** Whether the join must run on one worker, or is best off there. */
  static boolean needsOneWorker(JoinType type, JoinSide left, JoinSide right, Tables tables)
      throws Refusal {
    boolean leftCopied = isCopied(left, tables);
    boolean rightCopied = isCopied(right, tables);
    if (leftCopied && rightCopied) {
      throw conflict("Both sides are copied to every worker, which would repeat rows");
    }
    if (!leftCopied && !rightCopied) {
      if (left.distribution() == RelDistribution.Type.RANDOM_DISTRIBUTED
          || right.distribution() == RelDistribution.Type.RANDOM_DISTRIBUTED) {
        throw conflict("A random side meets its matches only if the other side is broadcast");
      }
      return false;
    }
    JoinSide copied = leftCopied ? left : right;
    JoinSide other = leftCopied ? right : left;
    boolean movable =
        copied.distribution() == RelDistribution.Type.BROADCAST_DISTRIBUTED
            && !tables.isReplicated(copied.send().getStageId())
            && other.distribution() != RelDistribution.Type.SINGLETON;
    // Each worker would report the copied rows that its own share does not match.
    boolean keepsCopiedRows =
        leftCopied ? type.padsLeftRows() || type == JoinType.SEMI : type.padsRightRows();
    if (keepsCopiedRows && !movable) {
      throw conflict("A " + type + " join cannot keep the rows of a side that every worker has");
    }
    // A random exchange cannot be paced, and every worker would read all of the other side anyway.
    return movable
        && (keepsCopiedRows || other.distribution() == RelDistribution.Type.RANDOM_DISTRIBUTED);
  }

  private static boolean isCopied(JoinSide side, Tables tables) {
    return side.distribution() == RelDistribution.Type.BROADCAST_DISTRIBUTED
        || (side.distribution() == RelDistribution.Type.SINGLETON
            && tables.isReplicated(side.send().getStageId()));
  }

  private static Refusal conflict(String cause) {
    return new Refusal(
        PlanError.SORTED_JOIN_HINT_CONFLICT, cause + ". Remove the distribution hints");
  }
}

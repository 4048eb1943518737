package io.pinotsorted.planner.join;

import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.planner.config.PlanError;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Selections;
import java.util.List;

/**
 * Which workers get the rows of a join's sides.
 *
 * @param oneWorker whether the join must run on one, or is best off there
 * @param moved whether that is not where Pinot's plan has the rows
 */
public record Placement(
    Operator.Exchange left, Operator.Exchange right, boolean oneWorker, boolean moved) {
  /**
   * Keeps Pinot's exchanges, if they bring matching rows together and each kept row to one worker.
   */
  static Placement asPlanned(JoinType type, Node left, Node right) throws Refusal {
    return needsOneWorker(type, left, right)
        ? new Placement(routeOf(left).onOneWorker(), routeOf(right).onOneWorker(), true, false)
        : new Placement(routeOf(left), routeOf(right), false, false);
  }

  /** Whether {@link #asPlanned} can keep these exchanges. */
  public static boolean isSound(JoinType type, Node left, Node right) {
    try {
      asPlanned(type, left, right);
      return true;
    } catch (Refusal refusal) {
      return false;
    }
  }

  /** Both sides are hashed on these columns. */
  static Placement byHash(
      Operator.Exchange planned, List<Integer> leftKeys, List<Integer> rightKeys) {
    return new Placement(
        planned.routed(Operator.Exchange.Distribution.HASH, leftKeys),
        planned.routed(Operator.Exchange.Distribution.HASH, rightKeys),
        false,
        true);
  }

  /** One side goes to every server that has rows of the other, which stay where they are. */
  public Placement broadcasting(Side side) {
    Operator.Exchange copied =
        right.routed(Operator.Exchange.Distribution.BROADCAST, List.of()).onAnyWorkers();
    Operator.Exchange local = copied.routed(Operator.Exchange.Distribution.LOCAL, List.of());
    return side == Side.LEFT
        ? new Placement(copied, local, false, true)
        : new Placement(local, copied, false, true);
  }

  public Operator.Exchange route(Side side) {
    return side == Side.LEFT ? left : right;
  }

  private static boolean needsOneWorker(JoinType type, Node left, Node right) throws Refusal {
    boolean leftCopied = isCopied(left);
    boolean rightCopied = isCopied(right);
    if (leftCopied && rightCopied) {
      throw conflict("Both sides are copied to every worker, which would repeat rows");
    }
    if (!leftCopied && !rightCopied) {
      if (is(left, Operator.Exchange.Distribution.RANDOM)
          || is(right, Operator.Exchange.Distribution.RANDOM)) {
        throw conflict("A random side meets its matches only if the other side is broadcast");
      }
      return false;
    }
    Node copied = leftCopied ? left : right;
    Node other = leftCopied ? right : left;
    boolean movable =
        is(copied, Operator.Exchange.Distribution.BROADCAST)
            && !isReplicated(copied)
            && !is(other, Operator.Exchange.Distribution.LOCAL);
    // Each worker would report the copied rows that its own share does not match.
    boolean keepsCopiedRows =
        leftCopied ? type.padsLeftRows() || type == JoinType.SEMI : type.padsRightRows();
    if (keepsCopiedRows && !movable) {
      throw conflict("A " + type + " join cannot keep the rows of a side that every worker has");
    }
    // A random exchange cannot be paced, and every worker would read all of the other side anyway.
    return movable && (keepsCopiedRows || is(other, Operator.Exchange.Distribution.RANDOM));
  }

  private static boolean isCopied(Node exchange) {
    return is(exchange, Operator.Exchange.Distribution.BROADCAST)
        || (is(exchange, Operator.Exchange.Distribution.LOCAL) && isReplicated(exchange));
  }

  /** Whether it is an exchange of a table that each server reads whole. */
  public static boolean isReplicated(Node node) {
    return node.operator() instanceof Operator.Exchange
        && Selections.chain(node.input()).stream()
            .anyMatch(it -> it.operator() instanceof Operator.Scan scan && scan.replicated());
  }

  private static boolean is(Node exchange, Operator.Exchange.Distribution distribution) {
    return routeOf(exchange).distribution() == distribution;
  }

  private static Operator.Exchange routeOf(Node exchange) {
    return (Operator.Exchange) exchange.operator();
  }

  private static Refusal conflict(String cause) {
    return new Refusal(
        PlanError.SORTED_JOIN_HINT_CONFLICT, cause + ". Remove the distribution hints");
  }
}

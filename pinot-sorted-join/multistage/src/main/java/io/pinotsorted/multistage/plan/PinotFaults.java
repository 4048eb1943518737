package io.pinotsorted.multistage.plan;

import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelDistribution;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.UnnestNode;
import org.apache.pinot.query.planner.plannode.WindowNode;

/** The operators that Pinot gets wrong with no sign of it, and so may not be left as they are. */
final class PinotFaults {
  private static final Set<String> IN_DOUBLES = Set.of("SUM", "SUM0", "MIN", "MAX");

  /** A double holds the sum of this many INTs. */
  private static final int EXACT_INTS = 1 << 22;

  private PinotFaults() {}

  /** Why Pinot's answer could be wrong for a window of up to {@code maxRows}. */
  static Optional<String> in(WindowNode window, int maxRows) {
    DataSchema input = window.getInputs().get(0).getDataSchema();
    for (FunctionCall call : window.getAggCalls()) {
      String name = call.getFunctionName();
      if (IN_DOUBLES.contains(name)) {
        ColumnDataType type = Expressions.typeOf(call.getFunctionOperands().get(0), input);
        if (type == ColumnDataType.LONG
            || type == ColumnDataType.BIG_DECIMAL
            || (type == ColumnDataType.INT && name.contains("SUM") && maxRows > EXACT_INTS)) {
          return Optional.of("Pinot's window works out %s in doubles".formatted(name));
        }
      }
      if (name.equals("COUNT") && (window.getLowerBound() > 0 || window.getUpperBound() < 0)) {
        return Optional.of("Pinot's window miscounts an empty frame");
      }
    }
    return Optional.empty();
  }

  /** Each worker pads the broadcast rows that its own share of the left side does not match. */
  static boolean padsOnEveryWorker(JoinNode join) {
    return join.getJoinType().generatesNullsOnLeft()
        && join.getInputs().get(1) instanceof MailboxReceiveNode right
        && right.getDistributionType() == RelDistribution.Type.BROADCAST_DISTRIBUTED;
  }

  /**
   * Whether Pinot skips a shuffle that the rows need. It takes a join's rows to be partitioned as
   * its left side is, though every worker pads rows with null in those keys.
   */
  static boolean scattersNullKeys(MailboxSendNode send) {
    return send.isPrePartitioned() && padsLeftKeys(send);
  }

  private static boolean padsLeftKeys(PlanNode node) {
    if (node instanceof MailboxReceiveNode receive) {
      return scattersNullKeys(receive.getSender());
    }
    return (node instanceof JoinNode join && join.getJoinType().generatesNullsOnLeft())
        || node.getInputs().stream().anyMatch(PinotFaults::padsLeftKeys);
  }

  /** Pinot plans some correlated subqueries as an {@code UNNEST} of a value that is no array. */
  static boolean dropsSubquery(PlanNode node) {
    return node instanceof UnnestNode && !Expressions.unnestsArrays(node);
  }
}

package io.pinotsorted.multistage.plan;

import io.pinotsorted.multistage.protocol.OperatorNode;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.query.planner.plannode.EnrichedJoinNode;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.SortNode;

/** Finds the columns that rise and fall together in every row, as the keys of an inner join do. */
final class EqualColumns {
  private EqualColumns() {}

  /** A number for each column of a node. Columns with the same number are one order. */
  static int[] of(PlanNode node) {
    int width = node.getDataSchema().size();
    int[] groups = IntStream.range(0, width).toArray();
    if (node instanceof MailboxReceiveNode receive) {
      PlanNode sent = receive.getSender().getInputs().get(0);
      // A stage that was rewritten already may send other columns.
      return sent.getDataSchema().size() == width && !(sent instanceof OperatorNode)
          ? of(sent)
          : groups;
    }
    if (node instanceof JoinNode join && !(node instanceof EnrichedJoinNode)) {
      return ofJoin(join, width);
    }
    if (node instanceof SortNode) {
      return of(node.getInputs().get(0));
    }
    if (Outputs.isStep(node)) {
      int[] below = of(node.getInputs().get(0));
      for (int column = 0; column < width; column++) {
        int source = Orders.sourceColumn(node, column);
        groups[column] = source < 0 ? below.length + column : below[source];
      }
    }
    return renumbered(groups);
  }

  private static int[] ofJoin(JoinNode join, int width) {
    int[] left = of(join.getInputs().get(0));
    int[] right = of(join.getInputs().get(1));
    int[] groups =
        ArrayUtils.addAll(left, IntStream.of(right).map(group -> left.length + group).toArray());
    boolean inner =
        join.getJoinType() == JoinRelType.INNER || join.getJoinType() == JoinRelType.ASOF;
    for (int key = 0; inner && key < join.getLeftKeys().size(); key++) {
      int kept = groups[join.getLeftKeys().get(key)];
      int merged = groups[left.length + join.getRightKeys().get(key)];
      Arrays.setAll(groups, column -> groups[column] == merged ? kept : groups[column]);
    }
    return renumbered(Arrays.copyOf(groups, width));
  }

  /** Each group gets the position of its first column. */
  private static int[] renumbered(int[] groups) {
    return IntStream.of(groups).map(group -> ArrayUtils.indexOf(groups, group)).toArray();
  }
}

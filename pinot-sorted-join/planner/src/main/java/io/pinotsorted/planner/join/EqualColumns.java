package io.pinotsorted.planner.join;

import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;

/** Finds the columns that rise and fall together in every row, as the keys of an inner join do. */
public final class EqualColumns {
  private final Map<Node, int[]> known = new HashMap<>();

  /** A number for each column of a node. Columns with the same number are one order. */
  public int[] of(Node node) {
    int[] groups = known.get(node);
    if (groups == null) {
      groups = renumbered(find(node));
      known.put(node, groups);
    }
    return groups;
  }

  private int[] find(Node node) {
    Operator operator = node.operator();
    if (operator instanceof Operator.Exchange || operator instanceof Operator.Sort) {
      return of(node.input());
    }
    if (operator instanceof Operator.Join join) {
      return Arrays.copyOf(ofJoin(join, of(node.input()), of(node.inputs().get(1))), node.width());
    }
    int[] below = node.isRowByRow() ? of(node.input()) : new int[0];
    return IntStream.range(0, node.width())
        .map(
            column ->
                node.sourceOf(column) < 0 || below.length == 0
                    ? below.length + column
                    : below[node.sourceOf(column)])
        .toArray();
  }

  private static int[] ofJoin(Operator.Join join, int[] left, int[] right) {
    int[] groups =
        ArrayUtils.addAll(left, IntStream.of(right).map(group -> left.length + group).toArray());
    for (int key = 0; join.type() == JoinType.INNER && key < join.leftKeys().size(); key++) {
      int kept = groups[join.leftKeys().get(key)];
      int merged = groups[left.length + join.rightKeys().get(key)];
      Arrays.setAll(groups, column -> groups[column] == merged ? kept : groups[column]);
    }
    return groups;
  }

  /** Each group gets the position of its first column. */
  private static int[] renumbered(int[] groups) {
    return IntStream.of(groups).map(group -> ArrayUtils.indexOf(groups, group)).toArray();
  }
}

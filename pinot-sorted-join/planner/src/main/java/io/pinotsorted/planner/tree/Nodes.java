package io.pinotsorted.planner.tree;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Walks over whole plans. */
public final class Nodes {
  private Nodes() {}

  /** Each node once, and after some node that reads it. */
  public static List<Node> all(Node root) {
    List<Node> nodes = new ArrayList<>(List.of(root));
    Set<Node> seen = new HashSet<>();
    for (int i = 0; i < nodes.size(); i++) {
      nodes.get(i).inputs().stream().filter(seen::add).forEach(nodes::add);
    }
    return nodes;
  }

  /**
   * Whether some stage sends to several. It waits for each of them, so it hangs if one is read only
   * after another has ended, and the rows outgrow a mailbox's few blocks. A merge sends more and
   * smaller blocks than Pinot does, and reads its sides in another order.
   */
  public static boolean haveSpool(Node root) {
    return all(root).stream().anyMatch(it -> isExchange(it, Operator.Exchange.Kind.SPOOL));
  }

  public static boolean isExchange(Node node, Operator.Exchange.Kind kind) {
    return node.operator() instanceof Operator.Exchange exchange && exchange.kind() == kind;
  }

  /** Whether it is an exchange whose senders serve no other, and can be paced. */
  public static boolean canBePaced(Node node) {
    return isExchange(node, Operator.Exchange.Kind.PLAIN)
        || isExchange(node, Operator.Exchange.Kind.SORTING);
  }
}

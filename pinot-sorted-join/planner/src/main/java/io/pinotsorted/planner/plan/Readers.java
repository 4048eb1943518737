package io.pinotsorted.planner.plan;

import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Expressions;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Selections;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.collections4.ListUtils;

/** What stands above each node, in the plan as Pinot made it. */
final class Readers {
  private final Map<Node, Above> above = new HashMap<>();

  /**
   * @param columns those that anything reads
   * @param conditions what filters in its stage will ask of its rows
   * @param portable whether the rest of its stage would give the same outside a leaf
   * @param hintedJoin whether a join that asks to be merged is among them
   */
  record Above(BitSet columns, List<Expr> conditions, boolean portable, boolean hintedJoin) {}

  Readers(Node root, JoinRequests requests) {
    above.put(root, new Above(all(root), List.of(), true, false));
    for (Node node : Nodes.all(root)) {
      Above own = of(node);
      // Pinot's groups come in one block, which a spool may depend on.
      boolean hinted =
          (own.hintedJoin || requests.asksToMerge(node))
              && !Nodes.isExchange(node, Operator.Exchange.Kind.SPOOL);
      for (Node input : node.inputs()) {
        above.put(
            input,
            new Above(
                columns(node, own, input), conditions(node, own), isPortable(node, own), hinted));
      }
    }
  }

  Above of(Node node) {
    return Objects.requireNonNull(above.get(node));
  }

  private static BitSet columns(Node reader, Above own, Node input) {
    if (reader.operator() instanceof Operator.Project project) {
      return Expressions.columnsIn(project.columns());
    }
    if (reader.operator() instanceof Operator.Filter filter) {
      BitSet read = Expressions.columnsIn(List.of(filter.condition()));
      read.or(own.columns);
      return read;
    }
    if (reader.operator() instanceof Operator.GroupBy groups) {
      BitSet read = Expressions.columnsIn(groups.calls());
      groups.keys().forEach(read::set);
      groups.filters().stream().filter(column -> column >= 0).forEach(read::set);
      return read;
    }
    return all(input);
  }

  private static List<Expr> conditions(Node reader, Above own) {
    if (reader.operator() instanceof Operator.Project project) {
      return own.conditions.stream().map(it -> it.substitute(project.columns()::get)).toList();
    }
    return reader.operator() instanceof Operator.Filter filter
        ? ListUtils.union(own.conditions, List.of(filter.condition()))
        : List.of();
  }

  private static boolean isPortable(Node reader, Above own) {
    Operator operator = reader.operator();
    if (operator instanceof Operator.Project project) {
      return own.portable
          && project.columns().stream()
              .allMatch(it -> Selections.isPortable(it, reader.input().schema()));
    }
    if (operator instanceof Operator.GroupBy groups) {
      return own.portable && Outputs.readsColumns(groups, reader.input().schema());
    }
    return operator instanceof Operator.Exchange
        || (own.portable && !(operator instanceof Operator.Join));
  }

  private static BitSet all(Node node) {
    BitSet all = new BitSet();
    all.set(0, node.width());
    return all;
  }
}

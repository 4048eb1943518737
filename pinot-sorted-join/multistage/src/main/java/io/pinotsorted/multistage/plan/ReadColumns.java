package io.pinotsorted.multistage.plan;

import java.util.BitSet;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.FilterNode;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;

/**
 * Which columns of each join's output are read by anything above it, in the plan as Pinot made it.
 */
final class ReadColumns {
  private final IdentityHashMap<PlanNode, BitSet> ofJoins = new IdentityHashMap<>();

  ReadColumns(Collection<PlanNode> stages) {
    stages.forEach(root -> visit(root, all(root)));
  }

  BitSet of(JoinNode join) {
    return ofJoins.getOrDefault(join, all(join));
  }

  private void visit(PlanNode node, BitSet read) {
    if (node instanceof JoinNode) {
      ofJoins.put(node, read);
    }
    node.getInputs().forEach(input -> visit(input, readBy(node, read, input)));
  }

  private static BitSet readBy(PlanNode node, BitSet readAbove, PlanNode input) {
    if (node instanceof ProjectNode project) {
      return Expressions.columnsIn(project.getProjects());
    }
    if (node instanceof FilterNode filter) {
      BitSet read = Expressions.columnsIn(List.of(filter.getCondition()));
      read.or(readAbove);
      return read;
    }
    if (node instanceof AggregateNode aggregate) {
      BitSet read = Expressions.columnsIn(aggregate.getAggCalls());
      aggregate.getGroupKeys().forEach(read::set);
      aggregate.getFilterArgs().stream().filter(column -> column >= 0).forEach(read::set);
      return read;
    }
    return all(input);
  }

  private static BitSet all(PlanNode node) {
    BitSet all = new BitSet();
    all.set(0, node.getDataSchema().size());
    return all;
  }
}

package io.pinotsorted.multistage.plan;

import java.util.List;
import java.util.Objects;
import org.apache.pinot.query.planner.plannode.EnrichedJoinNode;
import org.apache.pinot.query.planner.plannode.EnrichedJoinNode.FilterProjectRex;
import org.apache.pinot.query.planner.plannode.EnrichedJoinNode.FilterProjectRex.ProjectAndResultSchema;
import org.apache.pinot.query.planner.plannode.FilterNode;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.PlanNode.NodeHint;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.SortNode;

/** Undoes Pinot's fusing of a hash join with the filters, projects and limit above it. */
final class EnrichedJoins {
  private EnrichedJoins() {}

  static JoinNode joinOf(EnrichedJoinNode fused) {
    return new JoinNode(
        fused.getStageId(),
        fused.getJoinResultSchema(),
        fused.getNodeHint(),
        fused.getInputs(),
        fused.getJoinType(),
        fused.getLeftKeys(),
        fused.getRightKeys(),
        fused.getNonEquiConditions(),
        fused.getJoinStrategy());
  }

  static PlanNode takeApart(EnrichedJoinNode fused) {
    int stage = fused.getStageId();
    PlanNode node = joinOf(fused);
    for (FilterProjectRex step : fused.getFilterProjectRexes()) {
      ProjectAndResultSchema project = step.getProjectAndResultSchema();
      node =
          project == null
              ? new FilterNode(
                  stage,
                  node.getDataSchema(),
                  NodeHint.EMPTY,
                  List.of(node),
                  Objects.requireNonNull(step.getFilter()))
              : new ProjectNode(
                  stage, project.getSchema(), NodeHint.EMPTY, List.of(node), project.getProject());
    }
    if (fused.getFetch() < 0 && fused.getOffset() <= 0) {
      return node;
    }
    return new SortNode(
        stage,
        node.getDataSchema(),
        NodeHint.EMPTY,
        List.of(node),
        List.of(),
        fused.getFetch(),
        fused.getOffset());
  }
}

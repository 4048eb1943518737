package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.control.QueryReport;
import java.util.IdentityHashMap;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.SetOpNode;
import org.apache.pinot.query.planner.plannode.WindowNode;

/** Tells a query's report of each operator once the rewrite has settled it. */
final class Decisions {
  private final QueryReport report;
  private final IdentityHashMap<PlanNode, String> reasons = new IdentityHashMap<>();

  Decisions(QueryReport report) {
    this.report = report;
  }

  void note(PlanNode node, String reason) {
    reasons.put(node, reason);
  }

  void merged(PlanNode node) {
    report.merged(nameOf(node));
  }

  /** Says nothing of a node that was never a candidate. */
  void leftToPinot(PlanNode node) {
    String reason = reasons.get(node);
    if (reason != null) {
      report.declined(nameOf(node), reason);
    }
  }

  private static String nameOf(PlanNode node) {
    String operator = "ORDER BY";
    if (node instanceof JoinNode) {
      operator = "join";
    } else if (node instanceof AggregateNode) {
      operator = "groups";
    } else if (node instanceof WindowNode) {
      operator = "window";
    } else if (node instanceof SetOpNode) {
      operator = "set operation";
    }
    return operator + " in stage " + node.getStageId();
  }
}

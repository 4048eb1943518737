package io.pinotsorted.multistage.plan;

import io.pinotsorted.join.plan.JoinOptions;
import io.pinotsorted.multistage.config.MultiStageSettings;
import io.pinotsorted.multistage.config.PlanError;
import io.pinotsorted.multistage.protocol.JoinHint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.jspecify.annotations.Nullable;

/** Which of a query's joins ask to be merged, and whether the query got what it asked for. */
final class JoinRequests {
  private final Map<String, String> options;
  private final boolean fallback;

  private final StatementHints statement;
  private final List<JoinNode> joins = new ArrayList<>();
  private final boolean hintSurvived;
  private boolean anyMerged;
  private @Nullable Refusal firstRefusal;

  JoinRequests(DispatchablePlanContext context) {
    options = context.getPlannerContext().getOptions();
    fallback = MultiStageSettings.JOIN_FALLBACK.read(options).orElse(false);
    // A bad value fails every query alike, not only those with an ASOF join.
    JoinOptions.ASOF_JOIN.read(options);

    statement = new StatementHints(context.getPlannerContext().getValidator());
    context.getDispatchablePlanStageRootMap().values().forEach(this::collectJoins);
    hintSurvived = joins.stream().anyMatch(join -> JoinHint.of(join).isSorted());
  }

  /** The join's own hint, or else the one that the planner lost. */
  JoinHint hintOf(JoinNode join) {
    JoinHint own = JoinHint.of(join);
    if (own.strategy() != null) {
      return own;
    }
    JoinHint lost =
        join.getMatchCondition() != null
            ? statement.sortedAsof()
            : hintSurvived || statement.sortedAsof().isSorted() ? own : statement.sorted();
    return lost.isSorted() ? lost : own;
  }

  boolean asksToMerge(JoinNode join) {
    return hintOf(join).asksToMerge(join, options);
  }

  boolean anyAsks() {
    return joins.stream().anyMatch(this::asksToMerge);
  }

  void onMerged() {
    anyMerged = true;
  }

  boolean anyMerged() {
    return anyMerged;
  }

  void onRefused(Refusal refusal) {
    if (firstRefusal == null) {
      firstRefusal = refusal;
    }
  }

  /** Fails the query if it asked for a merge join, got none, and allows no fallback. */
  void checkHonoured() {
    if (anyMerged || fallback) {
      return;
    }
    if (firstRefusal != null) {
      throw firstRefusal.toFailure();
    }
    boolean foldedAway = joins.isEmpty() && statement.mayJoin();
    if (statement.sorted().isSorted() && !foldedAway) {
      throw joins.isEmpty()
          ? PlanError.SORTED_JOIN_UNSUPPORTED_PLAN.withWayOut(
              "The query has a sorted hint, but no join. Remove the hint")
          : PlanError.SORTED_JOIN_HINT_CONFLICT.withWayOut(
              "Another join_strategy hint overrides the sorted one on every join. Remove either");
    }
  }

  private void collectJoins(PlanNode node) {
    if (node instanceof JoinNode join) {
      joins.add(join);
    }
    node.getInputs().forEach(this::collectJoins);
  }
}

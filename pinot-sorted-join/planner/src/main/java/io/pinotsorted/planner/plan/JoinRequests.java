package io.pinotsorted.planner.plan;

import io.pinotsorted.planner.config.JoinHint;
import io.pinotsorted.planner.config.MultiStageSettings;
import io.pinotsorted.planner.config.PlanError;
import io.pinotsorted.planner.config.PlanSettings;
import io.pinotsorted.planner.config.StatementHints;
import io.pinotsorted.planner.join.Refusal;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Nodes;
import io.pinotsorted.planner.tree.Operator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Which of a query's joins ask to be merged, and whether the query got what it asked for. */
final class JoinRequests {
  private final Map<String, String> options;
  private final StatementHints statement;
  private final boolean fallback;
  private final List<Node> joins;
  private final boolean hintSurvived;

  JoinRequests(Node root, PlanSettings settings) {
    options = settings.options();
    statement = settings.statement();

    fallback = MultiStageSettings.JOIN_FALLBACK.read(options).orElse(false);
    joins = Nodes.all(root).stream().filter(it -> it.operator() instanceof Operator.Join).toList();
    hintSurvived = joins.stream().anyMatch(it -> ((Operator.Join) it.operator()).hint().isSorted());
  }

  /** The join's own hint, or else the one that Pinot's planner lost. */
  JoinHint hintOf(Operator.Join join) {
    JoinHint own = join.hint();
    if (own.strategy() != null) {
      return own;
    }
    JoinHint lost =
        join.match() != null
            ? statement.sortedAsof()
            : hintSurvived || statement.sortedAsof().isSorted() ? own : statement.sorted();
    return lost.isSorted() ? lost : own;
  }

  boolean asksToMerge(Node node) {
    return node.operator() instanceof Operator.Join join
        && hintOf(join).asksToMerge(join.match() != null, options);
  }

  /** Fails the query if it asked for a merge join, got none, and allows no fallback. */
  void checkHonoured(Node physical, Optional<Refusal> refusal) {
    if (fallback
        || Nodes.all(physical).stream()
            .anyMatch(
                it ->
                    it.operator() instanceof Operator.Own own
                        && own.step() instanceof Step.MergeJoin)) {
      return;
    }
    if (refusal.isPresent()) {
      throw refusal.get().toFailure();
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
}

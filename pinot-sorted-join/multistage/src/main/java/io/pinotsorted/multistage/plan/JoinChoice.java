package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.join.plan.JoinOptions;
import io.pinotsorted.join.plan.JoinOrders.Reading;
import io.pinotsorted.join.plan.JoinRule;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.multistage.protocol.JoinHint;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.pinot.query.planner.plannode.EnrichedJoinNode;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.PlanNode;

/**
 * Which joins merge: those that ask to, and under {@code sortedExecution} those that can or should.
 */
final class JoinChoice {
  private final PlanRewrite rewrite;
  private final Tables tables;
  private final JoinRequests requests;
  private final Map<String, String> options;
  private final MergeMode mode;

  /**
   * The rule asks the joins below, and each of those would ask again for every order that is tried.
   */
  private final IdentityHashMap<JoinNode, Boolean> verdicts = new IdentityHashMap<>();

  private final IdentityHashMap<JoinNode, Refusal> refusals = new IdentityHashMap<>();

  JoinChoice(
      PlanRewrite rewrite,
      Tables tables,
      JoinRequests requests,
      Map<String, String> options,
      MergeMode mode) {
    this.rewrite = rewrite;
    this.tables = tables;
    this.requests = requests;
    this.options = options;
    this.mode = mode;
  }

  Optional<MergeableJoin> planOf(JoinNode join) {
    boolean asks = requests.asksToMerge(join);
    JoinHint hint = requests.hintOf(join);
    if (!asks && mode == MergeMode.OFF) {
      return Optional.empty();
    }
    if (!asks && hint.strategy() != null) {
      return rewrite.declined(join, "its hint asks for '%s'".formatted(hint.strategy()));
    }
    if (!asks
        && join.getMatchCondition() != null
        && JoinOptions.ASOF_JOIN.read(options).isPresent()) {
      return rewrite.declined(join, JoinOptions.ASOF_JOIN.name() + " is false");
    }
    try {
      // One that is to merge has been taken apart by now.
      MergeableJoin plan =
          new MergeableJoin(
              join instanceof EnrichedJoinNode fused ? EnrichedJoins.joinOf(fused) : join,
              hint,
              tables,
              Exactness.isOnExactPath(options));
      Boolean merges = verdicts.get(join);
      if (merges == null) {
        merges = allows(plan, plan.natural(), join);
        verdicts.put(join, merges);
      }
      return merges ? Optional.of(plan) : Optional.empty();
    } catch (Refusal refusal) {
      if (asks) {
        refusals.put(join, refusal);
      }
      return rewrite.declined(join, refusal.reason());
    }
  }

  /** For a join whose reader wants no order. */
  Optional<MergeableJoin> planInAnyOrder(JoinNode join) {
    return planOf(join)
        .flatMap(
            plan -> {
              JoinSpec spec = plan.natural().spec();
              return mode == MergeMode.AUTO
                      && !requests.asksToMerge(join)
                      && JoinRule.gainsOnlyByOrder(
                          spec,
                          input(plan.left, spec.leftOrder().get(0)),
                          input(plan.right, spec.rightOrder().get(0)),
                          JoinHint.of(join).rowLimit(options).maxRows())
                  ? rewrite.declined(join, "its right side is small, and every left row is read")
                  : Optional.of(plan);
            });
  }

  /** Why a join that asked to merge cannot. */
  Optional<Refusal> refusalOf(JoinNode join) {
    return Optional.ofNullable(refusals.get(join));
  }

  boolean allows(MergeableJoin plan, Reading reading) {
    return reading.equals(plan.natural()) || allows(plan, reading, plan.join);
  }

  private boolean allows(MergeableJoin plan, Reading reading, JoinNode planned) {
    if (mode != MergeMode.AUTO || requests.asksToMerge(planned)) {
      return true;
    }
    Optional<String> objection =
        JoinRule.objection(
            input(plan.left, reading.leftOrder().get(0)),
            input(plan.right, reading.spec().rightOrder().get(0)),
            !reading.spec().leftKeys().isEmpty(),
            plan.needsOneWorker,
            JoinHint.of(planned).rowLimit(options).maxRows());
    objection.ifPresent(reason -> rewrite.declined(planned, reason));
    return objection.isEmpty();
  }

  private JoinRule.Input input(JoinSide side, SortKey leading) {
    PlanNode rows = side.columns().toNode();
    return new JoinRule.Input(
        rewrite.comesInOrder(rows, leading), tables.leastRows(rows), tables.mostRows(rows));
  }
}

package io.pinotsorted.multistage.plan;

import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.multistage.config.PlanError;
import java.util.List;
import java.util.Optional;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.jspecify.annotations.Nullable;

/**
 * What a join's condition says besides its equality keys.
 *
 * @param residual the terms left to test on each pair, over the columns that Pinot planned
 */
record TimeCondition(
    @Nullable Interval interval, @Nullable Comparison asofMatch, List<RexExpression> residual) {

  /** Adds the time column to a side that lacks it. */
  static TimeCondition of(JoinNode join, JoinSide left, JoinSide right, Tables tables)
      throws Refusal {
    Comparisons kept = new Comparisons(left, right);
    if (join.getMatchCondition() != null) {
      return asof(join.getMatchCondition(), left, right);
    }
    // Only the chosen interval may add columns, so the candidates are found on copies.
    JoinSide leftCopy = new JoinSide(left.receive());
    JoinSide rightCopy = new JoinSide(right.receive());
    Comparisons trial = new Comparisons(leftCopy, rightCopy);
    List<RexExpression> terms = Comparisons.conjuncts(join.getNonEquiConditions());
    Optional<Interval> best =
        JoinSide.stored(leftCopy, rightCopy, tables)
            .bestInterval(terms.stream().flatMap(term -> trial.of(term).stream()).toList());
    if (best.isEmpty()) {
      return new TimeCondition(null, null, terms);
    }
    Interval interval = best.get();
    return new TimeCondition(
        new Interval(kept.adopt(interval.lower(), trial), kept.adopt(interval.upper(), trial)),
        null,
        terms.stream().filter(term -> !covers(interval, trial.of(term))).toList());
  }

  boolean isOnTime() {
    return interval != null || asofMatch != null;
  }

  /** The match is between two columns as they arrive, so it must not see through projects. */
  private static TimeCondition asof(RexExpression condition, JoinSide left, JoinSide right)
      throws Refusal {
    List<Comparison> match = new Comparisons(left.asReceived(), right.asReceived()).of(condition);
    if (match.isEmpty() || !JoinSpec.isAsofMatch(match.get(0))) {
      throw new Refusal(
          PlanError.SORTED_JOIN_NO_KEY, "The columns of MATCH_CONDITION have no common order");
    }

    return new TimeCondition(null, match.get(0), List.of());
  }

  private static boolean covers(Interval interval, List<Comparison> term) {
    return !term.isEmpty() && term.stream().allMatch(interval::covers);
  }
}

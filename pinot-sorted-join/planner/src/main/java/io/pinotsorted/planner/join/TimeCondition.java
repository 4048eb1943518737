package io.pinotsorted.planner.join;

import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.planner.config.PlanError;
import io.pinotsorted.planner.statistics.Estimates;
import io.pinotsorted.planner.tree.Expr;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a join's condition says of time.
 *
 * @param residual the terms that are left to test on each pair
 */
public record TimeCondition(
    @Nullable Interval interval, @Nullable Comparison asofMatch, List<Expr> residual) {
  /** Adds the time column to a side that lacks it. */
  static TimeCondition of(List<Expr> terms, JoinSide left, JoinSide right, Estimates estimates) {
    // Only the chosen interval may add columns, so the candidates are found on copies.
    JoinSide leftCopy = left.copy();
    JoinSide rightCopy = right.copy();
    Comparisons trial = new Comparisons(leftCopy, rightCopy);
    List<Comparison> comparisons = terms.stream().flatMap(term -> trial.of(term).stream()).toList();
    Optional<Interval> best =
        StoredColumns.of(leftCopy, rightCopy, estimates).bestInterval(comparisons);
    if (best.isEmpty()) {
      return new TimeCondition(null, null, terms);
    }
    Interval interval = best.get();
    Comparisons kept = new Comparisons(left, right);
    return new TimeCondition(
        new Interval(kept.adopt(interval.lower(), trial), kept.adopt(interval.upper(), trial)),
        null,
        terms.stream().filter(term -> !covers(interval, trial.of(term))).toList());
  }

  /** The match is between two columns as they arrive, so it must not see through projects. */
  static TimeCondition asof(Expr condition, JoinSide left, JoinSide right) throws Refusal {
    List<Comparison> match = new Comparisons(left.asReceived(), right.asReceived()).of(condition);
    if (match.isEmpty() || !JoinSpec.isAsofMatch(match.get(0))) {
      throw new Refusal(
          PlanError.SORTED_JOIN_NO_KEY, "The columns of MATCH_CONDITION have no common order");
    }
    return new TimeCondition(null, match.get(0), List.of());
  }

  public boolean isOnTime() {
    return interval != null || asofMatch != null;
  }

  private static boolean covers(Interval interval, List<Comparison> term) {
    return !term.isEmpty() && term.stream().allMatch(interval::covers);
  }
}

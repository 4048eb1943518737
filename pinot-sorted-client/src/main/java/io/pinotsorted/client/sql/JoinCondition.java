package io.pinotsorted.client.sql;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.JoinSpec;
import io.pinotsorted.planner.join.StoredColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A join's condition, split into what the merge enforces and the rest.
 *
 * @param keys the equality keys, each as its left and then its right column
 * @param interval the bounds of an interval join
 * @param asofMatch the match condition of an ASOF join
 */
record JoinCondition(
    List<List<Scope.Column>> keys,
    @Nullable Interval interval,
    @Nullable Comparison asofMatch,
    Condition.All residual) {

  static JoinCondition split(Condition.All on, @Nullable Condition match, StoredColumns stored) {
    List<List<Scope.Column>> keys = new ArrayList<>();
    List<Condition> rest = new ArrayList<>();
    for (Condition term : on.conjuncts()) {
      asKey(term).ifPresentOrElse(keys::add, () -> rest.add(term));
    }
    if (match != null) {
      Refusals.refuseIf(!rest.isEmpty(), "an ASOF join whose ON is not just equalities of columns");
      Comparison comparison =
          asComparison(match)
              .filter(JoinSpec::isAsofMatch)
              .orElseThrow(
                  () ->
                      Refusals.unsupported(
                          "a MATCH_CONDITION other than <, <=, > or >= between a column of each"
                              + " table, both of one kind,"));
      return new JoinCondition(keys, null, comparison.rightFirst(), new Condition.All(rest));
    }
    Interval interval = stored.bestInterval(comparisonsIn(rest)).orElse(null);
    if (interval != null) {
      rest.removeIf(term -> asComparison(term).filter(interval::covers).isPresent());
    }
    Refusals.refuseIf(
        keys.isEmpty() && interval == null,
        "a join with no usable key (an equality, or a lower and an upper bound, between a column"
            + " of each table)");
    return new JoinCondition(keys, interval, null, new Condition.All(rest));
  }

  /** The position of each side's time column. None for an equi join. */
  List<Integer> timePositions() {
    Comparison bound = interval == null ? asofMatch : interval.lower();
    return bound == null ? List.of() : List.of(bound.second().column(), bound.first().column());
  }

  /** Whether an interval that lost to {@link #interval} bounds the column at this position. */
  boolean hasOtherIntervalOn(int side, int position) {
    return Interval.findAll(comparisonsIn(residual.terms())).stream()
        .anyMatch(other -> (side == 0 ? other.leftTime() : other.rightTime()).column() == position);
  }

  private static List<Comparison> comparisonsIn(List<Condition> terms) {
    return terms.stream().flatMap(term -> asComparison(term).stream()).toList();
  }

  private static Optional<Comparison> asComparison(Condition term) {
    return term instanceof Condition.Compare compare && compare.spansBothSides()
        ? Optional.of(compare.toComparison())
        : Optional.empty();
  }

  private static Optional<List<Scope.Column>> asKey(Condition term) {
    if (term instanceof Condition.Compare compare
        && compare.operator() == Comparison.Operator.EQUAL
        && compare.spansBothSides()
        && compare.first().isPlainColumn()
        && compare.second().isPlainColumn()) {
      Scope.Column a = requireNonNull(compare.first().column());
      Scope.Column b = requireNonNull(compare.second().column());
      if (JoinSpec.canCompare(Scan.storedType(a.type()), Scan.storedType(b.type()))) {
        return Optional.of(a.side() == 0 ? List.of(a, b) : List.of(b, a));
      }
    }
    return Optional.empty();
  }
}

package io.pinotsorted.planner.join;

import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.Interval;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.planner.statistics.Estimates;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What is believed of how a join's tables are stored. A wrong belief costs time, never an answer.
 */
@FunctionalInterface
public interface StoredColumns {
  boolean isSorted(Side side, int column);

  /** Over the columns that the two sides have when it is asked. */
  static StoredColumns of(JoinSide left, JoinSide right, Estimates estimates) {
    return (side, column) ->
        estimates.of((side == Side.LEFT ? left : right).columns().toNode()).column(column).sorted()
            > 0.5;
  }

  /** How many of the two tables are stored in order of their column. */
  default int sortedSides(int leftColumn, int rightColumn) {
    return (isSorted(Side.LEFT, leftColumn) ? 1 : 0) + (isSorted(Side.RIGHT, rightColumn) ? 1 : 0);
  }

  default int sortedSides(Comparison comparison) {
    Comparison bound = comparison.rightFirst();
    return sortedSides(bound.second().column(), bound.first().column());
  }

  /** Of the intervals that some conjuncts imply, the one that most tables are in order for. */
  default Optional<Interval> bestInterval(List<Comparison> conjuncts) {
    return Interval.findAll(conjuncts).stream()
        .max(Comparator.comparingInt(interval -> sortedSides(interval.lower())));
  }
}

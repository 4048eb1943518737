package io.pinotsorted.join.spec;

import io.pinotsorted.core.order.SortKey;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A lower and an upper bound on one right column, in terms of one left column. Both have the right
 * side's operand first. They keep each offset on the side where it was written, because moving one
 * across changes how floating-point sums round.
 */
public record Interval(Comparison lower, Comparison upper) {
  public Interval {
    lower = lower.rightFirst();
    upper = upper.rightFirst();
    if (!isUsable(lower)
        || !isUsable(upper)
        || !lower.operator().boundsBelow()
        || !upper.operator().boundsAbove()
        || !haveSameColumns(lower, upper)) {
      throw new IllegalArgumentException("Not an interval: " + lower + " and " + upper);
    }
  }

  /** The first of {@link #findAll}. */
  public static Optional<Interval> find(List<Comparison> conjuncts) {
    return findAll(conjuncts).stream().findFirst();
  }

  /**
   * The tightest interval for each pair of columns that is bounded both ways, in the order written.
   *
   * @param conjuncts comparisons that must all hold; BETWEEN is two of them
   */
  public static List<Interval> findAll(List<Comparison> conjuncts) {
    List<Comparison> usable =
        conjuncts.stream().map(Comparison::rightFirst).filter(Interval::isUsable).toList();
    return usable.stream().flatMap(any -> tightest(usable, any).stream()).distinct().toList();
  }

  /** Whether the join enforces this conjunct. The others belong in its residual condition. */
  public boolean covers(Comparison conjunct) {
    Comparison bound = conjunct.rightFirst();
    return (!bound.operator().boundsBelow() || bound.equals(lower))
        && (!bound.operator().boundsAbove() || bound.equals(upper));
  }

  public SortKey leftTime() {
    return ascending(lower.second());
  }

  public SortKey rightTime() {
    return ascending(lower.first());
  }

  private static Optional<Interval> tightest(List<Comparison> usable, Comparison columns) {
    List<Comparison> bounds = usable.stream().filter(b -> haveSameColumns(b, columns)).toList();
    Comparator<Comparison> byShift =
        Comparator.comparingDouble(
            b -> b.second().offset().doubleValue() - b.first().offset().doubleValue());
    Optional<Comparison> lower =
        bounds.stream().filter(b -> b.operator().boundsBelow()).max(byShift);
    Optional<Comparison> upper =
        bounds.stream().filter(b -> b.operator().boundsAbove()).min(byShift);
    return lower.flatMap(from -> upper.map(to -> new Interval(from, to)));
  }

  private static boolean isUsable(Comparison bound) {
    return bound.spansBothSides() && bound.first().isMonotonic() && bound.second().isMonotonic();
  }

  private static boolean haveSameColumns(Comparison a, Comparison b) {
    return a.first().hasSameColumn(b.first()) && a.second().hasSameColumn(b.second());
  }

  private static SortKey ascending(Operand operand) {
    return new SortKey(operand.column(), operand.storedType(), true, true);
  }
}

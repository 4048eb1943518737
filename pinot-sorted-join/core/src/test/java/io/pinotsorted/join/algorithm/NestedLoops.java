package io.pinotsorted.join.algorithm;

import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Operand;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.testkit.stream.Rows;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** The joins' definitions as plain loops: the oracle. */
final class NestedLoops {
  private NestedLoops() {}

  static List<Object[]> join(
      JoinType type, RandomSide left, RandomSide right, BiPredicate<Object[], Object[]> condition) {
    List<Object[]> rows = new ArrayList<>();
    Set<Object[]> matchedRight = new HashSet<>();
    for (Object[] leftRow : left.rows()) {
      List<Object[]> matches =
          right.rows().stream().filter(rightRow -> condition.test(leftRow, rightRow)).toList();
      matchedRight.addAll(matches);
      if (matches.isEmpty()) {
        if (type == JoinType.LEFT || type == JoinType.FULL) {
          rows.add(concat(leftRow, new Object[right.width()]));
        }
      } else if (type == JoinType.SEMI) {
        rows.add(leftRow);
      } else {
        matches.forEach(match -> rows.add(concat(leftRow, match)));
      }
    }
    for (Object[] rightRow : right.rows()) {
      if ((type == JoinType.RIGHT || type == JoinType.FULL) && !matchedRight.contains(rightRow)) {
        rows.add(concat(new Object[left.width()], rightRow));
      }
    }
    return rows;
  }

  static List<Object[]> asof(JoinType type, RandomSide left, RandomSide right, Comparison match) {
    Comparator<Object[]> byTime =
        Comparator.comparing(row -> row[right.timeColumn()], Rows::compareValues);
    List<Object[]> rows = new ArrayList<>();
    for (Object[] leftRow : left.rows()) {
      List<Object[]> candidates =
          right.rows().stream()
              .filter(row -> left.keyOf(leftRow).equals(right.keyOf(row)))
              .filter(row -> holds(match, leftRow, row))
              .toList();
      boolean allEarlier =
          candidates.stream()
              .allMatch(
                  row ->
                      Rows.compareValues(row[right.timeColumn()], leftRow[left.timeColumn()]) <= 0);
      // Ties go to the greatest row, and the first column is a unique number.
      Optional<Object[]> nearest =
          candidates.stream()
              .max((allEarlier ? byTime : byTime.reversed()).thenComparing(row -> (int) row[0]));
      if (nearest.isPresent() || type == JoinType.LEFT) {
        rows.add(concat(leftRow, nearest.orElse(new Object[right.width()])));
      }
    }
    return rows;
  }

  static boolean holds(Comparison comparison, Object[] left, Object[] right) {
    Operand first = comparison.first();
    Operand second = comparison.second();
    Object a = (first.side() == Side.LEFT ? left : right)[first.column()];
    Object b = (second.side() == Side.LEFT ? left : right)[second.column()];
    if (a == null || b == null) {
      return false;
    }
    int order;
    if (isWhole(a, first) && isWhole(b, second)) {
      order = wholeSum(a, first).compareTo(wholeSum(b, second));
    } else if (a instanceof Number x && b instanceof Number y && !(a instanceof BigDecimal)) {
      order = Double.compare(sum(x, first), sum(y, second));
    } else {
      order = Rows.compareValues(a, b);
    }
    return switch (comparison.operator()) {
      case LESS -> order < 0;
      case LESS_OR_EQUAL -> order <= 0;
      case EQUAL -> order == 0;
      case GREATER_OR_EQUAL -> order >= 0;
      case GREATER -> order > 0;
    };
  }

  private static boolean isWhole(Object value, Operand operand) {
    return Rows.widen(value) instanceof Long && operand.offset() instanceof Long;
  }

  private static BigInteger wholeSum(Object value, Operand operand) {
    return BigInteger.valueOf(((Number) value).longValue())
        .add(BigInteger.valueOf(operand.offset().longValue()));
  }

  private static double sum(Number value, Operand operand) {
    if (operand.offset().equals(0L)) {
      return value.doubleValue();
    }
    double sum = value.doubleValue() + operand.offset().doubleValue();
    return operand.roundsToFloat() ? (float) sum : sum;
  }

  private static Object[] concat(Object[] left, Object[] right) {
    return Stream.concat(Arrays.stream(left), Arrays.stream(right)).toArray();
  }
}

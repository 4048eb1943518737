package io.pinotsorted.planner.join;

import io.pinotsorted.join.spec.Comparison;
import io.pinotsorted.join.spec.Comparison.Operator;
import io.pinotsorted.join.spec.Operand;
import io.pinotsorted.join.spec.Side;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Orders;
import io.pinotsorted.planner.tree.Projection;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the terms of a join's condition as comparisons between its sides. It sees through the
 * sides' projects, where Pinot likes to compute {@code ts - 5} and then drop {@code ts}.
 */
final class Comparisons {
  private static final Map<String, Operator> INEQUALITIES =
      Map.of(
          "LESS_THAN", Operator.LESS,
          "LESS_THAN_OR_EQUAL", Operator.LESS_OR_EQUAL,
          "GREATER_THAN", Operator.GREATER,
          "GREATER_THAN_OR_EQUAL", Operator.GREATER_OR_EQUAL);

  private final JoinSide left;
  private final JoinSide right;

  /** The sides gain a column for each value that a comparison needs and they lack. */
  Comparisons(JoinSide left, JoinSide right) {
    this.left = left;
    this.right = right;
  }

  /** The comparisons that together say the same as {@code term}, or none. */
  List<Comparison> of(Expr term) {
    if (!(term instanceof Expr.Call call)) {
      return List.of();
    }
    Operator operator = INEQUALITIES.get(call.name());
    if (operator == null) {
      return List.of();
    }
    Expr first = call.operands().get(0);
    Expr second = call.operands().get(1);
    Number bound = Shift.constant(second);
    if (bound != null) {
      return ofDifference(first, operator, bound);
    }
    bound = Shift.constant(first);
    return bound != null
        ? ofDifference(second, operator.mirrored(), bound)
        : compare(first, operator, second, 0);
  }

  /** A comparison that {@code other} made, over this instance's columns. */
  Comparison adopt(Comparison comparison, Comparisons other) {
    return new Comparison(
        adopt(comparison.first(), other), comparison.operator(), adopt(comparison.second(), other));
  }

  private Operand adopt(Operand operand, Comparisons other) {
    Expr base = other.side(operand.side()).columns().column(operand.column());
    return new Operand(
        operand.side(),
        side(operand.side()).columns().require(base),
        operand.storedType(),
        operand.offset(),
        operand.roundsToFloat());
  }

  /** {@code b - a < 5} and {@code ABS(b - a) < 5}: on whole numbers, which lose nothing by it. */
  private List<Comparison> ofDifference(Expr value, Operator operator, Number bound) {
    if (!(value instanceof Expr.Call call)
        || !Shift.isWhole(call.type())
        || !(bound instanceof Integer || bound instanceof Long)) {
      return List.of();
    }
    List<Expr> operands = call.operands();
    if (call.name().equals("MINUS")) {
      return compare(operands.get(0), operator, operands.get(1), bound.longValue());
    }
    if (call.name().equalsIgnoreCase("ABS") && operator.boundsAbove()) {
      List<Comparison> both = new ArrayList<>(ofDifference(operands.get(0), operator, bound));
      both.addAll(ofDifference(operands.get(0), operator.mirrored(), -bound.longValue()));
      return both.size() == 2 && bound.longValue() != Long.MIN_VALUE ? both : List.of();
    }
    return List.of();
  }

  private List<Comparison> compare(Expr first, Operator operator, Expr second, long addedToSecond) {
    Operand a = operand(first, 0);
    Operand b = operand(second, addedToSecond);
    return a == null || b == null || a.side() == b.side()
        ? List.of()
        : List.of(new Comparison(a, operator, b));
  }

  /** Null unless the expression reads one side only, and has an order. */
  private @Nullable Operand operand(Expr expression, long added) {
    Set<Side> sides = EnumSet.noneOf(Side.class);
    Expr overSource =
        expression.substitute(
            column -> {
              boolean isLeft = column < left.width();
              sides.add(isLeft ? Side.LEFT : Side.RIGHT);
              return isLeft
                  ? left.columns().column(column)
                  : right.columns().column(column - left.width());
            });
    if (sides.size() != 1) {
      return null;
    }
    Side side = sides.iterator().next();
    Projection columns = side(side).columns();
    Shift plain = Shift.of(overSource, columns.source().schema());
    Shift shift = added == 0 ? plain : plain.plusWhole(added, 1);
    if (shift == null) {
      return null;
    }
    return Orders.comparableType(columns.typeOf(shift.base()))
        .map(
            type ->
                new Operand(
                    side,
                    columns.require(shift.base()),
                    type,
                    shift.offset(),
                    shift.roundsToFloat()))
        .orElse(null);
  }

  private JoinSide side(Side side) {
    return side == Side.LEFT ? left : right;
  }
}

package io.pinotsorted.planner.join;

import io.pinotsorted.planner.config.JoinOptions;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Expressions;
import java.math.BigInteger;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * An expression read as something to sort by, plus a constant.
 *
 * @param offset a {@code Long} where the sum is a whole number, otherwise a {@code Double}
 */
record Shift(Expr base, Number offset, boolean roundsToFloat) {

  /** Whatever cannot be taken apart is its own base. */
  static Shift of(Expr expression, DataSchema input) {
    Expr bare = Expressions.withoutExactCasts(expression, input);
    Shift shift = bare instanceof Expr.Call call ? takeApart(call, input) : null;
    return shift != null ? shift : new Shift(bare, 0L, false);
  }

  static boolean isWhole(ColumnDataType type) {
    return type == ColumnDataType.INT || type.getStoredType() == ColumnDataType.LONG;
  }

  /** The value of a numeric constant, or null. */
  static @Nullable Number constant(Expr expression) {
    return expression instanceof Expr.Literal literal && literal.value() instanceof Number number
        ? number
        : null;
  }

  /** Null unless the sum is still an exact one whose offset fits a long. */
  @Nullable Shift plusWhole(long amount, long times) {
    if (!(offset instanceof Long whole)) {
      return null;
    }
    BigInteger sum =
        BigInteger.valueOf(amount)
            .multiply(BigInteger.valueOf(times))
            .add(BigInteger.valueOf(whole));
    return sum.bitLength() < Long.SIZE ? new Shift(base, sum.longValue(), false) : null;
  }

  private static @Nullable Shift takeApart(Expr.Call call, DataSchema input) {
    List<Expr> operands = call.operands();
    return switch (call.name()) {
      case "PLUS" ->
          constant(operands.get(0)) != null
              ? sum(call, operands.get(1), operands.get(0), 1, input)
              : sum(call, operands.get(0), operands.get(1), 1, input);
      case "MINUS" -> sum(call, operands.get(0), operands.get(1), -1, input);
      case "TIMESTAMP_ADD" -> timestampAdd(operands, input);
      case Expressions.CAST -> cast(call.type(), operands.get(0), input);
      default -> null;
    };
  }

  private static @Nullable Shift cast(ColumnDataType to, Expr operand, DataSchema input) {
    ColumnDataType from = operand.typeIn(input);
    if (to == ColumnDataType.FLOAT && (isWhole(from) || from == ColumnDataType.DOUBLE)) {
      Shift exact = of(operand, input);
      return new Shift(exact.base(), exact.asDouble().offset(), true);
    }
    return to == ColumnDataType.DOUBLE && isWhole(from) ? of(operand, input).asDouble() : null;
  }

  private static @Nullable Shift sum(
      Expr.Call call, Expr term, Expr addend, int sign, DataSchema input) {
    Number amount = constant(addend);
    if (amount == null) {
      return null;
    }
    ColumnDataType type = call.type();
    if (isWhole(type)) {
      return of(term, input).plusWhole(amount.longValue(), sign);
    }
    return of(term, input).plusFraction(sign * amount.doubleValue(), type == ColumnDataType.FLOAT);
  }

  private static @Nullable Shift timestampAdd(List<Expr> operands, DataSchema input) {
    Number amount = constant(operands.get(1));
    Long millis =
        operands.get(0) instanceof Expr.Literal unit
            ? JoinOptions.millisIn(String.valueOf(unit.value()))
            : null;
    return amount == null || millis == null
        ? null
        : of(operands.get(2), input).plusWhole(amount.longValue(), millis);
  }

  /** Adding -0.0 changes no value, but has the join compare as doubles. */
  private Shift asDouble() {
    return new Shift(base, offset.doubleValue() == 0 ? -0.0 : offset.doubleValue(), false);
  }

  /** Null after an earlier offset, as two roundings are not one. */
  private @Nullable Shift plusFraction(double amount, boolean toFloat) {
    return offset.doubleValue() == 0 && !roundsToFloat && Double.isFinite(amount)
        ? new Shift(base, amount, toFloat)
        : null;
  }
}

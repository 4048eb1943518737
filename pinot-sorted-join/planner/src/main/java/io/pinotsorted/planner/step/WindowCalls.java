package io.pinotsorted.planner.step;

import io.pinotsorted.core.window.Frame;
import io.pinotsorted.core.window.WindowCall;
import io.pinotsorted.core.window.WindowCall.Kind;
import io.pinotsorted.planner.tree.Expr;
import java.math.BigDecimal;
import java.util.List;
import org.apache.commons.lang3.Validate;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Pinot's window functions, in the core's terms. */
public final class WindowCalls {
  private WindowCalls() {}

  /** Throws {@link IllegalArgumentException} if one of them is best left to Pinot. */
  public static List<WindowCall> of(List<Expr.Call> calls, Frame frame, DataSchema input) {
    return calls.stream().map(call -> of(call, frame, input, call.type().getStoredType())).toList();
  }

  private static WindowCall of(Expr.Call call, Frame frame, DataSchema input, ColumnDataType type) {
    Validate.isTrue(!call.distinct() && type != ColumnDataType.UNKNOWN);
    boolean skips = call.ignoresNulls();
    return switch (call.name()) {
      case "ROW_NUMBER", "RANK", "DENSE_RANK" -> WindowCall.rank(Kind.valueOf(call.name()));
      case "NTILE" -> WindowCall.tiles(count(call, 0, 1), type);
      case "COUNT" -> reading(Kind.COUNT, call, frame, input, type);
      case "SUM", "SUM0", "$SUM0" -> reading(Kind.SUM, call, frame, input, type);
      case "AVG", "MIN", "MAX" -> reading(Kind.valueOf(call.name()), call, frame, input, type);
      case "BOOLAND" -> reading(Kind.BOOL_AND, call, frame, input, type);
      case "BOOLOR" -> reading(Kind.BOOL_OR, call, frame, input, type);
      case "FIRST_VALUE" ->
          reading(skips ? Kind.FIRST_NOT_NULL : Kind.FIRST, call, frame, input, type);
      case "LAST_VALUE" ->
          reading(skips ? Kind.LAST_NOT_NULL : Kind.LAST, call, frame, input, type);
      case "LAG", "LEAD" -> {
        Validate.isTrue(!skips);
        long offset = (call.name().equals("LAG") ? -1L : 1L) * count(call, 1, 0);
        yield reading(Kind.FIRST, call, Frame.rows(offset, offset), input, type);
      }
      default -> throw new IllegalArgumentException("No window function " + call.name());
    };
  }

  private static WindowCall reading(
      Kind kind, Expr.Call call, Frame frame, DataSchema input, ColumnDataType type) {
    List<Expr> operands = call.operands();
    Expr argument = operands.isEmpty() ? new Expr.Literal(ColumnDataType.INT, 1) : operands.get(0);
    Object whenEmpty = operands.size() > 2 ? constant(operands.get(2), type) : null;
    if (argument instanceof Expr.Column column) {
      WindowCall reads = new WindowCall(kind, column.index(), null, frame, type, whenEmpty);
      Validate.isTrue(reads.takes(input.getColumnDataType(column.index()).getStoredType()));
      return reads;
    }
    Object value = kind == Kind.COUNT ? literal(argument).value() : constant(argument, type);
    WindowCall reads = new WindowCall(kind, -1, value, frame, type, whenEmpty);
    Validate.isTrue(reads.takes(type));
    return reads;
  }

  /** It is 1 if the call has no such operand. */
  private static int count(Expr.Call call, int operand, int least) {
    List<Expr> operands = call.operands();
    Object value = operand < operands.size() ? literal(operands.get(operand)).value() : 1;
    if (value instanceof Integer count && count >= least) {
      return count;
    }
    throw new IllegalArgumentException("Not a count: " + value);
  }

  private static @Nullable Object constant(Expr operand, ColumnDataType type) {
    Expr.Literal literal = literal(operand);
    Object value = literal.value();
    if (value == null) {
      return null;
    }
    ColumnDataType own = literal.type().getStoredType();
    Validate.isTrue(own == type || (own.isNumber() && type.isNumber()));
    return own == type
        ? value
        : switch (type) {
          case INT -> ((Number) value).intValue();
          case LONG -> ((Number) value).longValue();
          case FLOAT -> ((Number) value).floatValue();
          case DOUBLE -> ((Number) value).doubleValue();
          default -> BigDecimal.valueOf(((Number) value).doubleValue());
        };
  }

  private static Expr.Literal literal(Expr operand) {
    Validate.isInstanceOf(Expr.Literal.class, operand);
    return (Expr.Literal) operand;
  }
}

package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.window.Frame;
import io.pinotsorted.core.window.WindowCall;
import io.pinotsorted.core.window.WindowCall.Kind;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.Validate;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
import org.apache.pinot.query.planner.logical.RexExpression.InputRef;
import org.apache.pinot.query.planner.logical.RexExpression.Literal;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.planner.plannode.WindowNode.WindowFrameType;
import org.apache.pinot.query.runtime.operator.utils.TypeUtils;
import org.jspecify.annotations.Nullable;

/** Pinot's window functions, in the core's terms. */
public final class WindowCalls {
  private WindowCalls() {}

  /** Pinot writes an unbounded end as the least or greatest int. */
  static Frame frameOf(WindowFrameType type, int lower, int upper) {
    return new Frame(
        type == WindowFrameType.RANGE,
        lower == Integer.MIN_VALUE ? -Frame.UNBOUNDED : lower,
        upper == Integer.MAX_VALUE ? Frame.UNBOUNDED : upper);
  }

  /** Throws {@link IllegalArgumentException} if one of them is best left to Pinot. */
  public static List<WindowCall> of(WindowNode node) {
    Frame frame = frameOf(node.getWindowFrameType(), node.getLowerBound(), node.getUpperBound());
    return of(
        node.getAggCalls(), frame, node.getInputs().get(0).getDataSchema(), node.getDataSchema());
  }

  static List<WindowCall> of(
      List<FunctionCall> calls, Frame frame, DataSchema input, DataSchema output) {
    return IntStream.range(0, calls.size())
        .mapToObj(
            i ->
                of(
                    calls.get(i),
                    frame,
                    input,
                    output.getColumnDataType(input.size() + i).getStoredType()))
        .toList();
  }

  static WindowCall of(FunctionCall call, Frame frame, DataSchema input, ColumnDataType type) {
    Validate.isTrue(!call.isDistinct() && type != ColumnDataType.UNKNOWN);
    boolean skips = call.isIgnoreNulls();
    return switch (call.getFunctionName()) {
      case "ROW_NUMBER", "RANK", "DENSE_RANK" ->
          WindowCall.rank(Kind.valueOf(call.getFunctionName()));
      case "NTILE" -> WindowCall.tiles(count(call, 0, 1), type);
      case "COUNT" -> reading(Kind.COUNT, call, frame, input, type);
      case "SUM", "SUM0", "$SUM0" -> reading(Kind.SUM, call, frame, input, type);
      case "AVG", "MIN", "MAX" ->
          reading(Kind.valueOf(call.getFunctionName()), call, frame, input, type);
      case "BOOLAND" -> reading(Kind.BOOL_AND, call, frame, input, type);
      case "BOOLOR" -> reading(Kind.BOOL_OR, call, frame, input, type);
      case "FIRST_VALUE" ->
          reading(skips ? Kind.FIRST_NOT_NULL : Kind.FIRST, call, frame, input, type);
      case "LAST_VALUE" ->
          reading(skips ? Kind.LAST_NOT_NULL : Kind.LAST, call, frame, input, type);
      case "LAG", "LEAD" -> {
        Validate.isTrue(!skips);
        long offset = (call.getFunctionName().equals("LAG") ? -1L : 1L) * count(call, 1, 0);
        yield reading(Kind.FIRST, call, Frame.rows(offset, offset), input, type);
      }
      default -> throw new IllegalArgumentException("No window function " + call.getFunctionName());
    };
  }

  private static WindowCall reading(
      Kind kind, FunctionCall call, Frame frame, DataSchema input, ColumnDataType type) {
    List<RexExpression> operands = call.getFunctionOperands();
    RexExpression argument =
        operands.isEmpty() ? new Literal(ColumnDataType.INT, 1) : operands.get(0);
    Object whenEmpty = operands.size() > 2 ? constant(operands.get(2), type) : null;
    if (argument instanceof InputRef column) {
      WindowCall reads = new WindowCall(kind, column.getIndex(), null, frame, type, whenEmpty);
      Validate.isTrue(reads.takes(input.getColumnDataType(column.getIndex()).getStoredType()));
      return reads;
    }
    Object value = kind == Kind.COUNT ? literal(argument).getValue() : constant(argument, type);
    WindowCall reads = new WindowCall(kind, -1, value, frame, type, whenEmpty);
    Validate.isTrue(reads.takes(type));
    return reads;
  }

  /** It is 1 if the call has no such operand. */
  private static int count(FunctionCall call, int operand, int least) {
    List<RexExpression> operands = call.getFunctionOperands();
    Object value = operand < operands.size() ? literal(operands.get(operand)).getValue() : 1;
    if (value instanceof Integer count && count >= least) {
      return count;
    }
    throw new IllegalArgumentException("Not a count: " + value);
  }

  private static @Nullable Object constant(RexExpression operand, ColumnDataType type) {
    Literal literal = literal(operand);
    Object value = literal.getValue();
    if (value == null) {
      return null;
    }
    ColumnDataType own = literal.getDataType().getStoredType();
    Validate.isTrue(own == type || (own.isNumber() && type.isNumber()));
    return TypeUtils.convert(value, type);
  }

  private static Literal literal(RexExpression operand) {
    Validate.isInstanceOf(Literal.class, operand);
    return (Literal) operand;
  }
}

package io.pinotsorted.multistage.plan;

import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
import org.apache.pinot.query.planner.logical.RexExpression.InputRef;
import org.apache.pinot.query.planner.logical.RexExpression.Literal;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.UnnestNode;
import org.apache.pinot.spi.utils.BooleanUtils;

/** What the rewrite needs to know of, and do to, Pinot's expressions. */
public final class Expressions {
  static final String CAST = "CAST";

  private Expressions() {}

  public static ColumnDataType typeOf(RexExpression expression, DataSchema input) {
    if (expression instanceof InputRef reference) {
      return input.getColumnDataType(reference.getIndex());
    }
    return expression instanceof Literal literal
        ? literal.getDataType()
        : ((FunctionCall) expression).getDataType();
  }

  /**
   * Pinot also plans an unnest, of a single value, for a correlated subquery that it cannot turn
   * into a join.
   */
  public static boolean unnestsArrays(PlanNode node) {
    return node instanceof UnnestNode unnest
        && unnest.getArrayExprs().stream()
            .allMatch(it -> typeOf(it, node.getInputs().get(0).getDataSchema()).isArray());
  }

  static boolean isNeverTrue(RexExpression condition) {
    return condition instanceof Literal literal
        && !BooleanUtils.isTrueInternalValue(literal.getValue());
  }

  /** References to the first {@code count} columns. */
  static List<RexExpression> firstColumns(int count) {
    return IntStream.range(0, count).<RexExpression>mapToObj(InputRef::new).toList();
  }

  /** The columns that they refer to. */
  static BitSet columnsIn(List<? extends RexExpression> expressions) {
    BitSet columns = new BitSet();
    for (RexExpression expression : expressions) {
      if (expression instanceof InputRef reference) {
        columns.set(reference.getIndex());
      } else if (expression instanceof FunctionCall call) {
        columns.or(columnsIn(call.getFunctionOperands()));
      }
    }
    return columns;
  }

  /** Replaces each reference to a column. */
  static RexExpression substitute(RexExpression expression, IntFunction<RexExpression> column) {
    if (expression instanceof InputRef reference) {
      return column.apply(reference.getIndex());
    }
    if (expression instanceof FunctionCall call) {
      return new FunctionCall(
          call.getDataType(),
          call.getFunctionName(),
          call.getFunctionOperands().stream().map(operand -> substitute(operand, column)).toList());
    }
    return expression;
  }

  static RexExpression cast(RexExpression expression, ColumnDataType type) {
    return new FunctionCall(
        type, CAST, List.of(expression, new Literal(ColumnDataType.STRING, type.name())));
  }

  /** Strips the casts that keep distinct values distinct and in order, such as INT to BIGINT. */
  static RexExpression withoutExactCasts(RexExpression expression, DataSchema input) {
    if (expression instanceof FunctionCall call && call.getFunctionName().equals(CAST)) {
      RexExpression operand = call.getFunctionOperands().get(0);
      if (isExact(typeOf(operand, input), call.getDataType())) {
        return withoutExactCasts(operand, input);
      }
    }
    return expression;
  }

  private static boolean isExact(ColumnDataType from, ColumnDataType to) {
    return from == to
        || switch (to) {
          case LONG, TIMESTAMP ->
              from == ColumnDataType.INT || from.getStoredType() == ColumnDataType.LONG;
          case DOUBLE -> from == ColumnDataType.INT || from == ColumnDataType.FLOAT;
          case BIG_DECIMAL -> from == ColumnDataType.INT || from == ColumnDataType.LONG;
          default -> false;
        };
  }
}

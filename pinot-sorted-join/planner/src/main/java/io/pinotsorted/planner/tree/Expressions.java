package io.pinotsorted.planner.tree;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.ColumnSource;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FunctionContext;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.common.utils.request.RequestUtils;
import org.apache.pinot.core.query.aggregation.function.AggregationFunctionFactory;
import org.apache.pinot.spi.utils.BooleanUtils;
import org.apache.pinot.spi.utils.ByteArray;

/** What the planner needs to know of, and do to, expressions. */
public final class Expressions {
  public static final String CAST = "CAST";

  private Expressions() {}

  /** The terms that must all hold. */
  public static List<Expr> conjuncts(List<Expr> conditions) {
    List<Expr> terms = new ArrayList<>();
    for (Expr condition : conditions) {
      List<Expr> operands = condition.operandsOf("AND");
      terms.addAll(operands.isEmpty() ? List.of(condition) : conjuncts(operands));
    }
    return terms;
  }

  public static boolean isNeverTrue(Expr condition) {
    return condition instanceof Expr.Literal literal
        && !BooleanUtils.isTrueInternalValue(literal.value());
  }

  /** References to the first {@code count} columns. */
  public static List<Expr> firstColumns(int count) {
    return IntStream.range(0, count).<Expr>mapToObj(Expr.Column::new).toList();
  }

  /** The columns that they refer to. */
  public static BitSet columnsIn(List<? extends Expr> expressions) {
    BitSet columns = new BitSet();
    for (Expr expression : expressions) {
      if (expression instanceof Expr.Column column) {
        columns.set(column.index());
      } else if (expression instanceof Expr.Call call) {
        columns.or(columnsIn(call.operands()));
      }
    }
    return columns;
  }

  public static int callsIn(List<Expr> expressions) {
    return expressions.stream()
        .mapToInt(it -> it instanceof Expr.Call call ? 1 + callsIn(call.operands()) : 0)
        .sum();
  }

  public static Expr cast(Expr expression, ColumnDataType type) {
    return new Expr.Call(
        type, CAST, List.of(expression, new Expr.Literal(ColumnDataType.STRING, type.name())));
  }

  /** Strips the casts that keep distinct values distinct and in order, such as INT to BIGINT. */
  public static Expr withoutExactCasts(Expr expression, DataSchema input) {
    List<Expr> operands = expression.operandsOf(CAST);
    return !operands.isEmpty() && isExact(operands.get(0).typeIn(input), expression.typeIn(input))
        ? withoutExactCasts(operands.get(0), input)
        : expression;
  }

  /** As Pinot's single-stage functions take it. */
  public static ExpressionContext toContext(
      Expr expression, IntFunction<ExpressionContext> column) {
    if (expression instanceof Expr.Column reference) {
      return column.apply(reference.index());
    }
    if (expression instanceof Expr.Call call) {
      return ExpressionContext.forFunction(
          new FunctionContext(
              FunctionContext.Type.TRANSFORM,
              RequestUtils.canonicalizeFunctionName(call.name()),
              call.operands().stream().map(it -> toContext(it, column)).toList()));
    }
    Expr.Literal literal = (Expr.Literal) expression;
    Object value = literal.value();
    if (value instanceof ByteArray bytes) {
      value = bytes.getBytes();
    } else if (value != null && literal.type() == ColumnDataType.BOOLEAN) {
      value = BooleanUtils.isTrueInternalValue(value);
    }
    return ExpressionContext.forLiteral(
        value == null ? RequestUtils.getNullLiteral() : RequestUtils.getLiteral(value));
  }

  /** The function that Pinot's own operator would use for a call. Throws if there is none. */
  public static Aggregate toAggregate(Expr.Call call) {
    List<ExpressionContext> arguments =
        call.operands().isEmpty()
            ? List.of(ExpressionContext.forIdentifier("*"))
            : call.operands().stream().map(it -> toContext(it, ColumnSource::argument)).toList();
    return new Aggregate(
        AggregationFunctionFactory.getAggregationFunction(
            new FunctionContext(FunctionContext.Type.AGGREGATION, call.name(), arguments), true));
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

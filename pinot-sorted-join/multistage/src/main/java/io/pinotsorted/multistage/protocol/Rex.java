package io.pinotsorted.multistage.protocol;

import io.pinotsorted.planner.tree.Expr;
import java.util.List;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.UnnestNode;

/** Converts between Pinot's expressions and the planner's. */
public final class Rex {
  private Rex() {}

  public static Expr read(RexExpression expression) {
    if (expression instanceof RexExpression.FunctionCall call) {
      return new Expr.Call(
          call.getDataType(),
          call.getFunctionName(),
          read(call.getFunctionOperands()),
          call.isDistinct(),
          call.isIgnoreNulls());
    }
    return expression instanceof RexExpression.Literal literal
        ? new Expr.Literal(literal.getDataType(), literal.getValue())
        : new Expr.Column(((RexExpression.InputRef) expression).getIndex());
  }

  public static List<Expr> read(List<? extends RexExpression> expressions) {
    return expressions.stream().map(Rex::read).toList();
  }

  public static List<Expr.Call> readCalls(List<RexExpression.FunctionCall> calls) {
    return calls.stream().map(call -> (Expr.Call) read(call)).toList();
  }

  public static RexExpression write(Expr expression) {
    if (expression instanceof Expr.Call call) {
      return new RexExpression.FunctionCall(
          call.type(), call.name(), write(call.operands()), call.distinct(), call.ignoresNulls());
    }
    return expression instanceof Expr.Literal literal
        ? new RexExpression.Literal(literal.type(), literal.value())
        : new RexExpression.InputRef(((Expr.Column) expression).index());
  }

  public static List<RexExpression> write(List<? extends Expr> expressions) {
    return expressions.stream().map(Rex::write).toList();
  }

  public static List<RexExpression.FunctionCall> writeCalls(List<Expr.Call> calls) {
    return asCalls(write(calls));
  }

  static List<RexExpression.FunctionCall> asCalls(List<RexExpression> calls) {
    return calls.stream().map(RexExpression.FunctionCall.class::cast).toList();
  }

  /**
   * Pinot also plans an unnest, of a single value, for a correlated subquery that it cannot turn
   * into a join.
   */
  public static boolean unnestsArrays(PlanNode node) {
    return node instanceof UnnestNode unnest
        && read(unnest.getArrayExprs()).stream()
            .allMatch(it -> it.typeIn(node.getInputs().get(0).getDataSchema()).isArray());
  }
}

package io.pinotsorted.planner.plan;

import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Orders;
import java.util.regex.Pattern;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.segment.spi.AggregationFunctionType;

/** Marks where columns end: between a node that gives batches, and an operator of Pinot's. */
final class Outputs {
  /**
   * Pinot converts between text and numbers only when it reads rows, so columns go only to the
   * functions that are known to ask for a value as what it is.
   */
  private static final Pattern OF_NUMBERS =
      Pattern.compile(
          "(SUM|MIN|MAX)(0|INT|LONG)?|AVG|MINMAXRANGE|DISTINCT(SUM|AVG)|BOOL(AND|OR)|(VAR|STDDEV|COVAR)(POP|SAMP)"
              + "|PERCENTILE(EST|TDIGEST|KLL)?");

  private static final Pattern OF_ANY_TYPE =
      Pattern.compile("COUNT|DISTINCTCOUNT(HLL|HLLPLUS|BITMAP)?");

  private Outputs() {}

  /** {@code input} as an operator of Pinot's must have it. */
  static Node to(Operator reader, Node input) {
    return input.givesBatches()
        ? input.then(
            new Operator.Own(
                new Step.Output(
                    reader instanceof Operator.GroupBy groups
                        && readsColumns(groups, input.schema()))))
        : input;
  }

  static boolean readsColumns(Operator.GroupBy groups, DataSchema input) {
    return (groups.half() == Operator.GroupBy.Half.FIRST
            || groups.half() == Operator.GroupBy.Half.BOTH)
        && Orders.areComparable(Orders.ascending(input, groups.keys()))
        && groups.calls().stream().allMatch(call -> readsColumns(call, input));
  }

  private static boolean readsColumns(Expr.Call call, DataSchema input) {
    String name =
        AggregationFunctionType.getNormalizedAggregationFunctionName(call.name()).replace("$", "");
    boolean anyType = OF_ANY_TYPE.matcher(name).matches();
    return (anyType || OF_NUMBERS.matcher(name).matches())
        && call.operands().stream()
            .filter(Expr.Column.class::isInstance)
            .map(operand -> operand.typeIn(input).getStoredType())
            .allMatch(type -> type.isNumber() || (anyType && type == ColumnDataType.STRING));
  }
}

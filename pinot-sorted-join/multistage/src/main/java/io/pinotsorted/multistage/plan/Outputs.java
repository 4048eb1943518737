package io.pinotsorted.multistage.plan;

import io.pinotsorted.multistage.protocol.Collations;
import io.pinotsorted.multistage.protocol.OperatorNode;
import io.pinotsorted.multistage.protocol.OutputMark;
import io.pinotsorted.multistage.protocol.SortedJoinNode;
import java.util.regex.Pattern;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
import org.apache.pinot.query.planner.logical.RexExpression.InputRef;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.FilterNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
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

  /** Whether the plugin can apply it to batches, in the sequence of their rows. */
  static boolean isStep(PlanNode node) {
    return node instanceof ProjectNode
        || node instanceof FilterNode
        || Expressions.unnestsArrays(node);
  }

  /** {@code input} as {@code reader} must have it. */
  static PlanNode to(PlanNode reader, PlanNode input) {
    if (isStep(reader) || !givesBatches(input)) {
      return input;
    }
    boolean columns =
        reader instanceof AggregateNode aggregate && readsColumns(aggregate, input.getDataSchema());
    return (columns ? OutputMark.KEEP_COLUMNS : OutputMark.MAKE_ROWS).above(input);
  }

  static boolean givesBatches(PlanNode node) {
    return node instanceof SortedJoinNode
        || node instanceof OperatorNode
        || (isStep(node) && givesBatches(node.getInputs().get(0)));
  }

  static boolean readsColumns(AggregateNode aggregate, DataSchema input) {
    return !aggregate.getAggType().isInputIntermediateFormat()
        && aggregate.getGroupKeys().stream()
            .allMatch(key -> Collations.comparableType(input.getColumnDataType(key)).isPresent())
        && aggregate.getAggCalls().stream().allMatch(call -> readsColumns(call, input));
  }

  private static boolean readsColumns(FunctionCall call, DataSchema input) {
    String name =
        AggregationFunctionType.getNormalizedAggregationFunctionName(call.getFunctionName())
            .replace("$", "");
    boolean anyType = OF_ANY_TYPE.matcher(name).matches();
    return (anyType || OF_NUMBERS.matcher(name).matches())
        && call.getFunctionOperands().stream()
            .filter(InputRef.class::isInstance)
            .map(operand -> Expressions.typeOf(operand, input).getStoredType())
            .allMatch(type -> type.isNumber() || (anyType && type == ColumnDataType.STRING));
  }
}

package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.config.Exactness;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.pinot.calcite.rel.hint.PinotHintOptions;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.logical.RexExpression.FunctionCall;
import org.apache.pinot.query.planner.logical.RexExpression.InputRef;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.AggregateNode.AggType;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;

/**
 * Pinot works out sums, minimums and maximums in doubles, whatever their type, and may be set to
 * trim groups. This gives a plan functions that keep every digit, and takes out the trimming.
 */
final class ExactAggregates {
  private static final Map<String, String> OF_LONGS =
      Map.of("SUM", "SUMLONG", "SUM0", "SUMLONG", "MIN", "MINLONG", "MAX", "MAXLONG");
  private static final Map<String, String> OF_DECIMALS =
      Map.of("SUM", "SUMPRECISION", "SUM0", "SUMPRECISION");

  private final Stages stages;
  private final boolean mayTrim;

  private ExactAggregates(Stages stages, boolean mayTrim) {
    this.stages = stages;
    this.mayTrim = mayTrim;
  }

  static void apply(DispatchablePlanContext context) {
    ExactAggregates edit =
        new ExactAggregates(
            new Stages(context),
            Exactness.allowsTrimming(context.getPlannerContext().getOptions()));
    for (MailboxSendNode send : Stages.sends(context)) {
      edit.stages.setInput(send, edit.rewrite(send.getInputs().get(0)));
    }
  }

  /** Only the half that gives the results knows their types, so it edits the other half too. */
  private PlanNode rewrite(PlanNode planned) {
    PlanNode node =
        Stages.withInputs(planned, planned.getInputs().stream().map(this::rewrite).toList());
    if (!(node instanceof AggregateNode last) || last.getAggType().isOutputIntermediateFormat()) {
      return node;
    }
    if (last.getAggType() != AggType.FINAL) {
      return exact(last, last, last.getDataSchema());
    }
    MailboxReceiveNode receive = (MailboxReceiveNode) last.getInputs().get(0);
    AggregateNode first = (AggregateNode) Stages.sentTo(receive);
    stages.setInput(receive.getSender(), exact(first, first, last.getDataSchema()));
    return exact(last, first, last.getDataSchema());
  }

  /** {@code first} is the half that reads the rows. */
  private AggregateNode exact(AggregateNode node, AggregateNode first, DataSchema results) {
    List<FunctionCall> calls = new ArrayList<>(node.getAggCalls());
    ColumnDataType[] types = node.getDataSchema().getColumnDataTypes().clone();
    for (int i = 0, column = node.getGroupKeys().size(); i < calls.size(); i++, column++) {
      FunctionCall call = calls.get(i);
      ColumnDataType result = results.getColumnDataType(column);
      String name =
          result == ColumnDataType.LONG && !readsQuotients(first, i)
              ? OF_LONGS.get(call.getFunctionName())
              : result == ColumnDataType.BIG_DECIMAL
                  ? OF_DECIMALS.get(call.getFunctionName())
                  : null;
      if (name != null) {
        boolean partial =
            node.getAggType().isOutputIntermediateFormat() && !node.isLeafReturnFinalResult();
        types[column] =
            partial && result == ColumnDataType.BIG_DECIMAL ? ColumnDataType.OBJECT : result;
        calls.set(
            i,
            new FunctionCall(
                types[column],
                name,
                call.getFunctionOperands(),
                call.isDistinct(),
                call.isIgnoreNulls()));
      }
    }
    boolean trims = mayTrim || asksToTrim(node);
    return calls.equals(node.getAggCalls()) && (trims || node.getLimit() == 0)
        ? node
        : new AggregateNode(
            node.getStageId(),
            new DataSchema(node.getDataSchema().getColumnNames(), types),
            node.getNodeHint(),
            node.getInputs(),
            calls,
            node.getFilterArgs(),
            node.getGroupKeys(),
            node.getAggType(),
            node.isLeafReturnFinalResult(),
            trims ? node.getCollations() : List.of(),
            trims ? node.getLimit() : 0);
  }

  /**
   * Pinot's servers divide whole numbers in doubles, and sum the fractions too. Cutting each
   * quotient to a LONG would change what users see today.
   */
  private static boolean readsQuotients(AggregateNode node, int call) {
    return node.getInputs().get(0) instanceof ProjectNode project
        && node.getAggCalls().get(call).getFunctionOperands().stream()
            .anyMatch(
                it ->
                    it instanceof InputRef column
                        && divides(project.getProjects().get(column.getIndex())));
  }

  private static boolean divides(RexExpression value) {
    return value instanceof FunctionCall call
        && !call.getFunctionName().equals("CAST")
        && (call.getFunctionName().equals("DIVIDE")
            || call.getFunctionOperands().stream().anyMatch(ExactAggregates::divides));
  }

  private static boolean asksToTrim(AggregateNode node) {
    Map<String, String> hint =
        node.getNodeHint()
            .getHintOptions()
            .getOrDefault(PinotHintOptions.AGGREGATE_HINT_OPTIONS, Map.of());
    return Boolean.parseBoolean(hint.get(PinotHintOptions.AggregateOptions.IS_ENABLE_GROUP_TRIM))
        || hint.containsKey(PinotHintOptions.AggregateOptions.MSE_MIN_GROUP_TRIM_SIZE);
  }
}

package io.pinotsorted.multistage.plan;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.multistage.protocol.PrivateField;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Sarg;
import org.apache.pinot.query.planner.logical.PinotLogicalQueryPlanner;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.spi.utils.CommonConstants;

/**
 * Calcite folds {@code k IS NULL OR k > 5} into one search that says what a null gives, and Pinot
 * translates only its ranges. This spells the null test out, and has Pinot translate again.
 */
final class LostNullTests extends RexShuttle {
  private final RexBuilder builder;

  private LostNullTests(RexBuilder builder) {
    this.builder = builder;
  }

  /** Edits the stages below {@code root} in place. */
  static void restore(PlanNode root, DispatchablePlanContext context) {
    RelNode planned =
        Objects.requireNonNull(context.getPlannerContext().getRelTraitPlanner().getRoot())
            .stripped();
    RelNode mended = new LostNullTests(planned.getCluster().getRexBuilder()).spellOut(planned);
    if (mended.equals(planned)) {
      return;
    }
    if (PlanAdapter.hasSpool(context)) {
      // It may stand for two stages that differ only in such a test.
      throw SortedError.SORTED_INCOMPLETE_RESULT.exception(
          "Pinot's plan has a spool, and has lost a null test");
    }
    String hash = CommonConstants.Broker.DEFAULT_BROKER_DEFAULT_HASH_FUNCTION;
    graft(
        root,
        PinotLogicalQueryPlanner.makePlan(RelRoot.of(mended, SqlKind.SELECT), null, false, hash)
            .getSubPlanRoot()
            .getFragmentRoot());
  }

  @Override
  public RexNode visitCall(RexCall original) {
    RexNode visited = super.visitCall(original);
    if (!(visited instanceof RexCall call) || !call.isA(SqlKind.SEARCH)) {
      return visited;
    }
    RexNode value = call.getOperands().get(0);
    RexLiteral argument = (RexLiteral) call.getOperands().get(1);
    Sarg<?> search = Objects.requireNonNull(argument.getValueAs(Sarg.class));
    if (search.nullAs == RexUnknownAs.UNKNOWN || !value.getType().isNullable()) {
      return call;
    }
    // The search stays, as Pinot reads it for its ranges alone.
    boolean takesNull = search.nullAs == RexUnknownAs.TRUE;
    RexNode test =
        builder.makeCall(
            takesNull ? SqlStdOperatorTable.IS_NULL : SqlStdOperatorTable.IS_NOT_NULL, value);
    return builder.makeCall(
        call.getType(),
        takesNull ? SqlStdOperatorTable.OR : SqlStdOperatorTable.AND,
        List.of(test, call));
  }

  private RelNode spellOut(RelNode node) {
    List<RelNode> inputs = node.getInputs().stream().map(this::spellOut).toList();
    return (inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs))
        .accept(this);
  }

  /** The two have one shape. Pinot knows its exchanges by identity, so those stay. */
  private static PlanNode graft(PlanNode planned, PlanNode mended) {
    if (planned instanceof MailboxReceiveNode receive) {
      MailboxSendNode send = receive.getSender();
      PrivateField.PLAN_NODE_INPUTS.set(
          send, graftInputs(send, ((MailboxReceiveNode) mended).getSender()));
    }
    return planned.getInputs().isEmpty()
        ? planned
        : mended.withInputs(graftInputs(planned, mended));
  }

  private static List<PlanNode> graftInputs(PlanNode planned, PlanNode mended) {
    List<PlanNode> inputs = new ArrayList<>();
    for (PlanNode input : planned.getInputs()) {
      inputs.add(graft(input, mended.getInputs().get(inputs.size())));
    }
    return inputs;
  }
}

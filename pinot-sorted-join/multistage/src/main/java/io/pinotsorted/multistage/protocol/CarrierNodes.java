package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.planner.config.JoinHint;
import io.pinotsorted.planner.config.PlanError;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.step.StepCodec;
import io.pinotsorted.planner.tree.Expr;
import io.pinotsorted.planner.tree.Operator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelDistribution;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.calcite.rel.logical.PinotRelExchangeType;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.SetOpNode;
import org.apache.pinot.query.planner.plannode.WindowNode;
import org.apache.pinot.query.runtime.plan.MultiStageQueryStats;
import org.jspecify.annotations.Nullable;

/**
 * Makes the nodes of Pinot's that carry the plugin's steps, and reads them again on a server. Each
 * has its step in a hint.
 */
public final class CarrierNodes {
  public static final Map<Operator.Exchange.Distribution, RelDistribution.Type> DISTRIBUTIONS =
      Map.of(
          Operator.Exchange.Distribution.HASH, RelDistribution.Type.HASH_DISTRIBUTED,
          Operator.Exchange.Distribution.BROADCAST, RelDistribution.Type.BROADCAST_DISTRIBUTED,
          Operator.Exchange.Distribution.LOCAL, RelDistribution.Type.SINGLETON,
          Operator.Exchange.Distribution.RANDOM, RelDistribution.Type.RANDOM_DISTRIBUTED);

  /** Calcite drops hints that it does not know, so no query can forge this one. */
  private static final String HINT = "sortedPlan";

  /**
   * A call to a function that does not exist. The plugin's operators ignore it. Pinot's own refuse
   * it by name, so a server without the plugin says what it lacks, and signs that.
   */
  private static final RexExpression GUARD =
      new RexExpression.FunctionCall(
          ColumnDataType.BOOLEAN,
          PlanError.SORTED_SERVER_PLUGIN_MISSING.name() + Signature.OWN,
          List.of());

  private CarrierNodes() {}

  /**
   * What a node says of its step.
   *
   * @param line is shown in an explain
   * @param statisticsStage as in {@link StatisticsStages}
   */
  public record Label(String line, int statisticsStage) {}

  /** Of the nodes that reach a factory, a window is the one that Pinot never folds into a leaf. */
  private static final class StepNode extends WindowNode {
    private final String line;
    private @Nullable StatisticsStages statistics;

    StepNode(Step step, List<RexExpression> calls, DataSchema schema, PlanNode input, Label label) {
      super(
          input.getStageId(),
          schema,
          marked(PlanNode.NodeHint.EMPTY, step, label),
          List.of(input),
          List.of(),
          List.of(),
          Rex.asCalls(guarded(calls)),
          WindowNode.WindowFrameType.ROWS,
          0,
          0,
          List.of());
      this.line = label.line();
    }

    @Override
    public String explain() {
      return line;
    }
  }

  /** Null if the node is Pinot's own. Throws if the step is of another version. */
  public static @Nullable Step stepOf(PlanNode node) {
    Map<String, String> text = node.getNodeHint().getHintOptions().get(HINT);
    return text == null ? null : StepCodec.decode(text);
  }

  /** The functions of a step. */
  public static List<Expr.Call> callsOf(WindowNode node) {
    return Rex.readCalls(node.getAggCalls().subList(1, node.getAggCalls().size()));
  }

  /** The further conditions of a join of the plugin's. */
  public static List<RexExpression> residualOf(JoinNode node) {
    return node.getNonEquiConditions().subList(1, node.getNonEquiConditions().size());
  }

  public static JoinHint hintOf(JoinNode node) {
    return new JoinHint(node.getNodeHint().getHintOptions().getOrDefault(JoinHint.NAME, Map.of()));
  }

  public static PlanNode step(
      Step step, List<RexExpression> calls, DataSchema schema, PlanNode input, Label label) {
    return new StepNode(step, calls, schema, input, label);
  }

  /** The last step. It never leaves the broker, so it can keep an object for its operator. */
  public static PlanNode result(
      Step step, PlanNode input, String line, @Nullable StatisticsStages statistics) {
    StepNode node =
        new StepNode(
            step, List.of(), input.getDataSchema(), input, new Label(line, StatisticsStages.NONE));
    node.statistics = statistics;
    return node;
  }

  /** Hands the statistics of a whole query to those that its {@link #result} keeps. */
  public static MultiStageQueryStats reported(WindowNode result, MultiStageQueryStats stats) {
    if (result instanceof StepNode node && node.statistics != null) {
      node.statistics.report(stats);
    }
    return stats;
  }

  /** An explain cannot render the guard once servers have echoed it, so it gets a project. */
  public static PlanNode forExplain(DataSchema schema, PlanNode input, String line) {
    int last = input.getDataSchema().size() - 1;
    List<RexExpression> columns =
        IntStream.range(0, schema.size())
            .<RexExpression>mapToObj(column -> new RexExpression.InputRef(Math.min(column, last)))
            .toList();
    return new ProjectNode(
        input.getStageId(), schema, PlanNode.NodeHint.EMPTY, List.of(input), columns) {
      @Override
      public String explain() {
        return line;
      }
    };
  }

  /**
   * Servers act on its step and never on the user's hint, which also reaches them in plans that
   * nobody prepared. Pinot garbles the statistics of an ASOF strategy, so that becomes HASH.
   */
  public static PlanNode join(
      Step step,
      List<RexExpression> residual,
      DataSchema schema,
      List<PlanNode> inputs,
      JoinNode planned,
      Label label) {
    return new JoinNode(
        planned.getStageId(),
        schema,
        marked(
            PlanNode.NodeHint.EMPTY.with(
                JoinHint.NAME, hintOf(planned).withoutStrategy().options()),
            step,
            label),
        inputs,
        planned.getJoinType(),
        List.of(),
        List.of(),
        guarded(residual),
        planned.getJoinStrategy() == JoinNode.JoinStrategy.LOOKUP
            ? JoinNode.JoinStrategy.LOOKUP
            : JoinNode.JoinStrategy.HASH) {
      @Override
      public String explain() {
        return label.line();
      }
    };
  }

  /** It stays an aggregate, and so keeps its place in the statistics. */
  public static PlanNode firstHalf(
      Step.Groups step,
      List<RexExpression> calls,
      DataSchema schema,
      List<PlanNode> inputs,
      AggregateNode planned,
      Label label) {
    return new AggregateNode(
        planned.getStageId(),
        schema,
        marked(planned.getNodeHint(), step, label),
        inputs,
        Rex.asCalls(calls),
        step.filters(),
        step.keyColumns(),
        planned.getAggType(),
        /* leafReturnFinalResult= */ false,
        List.of(),
        /* limit= */ 0) {
      @Override
      public String explain() {
        return label.line();
      }
    };
  }

  /**
   * Pinot has no factory for a set operation, so a step stands above this and reads its receives.
   */
  public static PlanNode branches(SetOpNode planned, List<PlanNode> receives) {
    return new SetOpNode(
        planned.getStageId(),
        planned.getDataSchema(),
        PlanNode.NodeHint.EMPTY,
        receives,
        planned.getSetOpType(),
        planned.isAll()) {
      @Override
      public String explain() {
        return "INPUTS";
      }
    };
  }

  /**
   * A mailbox takes one reader, and Pinot builds its own receive before it asks any factory. That
   * operator refuses a range distribution before it touches a mailbox, so claiming one leaves the
   * mailboxes to the plugin. Rows are routed by the send, which keeps the true distribution.
   */
  public static PlanNode receive(
      int stage, DataSchema schema, MailboxSendNode send, KeyOrder order, String line) {
    return new MailboxReceiveNode(
        stage,
        schema,
        send.getStageId(),
        PinotRelExchangeType.STREAMING,
        RelDistribution.Type.RANGE_DISTRIBUTED,
        send.getKeys(),
        Collations.of(order.keys()),
        /* sort= */ false,
        /* sortedOnSender= */ !order.isNone() && !order.isRanged(),
        send) {
      @Override
      public String explain() {
        return line;
      }
    };
  }

  /** Servers see plain nodes, so they recognise a paced {@link #receive} by its fields. */
  public static boolean isPaced(PlanNode node) {
    return node instanceof MailboxReceiveNode receive
        && receive.getDistributionType() == RelDistribution.Type.RANGE_DISTRIBUTED;
  }

  public static KeyOrder orderOf(MailboxReceiveNode receive) {
    return new KeyOrder(
        Collations.toKeys(receive.getCollations(), receive.getDataSchema()),
        !receive.isSortedOnSender());
  }

  private static PlanNode.NodeHint marked(PlanNode.NodeHint hint, Step step, Label label) {
    return StatisticsStages.addTo(hint.with(HINT, StepCodec.encode(step)), label.statisticsStage());
  }

  private static List<RexExpression> guarded(List<RexExpression> expressions) {
    return ListUtils.union(List.of(GUARD), expressions);
  }
}

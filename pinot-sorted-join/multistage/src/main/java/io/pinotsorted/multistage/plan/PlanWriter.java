package io.pinotsorted.multistage.plan;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.stream.RowRange;
import io.pinotsorted.multistage.protocol.CarrierNodes;
import io.pinotsorted.multistage.protocol.Collations;
import io.pinotsorted.multistage.protocol.PrivateField;
import io.pinotsorted.multistage.protocol.Rex;
import io.pinotsorted.multistage.protocol.StatisticsStages;
import io.pinotsorted.planner.config.JoinHint;
import io.pinotsorted.planner.plan.Plan;
import io.pinotsorted.planner.step.Explain;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Node;
import io.pinotsorted.planner.tree.Operator;
import io.pinotsorted.planner.tree.Selections;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelDistribution;
import org.apache.pinot.calcite.rel.logical.PinotRelExchangeType;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.query.planner.PlanFragment;
import org.apache.pinot.query.planner.logical.RexExpression;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.planner.physical.DispatchablePlanMetadata;
import org.apache.pinot.query.planner.plannode.AggregateNode;
import org.apache.pinot.query.planner.plannode.FilterNode;
import org.apache.pinot.query.planner.plannode.JoinNode;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.ProjectNode;
import org.apache.pinot.query.planner.plannode.SetOpNode;
import org.apache.pinot.query.planner.plannode.SortNode;

/**
 * Writes the planner's plan into Pinot's stages. Their sends stay, as Pinot knows them by identity.
 */
final class PlanWriter {
  private static final int NONE = -1;

  private final DispatchablePlanContext context;
  private final boolean keepsMailboxes;
  private final Map<Node, Double> estimates;
  private final StatisticsStages statistics;
  private final Map<Integer, PlanFragment> fragments = new HashMap<>();
  private final Set<Integer> written = new HashSet<>();

  /** The stages of which some sender must shuffle its rows after all. */
  private final Set<Integer> shuffledInto = new HashSet<>();

  private PlanWriter(
      Plan plan,
      DispatchablePlanContext context,
      boolean keepsMailboxes,
      StatisticsStages statistics) {
    this.estimates = plan.estimates();
    this.statistics = statistics;
    this.context = context;
    this.keepsMailboxes = keepsMailboxes;
  }

  /** Returns the top of the broker's own stage. */
  static PlanNode write(
      Plan plan,
      PlanFragment root,
      DispatchablePlanContext context,
      boolean keepsMailboxes,
      StatisticsStages statistics) {
    PlanWriter writer = new PlanWriter(plan, context, keepsMailboxes, statistics);
    for (Deque<PlanFragment> left = new ArrayDeque<>(List.of(root)); !left.isEmpty(); ) {
      PlanFragment fragment = left.remove();
      if (writer.fragments.put(fragment.getFragmentId(), fragment) == null) {
        left.addAll(fragment.getChildren());
      }
    }
    PlanNode top = writer.write(plan.node(), root.getFragmentId());
    // A stage's senders must agree on each key's worker.
    for (int stage : writer.shuffledInto) {
      writer
          .fragment(stage)
          .getChildren()
          .forEach(sender -> writer.metadata(sender.getFragmentId()).setPrePartitioned(false));
    }
    return top;
  }

  private PlanNode write(Node node, int stage) {
    if (node.operator() instanceof Operator.Exchange exchange) {
      return receive(node, exchange, stage);
    }
    List<PlanNode> inputs = new ArrayList<>();
    for (Node input : node.inputs()) {
      inputs.add(write(input, stage));
    }
    PlanNode made =
        node.operator() instanceof Operator.Own own
            ? own(node, own, stage, inputs)
            : pinots(node, stage, inputs);
    made.setStageId(stage);
    return made;
  }

  private PlanNode own(Node node, Operator.Own own, int stage, List<PlanNode> inputs) {
    String line = Explain.line(node);
    long rows = Math.round(requireNonNull(estimates.get(node)));
    boolean scans = own.step() instanceof Step.Scan || own.step() instanceof Step.GroupScan;
    CarrierNodes.Label label =
        new CarrierNodes.Label(
            line + " estimatedRows=" + rows,
            statistics.assign(
                stage, scans ? line + " of " + Selections.scanName(node) : line, rows));
    List<RexExpression> expressions = Rex.write(own.expressions());
    if (node.origin() instanceof JoinNode planned) {
      return CarrierNodes.join(own.step(), expressions, node.schema(), inputs, planned, label);
    }
    if (node.origin() instanceof AggregateNode planned
        && own.step() instanceof Step.Groups groups) {
      return CarrierNodes.firstHalf(groups, expressions, node.schema(), inputs, planned, label);
    }
    PlanNode input =
        node.origin() instanceof SetOpNode planned
            ? CarrierNodes.branches(planned, inputs)
            : inputs.get(0);
    return step(own.step(), expressions, node.schema(), input, stage, label);
  }

  /** Only leaf stages are sent to servers to be explained. */
  private PlanNode step(
      Step step,
      List<RexExpression> calls,
      DataSchema schema,
      PlanNode input,
      int stage,
      CarrierNodes.Label label) {
    return PlanAdapter.isExplaining(context) && !metadata(stage).getScannedTables().isEmpty()
        ? CarrierNodes.forExplain(schema, input, label.line())
        : CarrierNodes.step(step, calls, schema, input, label);
  }

  @SuppressWarnings("NullAway") // Pinot takes a null match condition, but does not declare so.
  private static PlanNode pinots(Node node, int stage, List<PlanNode> inputs) {
    Operator operator = node.operator();
    DataSchema schema = node.schema();
    PlanNode planned = (PlanNode) node.origin();
    PlanNode.NodeHint hint = planned == null ? PlanNode.NodeHint.EMPTY : planned.getNodeHint();
    if (operator instanceof Operator.Project project) {
      return new ProjectNode(stage, schema, hint, inputs, Rex.write(project.columns()));
    } else if (operator instanceof Operator.Filter filter) {
      return new FilterNode(stage, schema, hint, inputs, Rex.write(filter.condition()));
    } else if (operator instanceof Operator.Sort sort && planned == null) {
      RowRange range = sort.range();
      return new SortNode(
          stage,
          schema,
          hint,
          inputs,
          Collations.of(sort.order()),
          range.end() < Integer.MAX_VALUE ? (int) (range.end() - range.start()) : NONE,
          range.start() > 0 ? (int) range.start() : NONE);
    } else if (operator instanceof Operator.GroupBy groups) {
      AggregateNode stock = (AggregateNode) planned;
      return new AggregateNode(
          stage,
          schema,
          hint,
          inputs,
          Rex.writeCalls(groups.calls()),
          groups.filters(),
          groups.keys(),
          stock == null ? AggregateNode.AggType.LEAF : stock.getAggType(),
          groups.finishesEarly(),
          groups.limit() > 0 ? stock.getCollations() : List.of(),
          groups.limit());
    } else if (operator instanceof Operator.Join join && planned instanceof JoinNode stock) {
      return new JoinNode(
          stage,
          schema,
          hint.with(JoinHint.NAME, join.hint().options()),
          inputs,
          stock.getJoinType(),
          stock.getLeftKeys(),
          stock.getRightKeys(),
          stock.getNonEquiConditions(),
          stock.getJoinStrategy(),
          stock.getMatchCondition());
    }
    return inputs.isEmpty() ? planned : planned.withInputs(inputs);
  }

  private PlanNode receive(Node node, Operator.Exchange exchange, int stage) {
    MailboxReceiveNode planned = (MailboxReceiveNode) node.origin();
    MailboxSendNode send =
        planned == null ? newLeafStage(node, exchange, stage) : planned.getSender();
    int sender = send.getStageId();
    if (written.add(sender)) {
      PlanNode input = write(node.input(), sender);
      PrivateField.PLAN_NODE_INPUTS.set(
          send,
          List.of(
              keepsMailboxes
                  ? step(
                      new Step.KeepMailboxes(),
                      List.of(),
                      input.getDataSchema(),
                      input,
                      sender,
                      new CarrierNodes.Label("KEEP_MAILBOXES", StatisticsStages.NONE))
                  : input));
    }
    if (send.isPrePartitioned() && !exchange.direct()) {
      shuffledInto.add(stage);
    }
    metadata(stage).setRequireSingleton(exchange.oneWorker());
    if (planned != null && exchange.kind() != Operator.Exchange.Kind.PACED) {
      return planned;
    }
    send.setDistributionType(
        requireNonNull(CarrierNodes.DISTRIBUTIONS.get(exchange.distribution())));
    PrivateField.SEND_KEYS.set(send, exchange.keys());
    return CarrierNodes.receive(
        stage,
        node.schema(),
        send,
        ((Operator.Own) node.input().operator()).step().order(),
        Explain.line(node));
  }

  /**
   * Moves a stage's scan to a new stage below it. Statistics need that to have the greater number.
   */
  private MailboxSendNode newLeafStage(Node node, Operator.Exchange exchange, int stage) {
    int leaf = Collections.max(fragments.keySet()) + 1;
    MailboxSendNode send =
        new MailboxSendNode(
            leaf,
            node.schema(),
            List.of(),
            stage,
            PinotRelExchangeType.STREAMING,
            RelDistribution.Type.HASH_DISTRIBUTED,
            exchange.keys(),
            false,
            List.of(),
            false,
            exchange.hashFunction());
    PlanFragment fragment = new PlanFragment(leaf, send, List.of());
    fragments.put(leaf, fragment);
    fragment(stage).getChildren().add(fragment);
    DispatchablePlanMetadata scanning = metadata(stage);
    DispatchablePlanMetadata joining = new DispatchablePlanMetadata();
    scanning.setPrePartitioned(false);
    context.getDispatchablePlanMetadataMap().putAll(Map.of(leaf, scanning, stage, joining));
    context.getDispatchablePlanStageRootMap().put(leaf, send);
    return send;
  }

  private PlanFragment fragment(int stage) {
    return requireNonNull(fragments.get(stage));
  }

  private DispatchablePlanMetadata metadata(int stage) {
    return requireNonNull(context.getDispatchablePlanMetadataMap().get(stage));
  }
}

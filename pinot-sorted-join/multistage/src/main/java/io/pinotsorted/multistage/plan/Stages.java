package io.pinotsorted.multistage.plan;

import io.pinotsorted.multistage.protocol.OperatorNode;
import io.pinotsorted.multistage.protocol.PrivateField;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlExplainFormat;
import org.apache.pinot.calcite.rel.logical.PinotRelExchangeType;
import org.apache.pinot.query.planner.physical.DispatchablePlanContext;
import org.apache.pinot.query.planner.physical.DispatchablePlanMetadata;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;
import org.apache.pinot.query.planner.plannode.PlanNode;

/** The edits that the rewrite makes to whole stages. */
public final class Stages {
  private final Map<Integer, DispatchablePlanMetadata> metadata;
  private final boolean explaining;

  Stages(DispatchablePlanContext context) {
    metadata = context.getDispatchablePlanMetadataMap();
    explaining = isExplaining(context);
  }

  public static boolean isExplaining(DispatchablePlanContext context) {
    // The only trace of EXPLAIN here: it sets a format, where a query leaves DOT.
    return context.getPlannerContext().getSqlExplainFormat() != SqlExplainFormat.DOT;
  }

  /** The root of every stage but the broker's. */
  static List<MailboxSendNode> sends(DispatchablePlanContext context) {
    return context.getDispatchablePlanStageRootMap().values().stream()
        .filter(MailboxSendNode.class::isInstance)
        .map(MailboxSendNode.class::cast)
        .toList();
  }

  /** The node itself if these are its inputs already. */
  @SuppressWarnings("ReferenceEquality") // Receives are equal even when their senders differ.
  static PlanNode withInputs(PlanNode node, List<PlanNode> inputs) {
    boolean same =
        IntStream.range(0, inputs.size()).allMatch(i -> inputs.get(i) == node.getInputs().get(i));
    return same ? node : node.withInputs(inputs);
  }

  /** Replaces all that a stage does below its send. */
  @SuppressWarnings("ReferenceEquality")
  void setInput(MailboxSendNode send, PlanNode input) {
    if (input != send.getInputs().get(0)) {
      PrivateField.PLAN_NODE_INPUTS.set(send, List.of(input));
      if (explaining && isLeaf(send)) {
        disarmSteps(send);
      }
    }
  }

  boolean isLeaf(MailboxSendNode send) {
    return !metadataOf(send.getStageId()).getScannedTables().isEmpty();
  }

  /** Whether a node reads from another stage, as the leaf of a lookup join does. */
  boolean receives(PlanNode node) {
    return node instanceof MailboxReceiveNode || node.getInputs().stream().anyMatch(this::receives);
  }

  /** The node, if it is a receive whose sender can be paced and serves no other. */
  static Optional<MailboxReceiveNode> asOwnExchange(PlanNode node) {
    return node instanceof MailboxReceiveNode receive
            && receive.getExchangeType() == PinotRelExchangeType.STREAMING
            && !receive.getSender().isMultiSend()
        ? Optional.of(receive)
        : Optional.empty();
  }

  /**
   * Whether some stage sends to several. It waits for each of them, so it hangs if one is read only
   * after another has ended, and the rows outgrow a mailbox's few blocks. A merge sends more and
   * smaller blocks than Pinot does, and reads its sides in another order.
   */
  static boolean hasSpool(DispatchablePlanContext context) {
    return sends(context).stream().anyMatch(MailboxSendNode::isMultiSend);
  }

  /** What the other stage sends. */
  static PlanNode sentTo(MailboxReceiveNode receive) {
    return receive.getSender().getInputs().get(0);
  }

  /** Runs the stage of these receives on one worker, which all their senders feed. */
  void gatherOnOneWorker(List<MailboxReceiveNode> receives) {
    for (MailboxReceiveNode receive : receives) {
      metadataOf(receive.getStageId()).setRequireSingleton(true);
      metadataOf(receive.getSenderStageId()).setPrePartitioned(false);
    }
  }

  /**
   * Has all the senders of a stage shuffle their rows if one must, so that they agree on each key's
   * worker.
   */
  static void shuffleScatteredKeys(DispatchablePlanContext context) {
    List<MailboxSendNode> sends = sends(context);
    Set<Integer> receivers = new HashSet<>();
    for (MailboxSendNode send : sends) {
      if (PinotFaults.scattersNullKeys(send)) {
        send.getReceiverStageIds().forEach(receivers::add);
      }
    }
    Stages stages = new Stages(context);
    for (MailboxSendNode send : sends) {
      for (int receiver : send.getReceiverStageIds()) {
        if (receivers.contains(receiver)) {
          stages.metadataOf(send.getStageId()).setPrePartitioned(false);
        }
      }
    }
  }

  /** Only leaf stages are sent to servers to be explained. */
  private static void disarmSteps(PlanNode node) {
    node.getInputs().forEach(Stages::disarmSteps);
    PrivateField.PLAN_NODE_INPUTS.set(
        node,
        node.getInputs().stream()
            .map(input -> input instanceof OperatorNode step ? step.forExplain() : input)
            .toList());
  }

  private DispatchablePlanMetadata metadataOf(int stage) {
    return Objects.requireNonNull(metadata.get(stage));
  }
}

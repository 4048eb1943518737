package io.pinotsorted.multistage.marks;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelDistribution;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;

/**
 * Sits under the send of a sorted stream, and holds it to the pace of its receivers. A factory does
 * not see the send node, so the mark repeats how that node routes rows.
 *
 * @param range the rows that a receiver can still want
 */
public record PacedSendMark(
    int receiverStage,
    RelDistribution.Type distribution,
    List<Integer> hashKeys,
    String hashFunction,
    RowRange range) {
  private static final String NAME = "sortedPacedSend";

  public static PacedSendMark under(MailboxSendNode send, RowRange range) {
    return new PacedSendMark(
        send.getReceiverStageIds().iterator().next(),
        send.getDistributionType(),
        send.getKeys(),
        send.getHashFunction(),
        range);
  }

  public static Optional<PacedSendMark> of(WindowNode node) {
    return Optional.ofNullable(node.getNodeHint().getHintOptions().get(NAME))
        .map(PacedSendMark::decode);
  }

  public PlanNode above(PlanNode input) {
    Map<String, String> attributes = new HashMap<>(range.encode());
    attributes.put("receiverStage", Integer.toString(receiverStage));
    attributes.put("distribution", distribution.name());
    attributes.put(
        "hashKeys", hashKeys.stream().map(String::valueOf).collect(Collectors.joining(",")));
    attributes.put("hashFunction", hashFunction);
    return new StepNode(input, NAME, attributes, List.of(), "PACED_SEND" + range.describe());
  }

  private static PacedSendMark decode(Map<String, String> attributes) {
    return new PacedSendMark(
        Integer.parseInt(attributes.get("receiverStage")),
        RelDistribution.Type.valueOf(Objects.requireNonNull(attributes.get("distribution"))),
        Arrays.stream(attributes.getOrDefault("hashKeys", "").split(","))
            .filter(key -> !key.isEmpty())
            .map(Integer::valueOf)
            .toList(),
        Objects.requireNonNull(attributes.get("hashFunction")),
        RowRange.decode(attributes));
  }
}

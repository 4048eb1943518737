package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.RowRange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import org.apache.calcite.rel.RelDistribution;
import org.apache.pinot.query.planner.plannode.MailboxSendNode;
import org.apache.pinot.query.planner.plannode.PlanNode;
import org.apache.pinot.query.planner.plannode.WindowNode;

/**
 * Sits under a send, and holds it to the pace of its receivers. A factory does not see the send
 * node, so the mark repeats how that node routes rows.
 *
 * @param sendKeys the positions that the send hashes
 * @param hashKeys where those columns are now, if some before them are no longer sent
 * @param order what the rows are sorted by, if anything
 * @param range the rows that a receiver can still want
 * @param awaitsKeys whether to read nothing until the receivers have said which keys they want
 */
public record PacedSendMark(
    int receiverStage,
    RelDistribution.Type distribution,
    List<Integer> sendKeys,
    List<Integer> hashKeys,
    String hashFunction,
    List<SortKey> order,
    RowRange range,
    boolean awaitsKeys) {
  private static final String NAME = "sortedPacedSend";

  public static PacedSendMark under(
      MailboxSendNode send,
      IntUnaryOperator moved,
      List<SortKey> order,
      RowRange range,
      boolean awaitsKeys) {
    return new PacedSendMark(
        send.getReceiverStageIds().iterator().next(),
        send.getDistributionType(),
        send.getKeys(),
        send.getKeys().stream().map(moved::applyAsInt).toList(),
        send.getHashFunction(),
        order,
        range,
        awaitsKeys);
  }

  public static Optional<PacedSendMark> of(WindowNode node) {
    return Protocol.read(node, NAME).map(attributes -> decode(attributes, OrderMark.orderOf(node)));
  }

  public OperatorNode above(PlanNode input) {
    Map<String, String> attributes = new HashMap<>(Protocol.encode(range));
    attributes.put("receiverStage", Integer.toString(receiverStage));
    attributes.put("distribution", distribution.name());
    attributes.put("hashKeys", SpecText.encodeColumns(hashKeys));
    attributes.put("hashFunction", hashFunction);
    attributes.put("sendKeys", SpecText.encodeColumns(sendKeys));
    attributes.put("awaitsKeys", Boolean.toString(awaitsKeys));
    return new OperatorNode(
        input,
        NAME,
        attributes,
        Collations.of(order),
        "PACED_SEND" + Protocol.describe(range) + (awaitsKeys ? " AFTER KEYS" : ""));
  }

  private static PacedSendMark decode(Map<String, String> attributes, List<SortKey> order) {
    return new PacedSendMark(
        Integer.parseInt(attributes.get("receiverStage")),
        RelDistribution.Type.valueOf(Objects.requireNonNull(attributes.get("distribution"))),
        SpecText.decodeColumns(attributes, "sendKeys"),
        SpecText.decodeColumns(attributes, "hashKeys"),
        Objects.requireNonNull(attributes.get("hashFunction")),
        order,
        Protocol.decodeRange(attributes),
        Boolean.parseBoolean(attributes.get("awaitsKeys")));
  }
}

package io.pinotsorted.multistage.protocol;

import io.pinotsorted.core.stream.KeyOrder;
import org.apache.calcite.rel.RelDistribution;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.planner.plannode.PlanNode;

/**
 * A receive that the plugin reads itself, from paced senders. It merges their rows if it has an
 * order.
 *
 * <p>A mailbox takes one reader, and Pinot builds its own receive before it asks any factory. That
 * operator refuses a range distribution before it touches a mailbox, so claiming one leaves the
 * mailboxes to the plugin. Rows are routed by the send node, which keeps the true distribution.
 */
public final class OrderedReceiveNode extends MailboxReceiveNode {
  private final RelDistribution.Type distribution;

  /** Replaces {@code stock}, whose sender has already been rewritten. */
  public OrderedReceiveNode(MailboxReceiveNode stock, PacedSendMark sender, boolean ranged) {
    super(
        stock.getStageId(),
        stock.getSender().getInputs().get(0).getDataSchema(),
        stock.getSenderStageId(),
        stock.getExchangeType(),
        RelDistribution.Type.RANGE_DISTRIBUTED,
        sender.hashKeys(),
        Collations.of(sender.order()),
        /* sort= */ false,
        /* sortedOnSender= */ !sender.order().isEmpty() && !ranged,
        stock.getSender());
    distribution = stock.getDistributionType();
  }

  /** Servers see plain nodes, so they recognise this one by its fields. */
  public static boolean is(PlanNode node) {
    return node instanceof MailboxReceiveNode receive
        && receive.getDistributionType() == RelDistribution.Type.RANGE_DISTRIBUTED;
  }

  public static KeyOrder orderOf(MailboxReceiveNode receive) {
    return new KeyOrder(
        Collations.toKeys(receive.getCollations(), receive.getDataSchema()),
        !receive.isSortedOnSender());
  }

  @Override
  public String explain() {
    KeyOrder order = orderOf(this);
    return !order.isNone()
        ? "SORTED_MERGE_RECEIVE(%s) %s%s"
            .formatted(
                distribution,
                Collations.describe(order.keys(), getDataSchema()),
                order.isRanged() ? Protocol.IN_RANGES : "")
        : "PACED_RECEIVE(%s)".formatted(distribution);
  }
}

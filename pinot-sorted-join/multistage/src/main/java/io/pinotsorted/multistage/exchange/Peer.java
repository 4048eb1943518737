package io.pinotsorted.multistage.exchange;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.mailbox.ReceivingMailbox;
import org.apache.pinot.query.mailbox.ReceivingMailbox.MseBlockWithStats;
import org.apache.pinot.query.mailbox.SendingMailbox;
import org.apache.pinot.query.planner.physical.MailboxIdUtils;
import org.apache.pinot.query.routing.MailboxInfo;
import org.apache.pinot.query.routing.MailboxInfos;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.operator.MailboxSendOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;

/**
 * A worker at the other end of an exchange. Pinot's send carries the rows. A mailbox is only a name
 * and a queue, so the plugin adds a side channel for the replies, under a name that Pinot does not
 * use.
 */
record Peer(OpChainExecutionContext self, String host, int port, int stage, int worker) {
  private static final String SIDE_CHANNEL = MailboxIdUtils.SEPARATOR + "sorted";

  /** In the order that Pinot's hash exchange indexes them. */
  static List<Peer> inStage(OpChainExecutionContext self, int stage) {
    List<Peer> peers = new ArrayList<>();
    MailboxInfos servers = self.getWorkerMetadata().getMailboxInfosMap().get(stage);
    // A table with no segments has no workers.
    if (servers != null) {
      for (MailboxInfo server : servers.getMailboxInfos()) {
        for (int worker : server.getWorkerIds()) {
          peers.add(new Peer(self, server.getHostname(), server.getPort(), stage, worker));
        }
      }
    }
    return peers;
  }

  /** The mailbox that this peer's send fills. */
  ReceivingMailbox rows() {
    return self.getMailboxService().getReceivingMailbox(inboundId());
  }

  /** The side channel to this peer. It must be ended on every exit, or the peer's end lingers. */
  SendingMailbox openChannel() {
    String id =
        MailboxIdUtils.toMailboxId(
            self.getRequestId(), self.getStageId(), self.getWorkerId(), stage, worker);
    return self.getMailboxService()
        .getSendingMailbox(
            host,
            port,
            id + SIDE_CHANNEL,
            self.getPassiveDeadlineMs(),
            new StatMap<>(MailboxSendOperator.StatKey.class));
  }

  /**
   * Hands over each message of the side channel from this peer as it arrives, so that the channel
   * never fills, even once the operator has finished. Calls come on any thread and may overlap, and
   * the end may be reported twice. It returns the channel, which is released at that end.
   */
  ReceivingMailbox listen(Consumer<MseBlock> listener) {
    ReceivingMailbox channel =
        self.getMailboxService().getReceivingMailbox(inboundId() + SIDE_CHANNEL);
    ReceivingMailbox.Reader reader =
        () -> {
          for (MseBlockWithStats next = channel.poll(); next != null; next = channel.poll()) {
            listener.accept(next.getBlock());
            if (next.getBlock().isEos()) {
              release(channel);
              return;
            }
          }
        };
    channel.registeredReader(reader);
    reader.blockReadyToRead();
    return channel;
  }

  void release(ReceivingMailbox mailbox) {
    self.getMailboxService().releaseReceivingMailbox(mailbox);
  }

  @Override
  public String toString() {
    return "worker %d of stage %d on %s:%d".formatted(worker, stage, host, port);
  }

  private String inboundId() {
    return MailboxIdUtils.toMailboxId(
        self.getRequestId(), stage, worker, self.getStageId(), self.getWorkerId());
  }
}

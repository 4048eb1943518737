package io.pinotsorted.multistage.exchange;

import java.util.ArrayList;
import java.util.List;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.mailbox.ReceivingMailbox;
import org.apache.pinot.query.mailbox.SendingMailbox;
import org.apache.pinot.query.planner.physical.MailboxIdUtils;
import org.apache.pinot.query.routing.MailboxInfo;
import org.apache.pinot.query.routing.MailboxInfos;
import org.apache.pinot.query.runtime.operator.MailboxSendOperator;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;

/**
 * A worker at the other end of an exchange. Pinot names a mailbox by its two ends and only sends
 * towards the root, so the name of the opposite direction is free to carry acknowledgements.
 */
record Peer(OpChainExecutionContext self, String host, int port, int stage, int worker) {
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

  ReceivingMailbox mailboxFrom() {
    String id =
        MailboxIdUtils.toMailboxId(
            self.getRequestId(), stage, worker, self.getStageId(), self.getWorkerId());
    return self.getMailboxService().getReceivingMailbox(id);
  }

  SendingMailbox mailboxTo() {
    String id =
        MailboxIdUtils.toMailboxId(
            self.getRequestId(), self.getStageId(), self.getWorkerId(), stage, worker);
    return self.getMailboxService()
        .getSendingMailbox(
            host,
            port,
            id,
            self.getPassiveDeadlineMs(),
            new StatMap<>(MailboxSendOperator.StatKey.class));
  }

  void release(ReceivingMailbox mailbox) {
    self.getMailboxService().releaseReceivingMailbox(mailbox);
  }

  @Override
  public String toString() {
    return "worker %d of stage %d on %s:%d".formatted(worker, stage, host, port);
  }
}

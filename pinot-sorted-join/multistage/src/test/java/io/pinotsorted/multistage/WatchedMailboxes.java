package io.pinotsorted.multistage;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.mailbox.MailboxService;
import org.apache.pinot.query.mailbox.ReceivingMailbox;
import org.apache.pinot.query.mailbox.SendingMailbox;
import org.apache.pinot.query.runtime.operator.MailboxSendOperator.StatKey;
import org.apache.pinot.spi.config.instance.InstanceType;
import org.apache.pinot.spi.env.PinotConfiguration;

/** A server's real mailbox service, which also tells what was sent and what is still open. */
final class WatchedMailboxes extends MailboxService {
  private final Map<String, StatMap<StatKey>> sendStats = new ConcurrentHashMap<>();
  private final Set<String> open = ConcurrentHashMap.newKeySet();

  WatchedMailboxes(String host, int port, PinotConfiguration config) {
    super(host, port, InstanceType.SERVER, config);
  }

  /** A statistic so far, summed over this server's send operators in one query. */
  long sent(long requestId, StatKey key) {
    Set<StatMap<StatKey>> operators = Collections.newSetFromMap(new IdentityHashMap<>());
    sendStats.forEach(
        (id, stats) -> {
          if (id.startsWith(requestId + "|")) {
            operators.add(stats);
          }
        });
    return operators.stream().mapToLong(stats -> stats.getLong(key)).sum();
  }

  boolean hasOpenMailbox(long requestId) {
    return open.stream().anyMatch(id -> id.startsWith(requestId + "|"));
  }

  @Override
  public SendingMailbox getSendingMailbox(
      String host, int port, String id, long deadlineMs, StatMap<StatKey> stats) {
    sendStats.put(id, stats);
    return super.getSendingMailbox(host, port, id, deadlineMs, stats);
  }

  @Override
  public ReceivingMailbox getReceivingMailbox(String id) {
    open.add(id);
    return super.getReceivingMailbox(id);
  }

  @Override
  public void releaseReceivingMailbox(ReceivingMailbox mailbox) {
    super.releaseReceivingMailbox(mailbox);
    open.remove(mailbox.getId());
  }
}

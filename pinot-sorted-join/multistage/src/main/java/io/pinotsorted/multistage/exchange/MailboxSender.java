package io.pinotsorted.multistage.exchange;

import io.pinotsorted.join.stream.Sender;
import java.util.List;
import java.util.function.Consumer;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.query.mailbox.ReceivingMailbox;
import org.apache.pinot.query.mailbox.ReceivingMailbox.MseBlockWithStats;
import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.apache.pinot.segment.spi.memory.DataBuffer;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;

/** One paced worker of another stage, read through its mailbox. */
public final class MailboxSender implements Sender {
  private final Peer peer;
  private final ReceivingMailbox mailbox;
  private final Acknowledger acks;
  private final Consumer<List<DataBuffer>> statsSink;
  private boolean finished;

  private MailboxSender(Peer peer, Runnable onNews, Consumer<List<DataBuffer>> statsSink) {
    this.peer = peer;
    this.statsSink = statsSink;
    mailbox = peer.mailboxFrom();
    acks = new Acknowledger(peer);
    mailbox.registerReceiveOperatorThreadContext(QueryThreadContext.getIfAvailable());
    mailbox.registeredReader(onNews::run);
  }

  /**
   * Takes the mailboxes of every worker of {@code stage} that sends to this one.
   *
   * @param onNews run on any thread when a block or an end arrives
   * @param statsSink given the statistics that come with each sender's end
   */
  public static List<MailboxSender> ofStage(
      OpChainExecutionContext context,
      int stage,
      Runnable onNews,
      Consumer<List<DataBuffer>> statsSink) {
    return Peer.inStage(context, stage).stream()
        .map(peer -> new MailboxSender(peer, onNews, statsSink))
        .toList();
  }

  @Override
  public String name() {
    return peer.toString();
  }

  @Override
  public @Nullable List<@Nullable Object[]> poll() {
    MseBlockWithStats message = finished ? null : mailbox.poll();
    if (message == null) {
      return null;
    }
    if (message.getBlock() instanceof MseBlock.Data data) {
      acks.blockRead();
      return data.asRowHeap().getRows();
    }
    statsSink.accept(message.getSerializedStats());
    if (message.getBlock() instanceof ErrorMseBlock error) {
      throw new RelayedError(error);
    }
    finished = true;
    peer.release(mailbox);
    acks.wantNoMore();
    return null;
  }

  @Override
  public boolean isFinished() {
    return finished;
  }

  @Override
  public void stop() {
    mailbox.earlyTerminate();
    acks.wantNoMore();
  }

  /** Gives up on a sender that has not finished. */
  public void cancel() {
    if (!finished) {
      mailbox.cancel();
      acks.wantNoMore();
    }
  }

  public StatMap<ReceivingMailbox.StatKey> mailboxStats() {
    return mailbox.getStatMap();
  }
}

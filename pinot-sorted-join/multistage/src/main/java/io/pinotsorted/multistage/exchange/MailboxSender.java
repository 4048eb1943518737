package io.pinotsorted.multistage.exchange;

import io.pinotsorted.core.codec.Wire;
import io.pinotsorted.core.exchange.Sender;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyRanges;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.datatable.StatMap;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.mailbox.ReceivingMailbox;
import org.apache.pinot.query.mailbox.ReceivingMailbox.MseBlockWithStats;
import org.apache.pinot.query.mailbox.SendingMailbox;
import org.apache.pinot.query.planner.plannode.MailboxReceiveNode;
import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.blocks.SuccessMseBlock;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.apache.pinot.segment.spi.memory.DataBuffer;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;

/**
 * One worker of another stage, as its receiver sees it; {@link FlowControl} is that worker's half.
 */
public final class MailboxSender implements Sender {
  private static final MseBlock.Data ACK = Message.of(Message.READ, ArrayUtils.EMPTY_BYTE_ARRAY);

  private final Peer peer;
  private final ColumnDataType[] storedTypes;
  private final ReceivingMailbox mailbox;
  private final SendingMailbox acks;

  private final Consumer<List<DataBuffer>> statsSink;

  private @Nullable Batch firstRows;
  private long blocksRead;
  private boolean finished;

  /** False while the last poll gave a block: its reader then polls again before it waits for it. */
  private volatile boolean awaited = true;

  private MailboxSender(
      Peer peer,
      MailboxReceiveNode receive,
      Runnable onNews,
      Consumer<List<DataBuffer>> statsSink) {
    this.peer = peer;
    this.storedTypes = receive.getDataSchema().getStoredColumnDataTypes();

    this.statsSink = statsSink;
    mailbox = peer.rows();
    acks = peer.openChannel();
    mailbox.registerReceiveOperatorThreadContext(QueryThreadContext.getIfAvailable());
    mailbox.registeredReader(
        () -> {
          if (awaited) {
            onNews.run();
          }
        });
  }

  /**
   * Takes the mailboxes of every worker that sends to this one.
   *
   * @param onNews run on any thread when there may be something to poll
   * @param statsSink given the statistics that come with each sender's end
   */
  public static List<MailboxSender> of(
      OpChainExecutionContext context,
      MailboxReceiveNode receive,
      Runnable onNews,
      Consumer<List<DataBuffer>> statsSink) {
    return Peer.inStage(context, receive.getSenderStageId()).stream()
        .map(peer -> new MailboxSender(peer, receive, onNews, statsSink))
        .toList();
  }

  @Override
  public String name() {
    return peer.toString();
  }

  @Override
  public int queueCapacity() {
    return FlowControl.WINDOW_BLOCKS;
  }

  @Override
  public @Nullable Batch poll() {
    Batch first = firstRows;
    firstRows = null;
    return first != null ? first : pollMailbox();
  }

  /** Before any is polled: whether it has sent a row. It does not wait, and drops mere bounds. */
  boolean hasRows() {
    while (firstRows == null) {
      Batch batch = pollMailbox();
      if (batch == null) {
        return false;
      }
      firstRows = batch.isEmpty() ? null : batch;
    }
    return true;
  }

  Peer peer() {
    return peer;
  }

  private @Nullable Batch pollMailbox() {
    if (finished) {
      return null;
    }
    awaited = true;
    MseBlockWithStats message = mailbox.poll();
    if (message == null) {
      return null;
    }
    awaited = false;
    if (message.getBlock() instanceof MseBlock.Data data) {
      if (++blocksRead % FlowControl.BLOCKS_PER_ACK == 0) {
        acks.send(ACK);
      }
      return Envelopes.open(data, storedTypes);
    }
    statsSink.accept(message.getSerializedStats());
    if (message.getBlock() instanceof ErrorMseBlock error) {
      throw new RelayedError(error);
    }
    finished = true;
    peer.release(mailbox);
    wantNoMore();
    return null;
  }

  @Override
  public boolean isFinished() {
    return finished;
  }

  @Override
  public void keepOnly(KeyRanges wanted) {
    tell(Message.WANTED, Wire.encode(wanted));
  }

  /** For a sender whose scan waits for the values of a column that are wanted. */
  public void filter(KeyRanges values) {
    tell(Message.FILTER, Wire.encode(values));
  }

  @Override
  public void stop() {
    mailbox.earlyTerminate();
    wantNoMore();
  }

  /** Gives up on a sender that has not finished. */
  public void cancel() {
    if (!finished) {
      mailbox.cancel();
      // Cancelling leaves the blocks of a sender that had already sent its end.
      mailbox.earlyTerminate();
      wantNoMore();
    }
  }

  public StatMap<ReceivingMailbox.StatKey> mailboxStats() {
    return mailbox.getStatMap();
  }

  void tell(int kind, byte[] body) {
    if (!acks.isTerminated()) {
      acks.send(Message.of(kind, body));
    }
  }

  private void wantNoMore() {
    if (!acks.isTerminated()) {
      acks.send(SuccessMseBlock.INSTANCE, List.of());
    }
  }
}

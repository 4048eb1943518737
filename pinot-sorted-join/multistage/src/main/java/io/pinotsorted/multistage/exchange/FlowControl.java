package io.pinotsorted.multistage.exchange;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.multistage.protocol.PacedSendMark;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.calcite.rel.RelDistribution;
import org.apache.pinot.query.mailbox.ReceivingMailbox;
import org.apache.pinot.query.mailbox.SendingMailbox;
import org.apache.pinot.query.planner.partitioning.KeySelector;
import org.apache.pinot.query.planner.partitioning.KeySelectorFactory;
import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.blocks.SuccessMseBlock;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;

/**
 * A sender's half of a paced exchange; {@link MailboxSender} is a receiver's.
 *
 * <pre>
 *           ── rows, through Pinot's send ──►
 *   sender  ── watermarks ──────────────────►  receiver
 *           ◄─ "read two more", "no more" ───
 * </pre>
 *
 * <p>It keeps the sender at most {@link #WINDOW_BLOCKS} ahead of each receiver. Pinot's mailboxes
 * between servers never slow a sender, so a scan would otherwise pile up in gRPC's buffers.
 */
public final class FlowControl {
  /** One short of a mailbox's capacity, so that no gRPC thread ever waits for room. */
  public static final int WINDOW_BLOCKS = ReceivingMailbox.DEFAULT_MAX_PENDING_BLOCKS - 1;

  static final int BLOCKS_PER_ACK = 2;

  private final List<Receiver> receivers = new ArrayList<>();
  private final RelDistribution.Type distribution;
  private final KeySelector<?> keys;
  private final List<Integer> hashColumns;
  private final KeyOrder order;
  private final boolean sendsBounds;
  private final Signal signal;
  private final Runnable onAllStopped;
  private final AtomicInteger listening = new AtomicInteger();
  private volatile @Nullable ErrorMseBlock failure;
  private long watermarksSent;

  /** {@code onAllStopped} may run on any thread. */
  public FlowControl(
      OpChainExecutionContext context,
      PacedSendMark mark,
      boolean sendsBounds,
      Runnable onAllStopped) {
    this.onAllStopped = onAllStopped;
    distribution = mark.distribution();
    keys = KeySelectorFactory.getKeySelector(mark.hashKeys(), mark.hashFunction());
    hashColumns = mark.hashKeys();
    order = new KeyOrder(mark.order());
    this.sendsBounds = sendsBounds;
    signal =
        new Signal(
            "waiting for stage " + mark.receiverStage() + " to read",
            context.getPassiveDeadlineMs());
    List<Peer> peers = Peer.inStage(context, mark.receiverStage());
    listening.set(peers.size());
    for (Peer peer : peers) {
      Receiver receiver = new Receiver(mark.watermarks() ? peer.openChannel() : null);
      receivers.add(receiver);
      peer.listen(receiver::onAcknowledgement);
    }
  }

  public boolean allStopped() {
    return listening.get() == 0;
  }

  /**
   * Tells the receivers that get none of these rows how far the sender has come, then waits until
   * the others have room for them, or have stopped.
   */
  public void admit(Batch batch) {
    if (distribution == RelDistribution.Type.RANDOM_DISTRIBUTED && receivers.size() > 1) {
      return;
    }
    BitSet fed = receiversOf(batch);
    for (int i = fed.nextClearBit(0); i < receivers.size(); i = fed.nextClearBit(i + 1)) {
      receivers.get(i).promise(order.reachedBy(batch));
    }
    for (int i = fed.nextSetBit(0); i >= 0; i = fed.nextSetBit(i + 1)) {
      receivers.get(i).awaitRoom();
    }
  }

  /** Call it on every exit. */
  public void close() {
    receivers.forEach(Receiver::close);
  }

  /** Mirrors Pinot's exchanges. A local exchange with several receivers hashes too. */
  private BitSet receiversOf(Batch batch) {
    int count = receivers.size();
    BitSet fed = new BitSet(count);
    if (count == 1 || distribution == RelDistribution.Type.BROADCAST_DISTRIBUTED) {
      fed.set(0, batch.isEmpty() ? 0 : count);
      return fed;
    }
    int found = 0;
    @Nullable Object[] row = new Object[batch.width()];
    for (int i = 0; i < batch.size() && found < count; i++) {
      for (int column : hashColumns) {
        row[column] = batch.column(column).get(i);
      }
      int receiver = keys.computeHash(row) % count;
      if (!fed.get(receiver)) {
        fed.set(receiver);
        found++;
      }
    }
    return fed;
  }

  private final class Receiver {
    private final @Nullable SendingMailbox watermarks;
    private final AtomicInteger unread = new AtomicInteger();
    private final AtomicBoolean stopped = new AtomicBoolean();
    private long blocksSent;

    Receiver(@Nullable SendingMailbox watermarks) {
      this.watermarks = watermarks;
    }

    void awaitRoom() {
      while (!stopped.get() && unread.get() >= WINDOW_BLOCKS) {
        ErrorMseBlock error = failure;
        if (error != null) {
          throw new RelayedError(error);
        }
        signal.await();
      }
      unread.incrementAndGet();
      blocksSent++;
    }

    void promise(Key bound) {
      if (watermarks != null && sendsBounds && bound.size() > 0 && !stopped.get()) {
        watermarks.send(new Watermark(bound, ++watermarksSent, blocksSent).toBlock(order));
      }
    }

    void close() {
      if (watermarks != null && !watermarks.isTerminated()) {
        watermarks.send(SuccessMseBlock.INSTANCE, List.of());
      }
    }

    void onAcknowledgement(MseBlock message) {
      if (message.isData()) {
        unread.addAndGet(-BLOCKS_PER_ACK);
      } else if (message instanceof ErrorMseBlock error) {
        // A broken channel is no stop: ending early for it would pass for a whole result.
        failure = error;
      } else if (!stopped.getAndSet(true) && listening.decrementAndGet() == 0) {
        onAllStopped.run();
      }
      signal.ring();
    }
  }
}

package io.pinotsorted.multistage.exchange;

import io.pinotsorted.multistage.marks.PacedSendMark;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.calcite.rel.RelDistribution;
import org.apache.pinot.query.mailbox.ReceivingMailbox;
import org.apache.pinot.query.mailbox.ReceivingMailbox.MseBlockWithStats;
import org.apache.pinot.query.planner.partitioning.KeySelector;
import org.apache.pinot.query.planner.partitioning.KeySelectorFactory;
import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a sender at most {@link #WINDOW_BLOCKS} ahead of each receiver. Pinot's mailboxes between
 * servers never slow a sender, so a scan would otherwise pile up in gRPC's buffers.
 */
public final class Pace {
  /** One short of a mailbox's capacity, so that no gRPC thread ever waits for room. */
  public static final int WINDOW_BLOCKS = ReceivingMailbox.DEFAULT_MAX_PENDING_BLOCKS - 1;

  private final List<Receiver> receivers = new ArrayList<>();
  private final RelDistribution.Type distribution;
  private final KeySelector<?> keys;
  private final Doorbell doorbell;
  private final Runnable onAllStopped;
  private final AtomicInteger listening = new AtomicInteger();
  private volatile @Nullable ErrorMseBlock failure;

  /** {@code onAllStopped} may run on any thread. */
  public Pace(OpChainExecutionContext context, PacedSendMark mark, Runnable onAllStopped) {
    this.onAllStopped = onAllStopped;
    distribution = mark.distribution();
    keys = KeySelectorFactory.getKeySelector(mark.hashKeys(), mark.hashFunction());
    doorbell =
        new Doorbell(
            "waiting for stage " + mark.receiverStage() + " to read",
            context.getPassiveDeadlineMs());
    for (Peer peer : Peer.inStage(context, mark.receiverStage())) {
      receivers.add(new Receiver(peer));
    }
    listening.set(receivers.size());
    receivers.forEach(Receiver::listen);
  }

  public boolean allStopped() {
    return listening.get() == 0;
  }

  /** Waits until every receiver of these rows has room for them, or has stopped. */
  public void admit(List<Object[]> rows) {
    BitSet fed = receiversOf(rows);
    for (int i = fed.nextSetBit(0); i >= 0; i = fed.nextSetBit(i + 1)) {
      Receiver receiver = receivers.get(i);
      while (receiver.isFull()) {
        ErrorMseBlock error = failure;
        if (error != null) {
          throw new RelayedError(error);
        }
        doorbell.await();
      }
      receiver.unread.incrementAndGet();
    }
  }

  /** Mirrors Pinot's exchanges. A local exchange with several receivers hashes too. */
  private BitSet receiversOf(List<Object[]> rows) {
    int count = receivers.size();
    BitSet fed = new BitSet(count);
    if (count == 1 || distribution == RelDistribution.Type.BROADCAST_DISTRIBUTED) {
      fed.set(0, count);
    } else if (distribution != RelDistribution.Type.RANDOM_DISTRIBUTED) {
      int found = 0;
      for (int i = 0; i < rows.size() && found < count; i++) {
        int receiver = keys.computeHash(rows.get(i)) % count;
        if (!fed.get(receiver)) {
          fed.set(receiver);
          found++;
        }
      }
    }
    return fed;
  }

  /** Reads acknowledgements as they arrive, even after the sender has finished. */
  private final class Receiver {
    private final Peer peer;
    private final ReceivingMailbox acks;
    private final AtomicInteger unread = new AtomicInteger();
    private final AtomicBoolean stopped = new AtomicBoolean();

    Receiver(Peer peer) {
      this.peer = peer;
      acks = peer.mailboxFrom();
    }

    void listen() {
      acks.registeredReader(this::readAcks);
      readAcks();
    }

    boolean isFull() {
      return !stopped.get() && unread.get() >= WINDOW_BLOCKS;
    }

    private void readAcks() {
      MseBlockWithStats message = acks.poll();
      while (message != null && message.getBlock().isData()) {
        unread.addAndGet(-Acknowledger.BLOCKS_PER_ACK);
        message = acks.poll();
      }
      if (message != null) {
        peer.release(acks);
        // A broken channel is no stop: ending early for it would pass for a whole result.
        if (message.getBlock() instanceof ErrorMseBlock error) {
          failure = error;
        } else if (!stopped.getAndSet(true) && listening.decrementAndGet() == 0) {
          onAllStopped.run();
        }
      }
      doorbell.ring();
    }
  }
}

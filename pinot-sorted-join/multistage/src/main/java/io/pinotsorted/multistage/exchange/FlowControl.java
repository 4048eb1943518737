package io.pinotsorted.multistage.exchange;

import io.pinotsorted.core.codec.Wire;
import io.pinotsorted.core.exchange.Outbox;
import io.pinotsorted.core.exchange.Routing;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.multistage.protocol.PacedSendMark;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.rel.RelDistribution;
import org.apache.pinot.query.mailbox.ReceivingMailbox;
import org.apache.pinot.query.planner.partitioning.KeySelector;
import org.apache.pinot.query.planner.partitioning.KeySelectorFactory;
import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/**
 * Wires an {@link Outbox} to Pinot's send and to its receivers' side channels; {@link
 * MailboxSender} is a receiver's half. Pinot's mailboxes between servers never slow a sender, so a
 * scan would otherwise pile up in gRPC's buffers.
 */
public final class FlowControl {
  /** One short of a mailbox's capacity, so that no gRPC thread ever waits for room. */
  public static final int WINDOW_BLOCKS = ReceivingMailbox.DEFAULT_MAX_PENDING_BLOCKS - 1;

  static final int BLOCKS_PER_ACK = 2;

  private final Signal signal;
  private final Outbox outbox;

  private final Envelopes envelopes;

  /** {@code onAllStopped} may run on any thread. */
  public FlowControl(
      OpChainExecutionContext context,
      PacedSendMark mark,
      OrderedStream input,
      Workspace workspace,
      Runnable onAllStopped) {

    List<Peer> peers = Peer.inStage(context, mark.receiverStage());
    Routing routing = routingOf(mark, peers.size());

    signal =
        new Signal(
            "waiting for stage " + mark.receiverStage() + " to read",
            context.getPassiveDeadlineMs());
    outbox =
        new Outbox(
            input, routing, new Outbox.Terms(WINDOW_BLOCKS, mark.awaitsKeys()), signal, workspace);
    envelopes = new Envelopes(mark, routing.readers().size());
    for (int i = 0; i < peers.size(); i++) {
      Outbox.Receiver receiver = outbox.receiver(i);
      peers.get(i).listen(message -> onMessage(receiver, message, onAllStopped));
    }
  }

  /** Waits for a block that its receivers have room for. Null is the end. */
  public MseBlock.@Nullable Data next() {
    @Nullable Batch[] parts = outbox.next();
    return parts == null ? null : envelopes.seal(parts);
  }

  private void onMessage(Outbox.Receiver receiver, MseBlock message, Runnable onAllStopped) {
    if (message instanceof MseBlock.Data data) {
      if (data.asRowHeap().getRows().get(0)[0] instanceof ByteArray keys) {
        receiver.onWanted(Wire.decodeRanges(keys.getBytes()));
      } else {
        receiver.onRead(BLOCKS_PER_ACK);
      }
    } else if (message instanceof ErrorMseBlock error) {
      // A broken channel is no stop: ending early for it would pass for a whole result.
      signal.fail(error);
    } else if (receiver.onStop()) {
      onAllStopped.run();
    }
  }

  /** Mirrors Pinot's exchanges. A local exchange with several receivers hashes too. */
  private static Routing routingOf(PacedSendMark mark, int receivers) {
    if (receivers <= 1 || mark.distribution() == RelDistribution.Type.BROADCAST_DISTRIBUTED) {
      return Routing.oneLane(receivers, receivers);
    }
    if (mark.distribution() == RelDistribution.Type.RANDOM_DISTRIBUTED) {
      return Routing.oneLane(receivers, 0);
    }
    return mark.hashKeys().isEmpty()
        ? Routing.oneLane(receivers, 1)
        : Routing.byHash(receivers, hashesOf(mark));
  }

  private static Function<Batch, int[]> hashesOf(PacedSendMark mark) {
    if (mark.hashFunction().equalsIgnoreCase(KeySelector.DEFAULT_HASH_ALGORITHM)) {
      return batch -> Routing.hashCodes(batch, mark.hashKeys());
    }
    KeySelector<?> keys = KeySelectorFactory.getKeySelector(mark.hashKeys(), mark.hashFunction());
    return batch -> {
      int[] hashes = new int[batch.size()];
      @Nullable Object[] row = new Object[batch.width()];
      for (int i = 0; i < hashes.length; i++) {
        for (int column : mark.hashKeys()) {
          row[column] = batch.column(column).get(i);
        }
        hashes[i] = keys.computeHash(row);
      }
      return hashes;
    };
  }
}

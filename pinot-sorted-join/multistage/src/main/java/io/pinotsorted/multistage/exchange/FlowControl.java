package io.pinotsorted.multistage.exchange;

import io.pinotsorted.core.codec.Wire;
import io.pinotsorted.core.exchange.Outbox;
import io.pinotsorted.core.exchange.Routing;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Operator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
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

  // The kinds of a receiver's messages.
  static final int READ = 0;
  static final int WANTED = 1;
  static final int FILTER = 2;

  private final Signal signal;
  private final Outbox outbox;

  private final Envelopes envelopes;

  /**
   * @param filter as in {@link Outbox.Terms}
   * @param onAllStopped may run on any thread
   */
  public FlowControl(
      OpChainExecutionContext context,
      Step.Send mark,
      @Nullable Consumer<KeyRanges> filter,
      OrderedStream input,
      Workspace workspace,
      Runnable onAllStopped) {

    List<Peer> peers = Peer.inStage(context, mark.receiverStage());
    Routing routing = routingOf(mark.exchange(), peers.size());

    signal =
        new Signal(
            "waiting for stage " + mark.receiverStage() + " to read",
            context.getPassiveDeadlineMs());
    outbox = new Outbox(input, routing, new Outbox.Terms(WINDOW_BLOCKS, filter), signal, workspace);
    envelopes = new Envelopes(mark.exchange(), routing.readers().size());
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
      Object[] row = data.asRowHeap().getRows().get(0);
      int kind = (Integer) row[0];
      if (kind == READ) {
        receiver.onRead(BLOCKS_PER_ACK);
      } else if (kind == WANTED) {
        receiver.onWanted(Wire.decodeRanges(((ByteArray) row[1]).getBytes()));
      } else {
        receiver.onFilter(Wire.decodeRanges(((ByteArray) row[1]).getBytes()));
      }
    } else if (message instanceof ErrorMseBlock error) {
      // A broken channel is no stop: ending early for it would pass for a whole result.
      signal.fail(error);
    } else if (receiver.onStop()) {
      onAllStopped.run();
    }
  }

  /** Mirrors Pinot's exchanges. A local exchange with several receivers hashes too. */
  private static Routing routingOf(Operator.Exchange route, int receivers) {
    if (receivers <= 1 || route.distribution() == Operator.Exchange.Distribution.BROADCAST) {
      return Routing.oneLane(receivers, receivers);
    }
    if (route.distribution() == Operator.Exchange.Distribution.RANDOM) {
      return Routing.oneLane(receivers, 0);
    }
    return route.keys().isEmpty()
        ? Routing.oneLane(receivers, 1)
        : Routing.byHash(receivers, hashesOf(route));
  }

  private static Function<Batch, int[]> hashesOf(Operator.Exchange route) {
    if (route.hashFunction().equalsIgnoreCase(KeySelector.DEFAULT_HASH_ALGORITHM)) {
      return batch -> Routing.hashCodes(batch, route.keys());
    }
    KeySelector<?> keys = KeySelectorFactory.getKeySelector(route.keys(), route.hashFunction());
    return batch -> {
      int[] hashes = new int[batch.size()];
      @Nullable Object[] row = new Object[batch.width()];
      for (int i = 0; i < hashes.length; i++) {
        for (int column : route.keys()) {
          row[column] = batch.column(column).get(i);
        }
        hashes[i] = keys.computeHash(row);
      }
      return hashes;
    };
  }
}

package io.pinotsorted.multistage.exchange;

import io.pinotsorted.core.codec.Wire;
import io.pinotsorted.core.exchange.Outbox;
import io.pinotsorted.core.exchange.Routing;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.offset.PageBounds;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.orderby.spi.PageFinder;
import io.pinotsorted.planner.step.Step;
import io.pinotsorted.planner.tree.Operator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pinot.query.mailbox.ReceivingMailbox;
import org.apache.pinot.query.planner.partitioning.KeySelector;
import org.apache.pinot.query.planner.partitioning.KeySelectorFactory;
import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;
import org.apache.pinot.query.runtime.blocks.MseBlock;
import org.apache.pinot.query.runtime.plan.OpChainExecutionContext;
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
  private final @Nullable CountChannel counts;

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
    outbox =
        new Outbox(
            input,
            routing,
            new Outbox.Terms(WINDOW_BLOCKS, filter, mark.readToEnd()),
            signal,
            workspace);
    envelopes = new Envelopes(mark.exchange(), routing.readers().size());
    counts = mark.countedOffset() > 0 ? new CountChannel(peers.get(0), mark) : null;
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

  /** Null unless the receiver has its senders count the rows before its page. */
  public @Nullable PageFinder pageFinder() {
    return counts;
  }

  public void close() {
    if (counts != null) {
      counts.close();
    }
  }

  private void onMessage(Outbox.Receiver receiver, MseBlock block, Runnable onAllStopped) {
    if (block instanceof MseBlock.Data data) {
      Message message = Message.in(data);
      switch (message.kind()) {
        case Message.READ -> receiver.onRead(BLOCKS_PER_ACK);
        case Message.WANTED -> receiver.onWanted(Wire.decodeRanges(message.body()));
        case Message.FILTER -> receiver.onFilter(Wire.decodeRanges(message.body()));
        default -> Objects.requireNonNull(counts).answer(PageBounds.of(message.body()));
      }
    } else if (block instanceof ErrorMseBlock error) {
      // A broken channel is no stop: ending early for it would pass for a whole result.
      signal.fail(error);
      if (counts != null) {
        counts.fail(error);
      }
    } else if (receiver.onStop()) {
      close();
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

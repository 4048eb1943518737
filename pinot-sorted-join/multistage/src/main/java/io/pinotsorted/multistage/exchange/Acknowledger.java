package io.pinotsorted.multistage.exchange;

import java.util.List;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.query.mailbox.SendingMailbox;
import org.apache.pinot.query.runtime.blocks.RowHeapDataBlock;
import org.apache.pinot.query.runtime.blocks.SuccessMseBlock;

/**
 * A receiver's half of the pacing; {@link Pace} is the sender's. Each data block sent back says
 * that {@link #BLOCKS_PER_ACK} more blocks were read, and the end of the stream says "no more".
 */
final class Acknowledger {
  static final int BLOCKS_PER_ACK = 2;
  private static final RowHeapDataBlock ACK =
      new RowHeapDataBlock(
          List.<Object[]>of(new Object[] {BLOCKS_PER_ACK}),
          new DataSchema(new String[] {"blocks"}, new ColumnDataType[] {ColumnDataType.INT}));

  private final SendingMailbox toSender;
  private long blocksRead;

  Acknowledger(Peer sender) {
    toSender = sender.mailboxTo();
  }

  void blockRead() {
    if (++blocksRead % BLOCKS_PER_ACK == 0) {
      toSender.send(ACK);
    }
  }

  /** Must be called on every exit: the sender releases its end of the channel on hearing it. */
  void wantNoMore() {
    if (!toSender.isTerminated()) {
      toSender.send(SuccessMseBlock.INSTANCE, List.of());
    }
  }
}

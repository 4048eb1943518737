package io.pinotsorted.multistage.exchange;

import io.pinotsorted.core.offset.OffsetSearch;
import io.pinotsorted.core.offset.PageBounds;
import io.pinotsorted.core.offset.RowCounts;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.spi.PageFinder;
import io.pinotsorted.planner.step.Step;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.pinot.query.mailbox.SendingMailbox;
import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;
import org.apache.pinot.query.runtime.blocks.SuccessMseBlock;
import org.jspecify.annotations.Nullable;

/** A sender's end of an {@link OffsetSearch}; {@link CountingSenders} is the receiver's. */
final class CountChannel implements PageFinder {
  private final Peer receiver;
  private final Step.Send mark;
  private final Signal signal;
  private final Queue<PageBounds> answers = new ConcurrentLinkedQueue<>();
  private @Nullable SendingMailbox counts;
  private boolean closed;

  CountChannel(Peer receiver, Step.Send mark) {
    this.receiver = receiver;
    this.mark = mark;
    this.signal =
        new Signal(
            "waiting for other servers to count their rows",
            receiver.self().getPassiveDeadlineMs());
  }

  @Override
  public SortKey key() {
    return mark.order().key(0);
  }

  @Override
  public long offset() {
    return mark.countedOffset();
  }

  @Override
  public PageBounds ask(RowCounts own) {
    send(own);
    PageBounds bounds = answers.poll();
    for (; bounds == null; bounds = answers.poll()) {
      signal.await();
    }
    if (bounds.isFinal()) {
      close();
    }
    return bounds;
  }

  /** Any thread may call it. */
  void answer(PageBounds bounds) {
    answers.add(bounds);
    signal.ring();
  }

  void fail(ErrorMseBlock error) {
    signal.fail(error);
  }

  /** Any thread may call it, and more than once. */
  synchronized void close() {
    closed = true;
    answer(PageBounds.FROM_THE_START);
    if (counts != null && !counts.isTerminated()) {
      counts.send(SuccessMseBlock.INSTANCE, List.of());
    }
  }

  private synchronized void send(RowCounts own) {
    if (closed) {
      answer(PageBounds.FROM_THE_START);
      return;
    }
    counts = counts == null ? receiver.openChannel() : counts;
    counts.send(Message.of(Message.COUNTS, own.toBytes()));
  }
}

package io.pinotsorted.multistage.exchange;

import io.pinotsorted.core.offset.OffsetSearch;
import io.pinotsorted.core.offset.PageBounds;
import io.pinotsorted.core.offset.RowCounts;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.pinot.query.mailbox.ReceivingMailbox;
import org.apache.pinot.query.runtime.blocks.ErrorMseBlock;
import org.apache.pinot.query.runtime.blocks.MseBlock;

/**
 * A receiver's senders during an {@link OffsetSearch}. Their rows' mailboxes are watched too, since
 * a scan that has no segments, cannot count or has failed says so only there.
 */
public final class CountingSenders implements OffsetSearch.Senders, AutoCloseable {
  private final List<Line> lines;
  private final Signal signal;
  private final Runnable checkpoint;

  private static final class Line {
    private final MailboxSender sender;
    private final Queue<RowCounts> counts = new ConcurrentLinkedQueue<>();
    private final ReceivingMailbox channel;
    private volatile boolean hasCounted;

    Line(MailboxSender sender, Signal signal) {
      this.sender = sender;
      this.channel =
          sender
              .peer()
              .listen(
                  message -> {
                    if (message instanceof MseBlock.Data data) {
                      hasCounted = true;
                      counts.add(RowCounts.of(Message.in(data).body()));
                      signal.ring();
                    } else if (message instanceof ErrorMseBlock error) {
                      signal.fail(error);
                    }
                  });
    }
  }

  /** {@code signal} must be rung whenever a sender has news. */
  public CountingSenders(List<MailboxSender> senders, Signal signal, Runnable checkpoint) {
    this.lines = senders.stream().map(sender -> new Line(sender, signal)).toList();
    this.signal = signal;
    this.checkpoint = checkpoint;
  }

  @Override
  public Optional<List<RowCounts>> counts() {
    // Each is asked each time, so that one's failure is seen while another is slow.
    while (lines.stream().filter(CountingSenders::hasAnswered).count() < lines.size()) {
      signal.await();
      checkpoint.run();
    }
    return lines.stream().anyMatch(line -> line.sender.hasRows())
        ? Optional.empty()
        : Optional.of(
            lines.stream()
                .map(line -> Objects.requireNonNullElse(line.counts.poll(), RowCounts.NONE))
                .toList());
  }

  @Override
  public void tell(PageBounds bounds) {
    lines.forEach(line -> line.sender.tell(Message.PAGE_BOUNDS, bounds.toBytes()));
  }

  /** A channel that was used is released at its end. */
  @Override
  public void close() {
    lines.stream()
        .filter(line -> !line.hasCounted)
        .forEach(line -> line.sender.peer().release(line.channel));
  }

  private static boolean hasAnswered(Line line) {
    return line.sender.hasRows() || line.sender.isFinished() || !line.counts.isEmpty();
  }
}

package io.pinotsorted.core.exchange;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.spill.RowBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One sender of an {@link Inbox}, behind the backlog of rows that were taken from it early. */
final class Lane {
  static final int NOTHING = -1;

  /** Unspent allowance is kept, so that many short stalls over tiny blocks do not each wait. */
  private static final int ROWS_PER_STALL = 4096;

  private final Sender sender;
  private final RowBuffer backlog;
  private final int blockSize;
  private long allowance;
  private boolean finished;
  private boolean stopped;

  Lane(Sender sender, Workspace workspace) {
    this.sender = sender;
    this.backlog = new RowBuffer(workspace, "the backlog of " + sender.name(), Integer.MAX_VALUE);
    this.blockSize = workspace.settings().blockSize();
  }

  @Nullable List<@Nullable Object[]> poll() {
    if (!backlog.isEmpty()) {
      return backlog.takeBlock(blockSize);
    }
    return stopped ? null : pollSender();
  }

  boolean isDrained() {
    return stopped || (finished && backlog.isEmpty());
  }

  void allowParking(long extraRows) {
    allowance = ROWS_PER_STALL + extraRows;
  }

  /** Moves one block to the backlog if it may. Returns its size, or {@link #NOTHING}. */
  int park() {
    List<@Nullable Object[]> block = allowance > 0 && !stopped ? pollSender() : null;
    if (block == null) {
      return NOTHING;
    }
    for (@Nullable Object[] row : block) {
      backlog.add(row);
    }
    allowance -= block.size();
    return block.size();
  }

  void stop() {
    if (!stopped) {
      stopped = true;
      backlog.close();
      if (!finished) {
        sender.stop();
      }
    }
  }

  /** Drops what a stopped sender still had on its way. Returns whether it has finished. */
  boolean discardArrivals() {
    List<@Nullable Object[]> block;
    do {
      block = pollSender();
    } while (block != null);
    return finished;
  }

  private @Nullable List<@Nullable Object[]> pollSender() {
    if (finished) {
      return null;
    }
    List<@Nullable Object[]> block = sender.poll();
    finished = block == null && sender.isFinished();
    return block;
  }
}

package io.pinotsorted.core.window;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;

/** What the partitions of one window hold outside of spillable pages. */
final class WindowMemory {
  static final String HOLDER = "a window";
  private static final int SHARE_OF_BUDGET = 4;
  private static final long MIN_PAGE_BYTES = 16 << 10;

  final Workspace workspace;

  /** A buffer's newest values become a page at this size. */
  final long pageBytes;

  private final MemoryLease memory;
  private long bytes;
  private long reported;
  private boolean granted = true;

  WindowMemory(Workspace workspace, int numFunctions) {
    this.workspace = workspace;
    this.pageBytes = Math.max(MIN_PAGE_BYTES, workspace.batchBytes() / Math.max(1, numFunctions));
    this.memory = new MemoryLease(workspace);
  }

  void add(long change) {
    bytes += change;
  }

  /** Tells the budget, once a batch. Returns false if it would rather have refused. */
  boolean report() {
    if (bytes != reported) {
      reported = bytes;
      memory.releaseAll();
      granted = memory.tryHold(bytes);
      memory.pin(granted ? 0 : bytes);
    }
    return granted;
  }

  /** Tells the budget, and returns whether it is time to take on no more partitions in memory. */
  boolean hasOutgrownItsShare(long moreBytes) {
    boolean refused = !report() && bytes + moreBytes > workspace.batchBytes();
    return refused || bytes + moreBytes > workspace.memoryLimit() / SHARE_OF_BUDGET;
  }

  void releaseAll() {
    memory.releaseAll();
  }
}

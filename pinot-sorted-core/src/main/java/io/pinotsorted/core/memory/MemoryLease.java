package io.pinotsorted.core.memory;

/** One holder's memory. It borrows in steps, so that most rows touch no shared counter. */
public final class MemoryLease {
  private static final long MAX_STEP = 64 << 10;

  private final Workspace workspace;
  private final long step;
  private long spare;
  private long borrowed;

  public MemoryLease(Workspace workspace) {
    this.workspace = workspace;
    this.step = Math.min(MAX_STEP, workspace.settings().memoryBytes() / 64);
  }

  public boolean tryTake(long bytes) {
    if (bytes > spare && !borrow(bytes - spare + step) && !borrow(bytes - spare)) {
      return false;
    }
    spare -= bytes;
    return true;
  }

  public void giveBack(long bytes) {
    spare += bytes;
    if (spare > 2 * step) {
      workspace.giveBackMemory(spare - step);
      borrowed -= spare - step;
      spare = step;
    }
  }

  public void giveBackAll() {
    if (borrowed > 0) {
      workspace.giveBackMemory(borrowed);
      borrowed = 0;
      spare = 0;
    }
  }

  private boolean borrow(long bytes) {
    boolean granted = workspace.tryTakeMemory(bytes);
    if (granted) {
      borrowed += bytes;
      spare += bytes;
    }
    return granted;
  }
}

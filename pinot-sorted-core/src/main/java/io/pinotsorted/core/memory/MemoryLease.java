package io.pinotsorted.core.memory;

/**
 * One holder's part of its query's memory, for one thread at a time. Memory is either
 * <em>held</em>, which may be refused and then spills, or <em>pinned</em>, which its holder cannot
 * do without.
 */
public final class MemoryLease {
  /**
   * Smaller changes to what is pinned go unreported, so that small batches touch no shared counter.
   */
  private static final long PIN_STEP = 16 << 10;

  private final Workspace workspace;
  private long held;
  private long pinned;
  private long pinsReported;

  public MemoryLease(Workspace workspace) {
    this.workspace = workspace;
  }

  public boolean tryHold(long bytes) {
    boolean granted = workspace.tryHoldMemory(bytes);
    held += granted ? bytes : 0;
    return granted;
  }

  public void release(long bytes) {
    if (bytes > 0) {
      held -= bytes;
      workspace.releaseMemory(bytes);
    }
  }

  /**
   * {@code change} may be negative. It throws only to keep the process from running out of heap.
   */
  public void pin(long change) {
    pinned += change;
    long unreported = pinned - pinsReported;
    if (Math.abs(unreported) >= PIN_STEP || (pinned == 0 && unreported != 0)) {
      pinsReported = pinned;
      workspace.pinMemory(unreported);
    }
  }

  /** Makes the pinned bytes {@code bytes} in all. */
  public void pinOnly(long bytes) {
    pin(bytes - pinned);
  }

  /** Gives back whatever it has beyond {@code bytes}, pinned memory first. */
  public void shrinkTo(long bytes) {
    release(held - bytes);
    pinOnly(Math.min(pinned, bytes - held));
  }

  public void releaseAll() {
    shrinkTo(0);
  }
}

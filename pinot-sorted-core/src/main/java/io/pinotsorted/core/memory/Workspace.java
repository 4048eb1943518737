package io.pinotsorted.core.memory;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.metrics.SortedMeter;
import java.util.HashSet;
import java.util.Set;

/**
 * What one thread of a query may use. Closing it gives back all of its memory and files, whatever
 * state their holders were left in; any thread may do so, any number of times.
 */
public final class Workspace implements AutoCloseable {
  private final ResourceSettings settings;
  private final Resources.QueryShare share;
  private final SpillFolder folder;
  private final Runnable checkpoint;
  private final Set<SpillFile> files = new HashSet<>();
  private long memoryHeld;
  private long diskHeld;
  private long bytesSpilled;
  private long bytesMetered;
  private boolean closed;

  Workspace(
      ResourceSettings settings,
      Resources.QueryShare share,
      SpillFolder folder,
      Runnable checkpoint) {
    this.settings = settings;
    this.share = share;
    this.folder = folder;
    this.checkpoint = checkpoint;
  }

  public ResourceSettings settings() {
    return settings;
  }

  /** Throws if the query has timed out or been cancelled. */
  public void checkpoint() {
    checkpoint.run();
  }

  /** All bytes ever written to disk, including those since freed. */
  public synchronized long bytesSpilled() {
    return bytesSpilled;
  }

  /**
   * Fails the query if it may not spill. Call it when memory has been refused to {@code holder}.
   */
  public void requireSpill(String holder) {
    if (!settings.spill()) {
      throw SortedError.SORTED_MEMORY_LIMIT.exception(
          "No memory is left for %s within %s, and spilling is off. Raise that limit, or turn on %s"
              .formatted(holder, share.memory.describeTightest(), ResourceSettings.SPILL.name()));
    }
  }

  public synchronized SpillFile newFile() {
    requireOpen();
    SpillFile file = new SpillFile(this, folder);
    files.add(file);
    return file;
  }

  synchronized boolean tryTakeMemory(long bytes) {
    requireOpen();
    boolean taken = share.memory.tryTake(bytes);
    if (taken) {
      memoryHeld += bytes;
    }
    return taken;
  }

  synchronized void giveBackMemory(long bytes) {
    if (!closed) {
      memoryHeld -= bytes;
      share.memory.giveBack(bytes);
    }
  }

  synchronized void takeDisk(long bytes) {
    requireOpen();
    if (!share.disk.tryTake(bytes)) {
      throw SortedError.SORTED_SPILL_LIMIT.exception(
          "Spilled rows need more disk than %s. Raise that limit, or narrow the query"
              .formatted(share.disk.describeTightest()));
    }
    diskHeld += bytes;
    bytesSpilled += bytes;
  }

  synchronized void onClosed(SpillFile file, long bytes) {
    if (files.remove(file)) {
      diskHeld -= bytes;
      share.disk.giveBack(bytes);
      meterSpill();
    }
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    files.forEach(SpillFile::closeHandle);
    files.clear();
    share.disk.giveBack(diskHeld);
    share.memory.giveBack(memoryHeld);
    share.leave();
    meterSpill();
  }

  private void meterSpill() {
    if (bytesSpilled > bytesMetered) {
      SortedMeter.SORTED_BYTES_SPILLED.add(bytesSpilled - bytesMetered);
      bytesMetered = bytesSpilled;
    }
  }

  private void requireOpen() {
    if (closed) {
      throw SortedError.SORTED_CANCELLED.exception("The query's workspace has been closed");
    }
  }
}

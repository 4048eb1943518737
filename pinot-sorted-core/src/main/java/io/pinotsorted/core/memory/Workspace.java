package io.pinotsorted.core.memory;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.metrics.SortedMeter;
import io.pinotsorted.core.metrics.Usage;
import io.pinotsorted.core.parallel.WorkerPool;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one operator of a query may use, on any of its threads. Closing it gives back all of its
 * memory and files, whatever state their holders were left in; any thread may do so, any number of
 * times.
 */
public final class Workspace implements AutoCloseable {
  /** A join has some two dozen batches on their way at once, and they should fill under half. */
  private static final int BATCHES_PER_BUDGET = 64;

  /** A query that waits for its client holds its batches for long, and many may wait at once. */
  private static final int SMALLER_IN_A_STREAM = 4;

  private static final int BLOCKS_PER_RANGE = 4;
  private static final int MOST_RANGE_ROWS = 40_000;
  private static final long MIN_BATCH_BYTES = 64 << 10;
  private static final long MAX_BATCH_BYTES = 4 << 20;

  private final ResourceSettings settings;
  private final Resources.QueryShare share;
  private final SpillFolder folder;
  private final List<String> tables;
  private final Runnable checkpoint;
  private final Set<SpillFile> files = new HashSet<>();
  private final long batchBytes;
  private long memoryHeld;
  private long memoryPinned;
  private long peakMemory;
  private long diskHeld;
  private long bytesSpilled;
  private long bytesMetered;
  private boolean closed;
  private WorkerPool workers = WorkerPool.none();
  private Usage.@Nullable Counter usage;

  Workspace(
      ResourceSettings settings,
      Resources.QueryShare share,
      SpillFolder folder,
      List<String> tables,
      boolean streamed,
      Runnable checkpoint) {
    this.tables = tables;
    this.settings = settings;
    this.share = share;
    this.folder = folder;
    this.checkpoint = checkpoint;
    long bytes = Math.min(share.memory.lowestLimit() / BATCHES_PER_BUDGET, MAX_BATCH_BYTES);
    this.batchBytes = Math.max(MIN_BATCH_BYTES, streamed ? bytes / SMALLER_IN_A_STREAM : bytes);
  }

  public ResourceSettings settings() {
    return settings;
  }

  /** Lets ranges run on other threads too. The caller closes {@code pool} before the workspace. */
  public Workspace withWorkers(WorkerPool pool) {
    workers = pool;
    return this;
  }

  /** Has it add its peak of memory, and all that it spilled, to {@code counter} when it closes. */
  public synchronized Workspace countingIn(Usage.Counter counter) {
    usage = counter;
    return this;
  }

  public WorkerPool workers() {
    return workers;
  }

  /** The rows to aim at for a range of keys. */
  public int rangeRows() {
    return rangeRows(settings.blockSize());
  }

  /** Enough to repay a message or a task, and few enough for the processor's cache. */
  public static int rangeRows(int blockSize) {
    return (int) Math.min((long) BLOCKS_PER_RANGE * blockSize, MOST_RANGE_ROWS);
  }

  /** The size to cut batches at. A single row may be larger. */
  public long batchBytes() {
    return batchBytes;
  }

  /** The most memory that the query could get, if it were alone. */
  public long memoryLimit() {
    return share.memory.lowestLimit();
  }

  /** Whether {@code more} bytes would take the query's memory, or the server's, past one half. */
  public boolean passesHalf(long more) {
    return share.memory.passesHalf(more);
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
      throw SortedError.SORTED_MEMORY_LIMIT.avoidable(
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

  synchronized boolean tryHoldMemory(long bytes) {
    requireOpen();
    boolean taken = share.memory.tryHold(bytes);
    if (taken) {
      memoryHeld += bytes;
      peakMemory = Math.max(peakMemory, memoryHeld + memoryPinned);
    }
    return taken;
  }

  synchronized void releaseMemory(long bytes) {
    if (!closed) {
      memoryHeld -= bytes;
      share.memory.release(bytes);
    }
  }

  synchronized void pinMemory(long change) {
    if (!closed) {
      memoryPinned += change;
      peakMemory = Math.max(peakMemory, memoryHeld + memoryPinned);
      share.memory.pin(change);
      if (change > 0) {
        share.checkHeap();
      }
    }
  }

  synchronized boolean tryPinSpareMemory(long bytes) {
    boolean spare = !closed && !share.memory.passesHalf(bytes);
    if (spare) {
      pinMemory(bytes);
    }
    return spare;
  }

  synchronized void takeDisk(long bytes) {
    requireOpen();
    if (!share.disk.tryHold(bytes)) {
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
      share.disk.release(bytes);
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
    share.disk.release(diskHeld);
    share.memory.release(memoryHeld);
    share.memory.pin(-memoryPinned);
    share.leave();
    meterSpill();
    if (usage != null) {
      usage.addBytes(peakMemory, bytesSpilled);
    }
  }

  private void meterSpill() {
    if (bytesSpilled > bytesMetered) {
      SortedMeter.SORTED_BYTES_SPILLED.add(tables, bytesSpilled - bytesMetered);
      bytesMetered = bytesSpilled;
    }
  }

  private void requireOpen() {
    if (closed) {
      throw SortedError.SORTED_CANCELLED.exception("The query's workspace has been closed");
    }
  }
}

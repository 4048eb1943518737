package io.pinotsorted.core.memory;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Memory for caches, which a reader can do without. They get it only while half of the budget is
 * free, so that they never make rows spill that would have fitted in the rest. Thread-safe.
 */
public final class CacheLease {
  /** Grants nothing. */
  public static final CacheLease NONE = new CacheLease(null, false);

  private static final long STEP = 32 << 10;

  private final @Nullable Workspace workspace;
  private final Map<String, TextDictionary> texts = new ConcurrentHashMap<>();
  private final boolean servesWholeScan;
  private long spare;

  public CacheLease(@Nullable Workspace workspace, boolean servesWholeScan) {
    this.workspace = workspace;
    this.servesWholeScan = servesWholeScan;
  }

  /** Whether no limit will stop the query, so that even a large cache is likely to be used. */
  public boolean servesWholeScan() {
    return servesWholeScan;
  }

  public synchronized boolean tryTake(long bytes) {
    if (bytes > spare) {
      long more = bytes - spare + STEP;
      if (workspace == null || !workspace.tryPinSpareMemory(more)) {
        return false;
      }
      spare += more;
    }
    spare -= bytes;
    return true;
  }

  public synchronized void giveBack(long bytes) {
    spare += bytes;
    if (workspace != null && spare > 2 * STEP) {
      workspace.pinMemory(STEP - spare);
      spare = STEP;
    }
  }

  /** The one that all of the query's segments share. */
  public TextDictionary textsOf(String column) {
    return workspace == null
        ? new TextDictionary(this)
        : texts.computeIfAbsent(column, it -> new TextDictionary(this));
  }
}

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
  public static final CacheLease NONE = new CacheLease(null);

  private static final long STEP = 32 << 10;
  private static final int MOST_TEXTS = 4096;
  private static final int LONGEST_TEXT = 64;
  private static final int TEXT_ENTRY_BYTES = 96 + 2 * LONGEST_TEXT;

  private final @Nullable Workspace workspace;
  private final Map<String, String> texts = new ConcurrentHashMap<>();
  private long spare;

  public CacheLease(@Nullable Workspace workspace) {
    this.workspace = workspace;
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

  /**
   * The copy of a text for every cache to keep. Segments mostly have the same few texts, and one
   * copy stays in the processor's cache where a copy for each segment would not.
   */
  public String shared(String text) {
    if (text.length() > LONGEST_TEXT) {
      return text;
    }
    String known = texts.get(text);
    if (known == null && texts.size() < MOST_TEXTS && tryTake(TEXT_ENTRY_BYTES)) {
      known = texts.putIfAbsent(text, text);
    }
    return known == null ? text : known;
  }
}

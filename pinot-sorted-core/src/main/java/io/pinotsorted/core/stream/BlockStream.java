package io.pinotsorted.core.stream;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows of Pinot's stored types, pulled a block at a time by one thread. A block and its rows belong
 * to the caller once they are returned.
 */
public interface BlockStream extends AutoCloseable {
  /**
   * Waits for the next block, which may be empty. Null is the end, and every later call's answer.
   */
  @Nullable List<@Nullable Object[]> next();

  /** Ends the stream early and tells its sources to stop, without waiting. It may be repeated. */
  @Override
  void close();
}

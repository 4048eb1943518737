package io.pinotsorted.core.stream;

import org.jspecify.annotations.Nullable;

/**
 * Rows in an order, pulled a batch at a time by one thread.
 *
 * <pre>
 *   next()    ──► [1 2 2]   [3 5] bound 8   [] bound 20   [20 31]   null
 *   skipTo(k) ◄──           rows before k may be left out from here on
 * </pre>
 *
 * <p>No row precedes an earlier row or an earlier {@link Batch#bound}. An empty batch with a bound
 * is a watermark: it tells how far the stream has come when it has no rows to show for it.
 *
 * <p>A {@link KeyOrder#isRanged ranged} stream promises only its bounds. All rows before a bound
 * have come once that bound has, and so make a whole range, but they come in any sequence.
 *
 * <pre>
 *   next()    ──► [3 1 2 2] bound 4   [7 5 9]   [4 6] bound 8   [8]   null
 * </pre>
 */
public interface OrderedStream extends AutoCloseable {
  /** It never changes. */
  KeyOrder order();

  /**
   * Waits for the next batch, which may be empty. Null is the end. It may not be called after the
   * end, a failure, or {@link #close}.
   */
  @Nullable Batch next();

  /**
   * Says that rows before {@code key} are not wanted. The stream may still give any of them, so to
   * do nothing is always right. It never waits, and is legal whenever {@link #next} is.
   */
  default void skipTo(Key key) {}

  /**
   * Says that rows whose leading key is outside {@code wanted} are not wanted: many skips at once,
   * for when each would cost a round trip. All that holds of {@link #skipTo} holds of it.
   */
  default void keepOnly(KeyRanges wanted) {}

  /** Frees what the stream holds and closes its inputs, without waiting. It may be repeated. */
  @Override
  void close();
}

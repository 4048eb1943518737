package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.Cursor;
import org.jspecify.annotations.Nullable;

/** A join algorithm. It never waits for input, and can pause anywhere that its output fills. */
interface Matcher {
  /**
   * Joins rows until the output is full, or an input needs its next batch, which it then returns.
   * The left input has not ended. A left bound is treated as a row that emits nothing, so that the
   * right input keeps moving while the left has no rows for this join.
   */
  @Nullable Cursor advance();

  /**
   * The right input is about to drop its batch, and the output is empty: keeps what is still
   * needed.
   */
  void leaveRightBatch();

  /** Whether right rows are held that a later left row may match. */
  boolean holdsRows();

  /** No left row is to come: lets go of held rows, as many as the output has room to pad. */
  void release();

  /** Gives back memory and disk. */
  void close();
}

package io.pinotsorted.join.algorithm;

/** A join algorithm. It never waits for input, and can pause anywhere that its output fills. */
interface Matcher {
  /**
   * Joins rows until the output has no room or an input needs its next block. On entry the output
   * is empty, the left input has a row, and the right has one or has ended.
   */
  void advance();

  /** Whether right rows are held that a later left row may match. */
  boolean holdsRows();

  /** No left row is to come: lets go of held rows, as many as the output has room to pad. */
  void release();

  /** Gives back memory and disk. */
  void close();
}

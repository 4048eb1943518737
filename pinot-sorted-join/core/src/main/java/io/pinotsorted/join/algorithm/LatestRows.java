package io.pinotsorted.join.algorithm;

import org.jspecify.annotations.Nullable;

/** The right rows that an ASOF join would match now. */
interface LatestRows {
  /** Takes the next right row. Returns false if the row limit ends the right input instead. */
  boolean offer(@Nullable Object[] rightRow);

  /** The match of a left row, if it has one. */
  @Nullable Object @Nullable [] find(@Nullable Object[] leftRow);

  /** Forgets every row, and gives back memory and disk. */
  void clear();
}

package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.Batch;

/** The right rows that an ASOF join would match now. */
interface LatestRows {
  int NO_MATCH = -1;

  /** Takes the next right row. Returns false if the row limit ends the right input instead. */
  boolean offer(Batch batch, int row);

  /** Finds a left row's match, and returns its place in {@link #batch}, or {@link #NO_MATCH}. */
  int seekMatch(Batch leftBatch, int leftRow);

  Batch batch();

  /** No more rows of the last batch will be offered: copies those of it that are kept. */
  void leaveBatch();

  /** Forgets every row, and gives back memory and disk. */
  void clear();
}

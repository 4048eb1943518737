package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.merge.Selection;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import java.util.List;

/** Picks the rows of a server's next batch from its segments, before any column is read. */
interface RowSelector {
  KeyOrder order();

  boolean isDone();

  /** No row that is still to be selected precedes it. */
  Key bound();

  /**
   * The next rows, at most {@code max}. If it {@code fills}, it reads on until it has about so
   * many, and otherwise it stops short of the next read.
   */
  Selection select(int max, boolean ranged, boolean fills);

  /**
   * The segments that have ended since the last call. Each must stay open until its rows are read.
   */
  List<SegmentInput> takeDrained();

  default void skipTo(Key key) {}

  default void keepOnly(KeyRanges ranges) {}
}

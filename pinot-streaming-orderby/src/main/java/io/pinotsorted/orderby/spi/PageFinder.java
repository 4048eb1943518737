package io.pinotsorted.orderby.spi;

import io.pinotsorted.core.offset.PageBounds;
import io.pinotsorted.core.offset.RowCounts;
import io.pinotsorted.core.order.SortKey;

/** A scan's line to the receiver of a deep page, which has every server count its rows. */
public interface PageFinder {
  /** The leading key, as the receiver compares it. */
  SortKey key();

  /** The page starts at this row of all servers' rows together, counted from 0. */
  long offset();

  /** Waits for the receiver's answer. A scan that has asked once asks until that is final. */
  PageBounds ask(RowCounts counts);
}

package io.pinotsorted.orderby.spi;

import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.KeyRanges;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.jspecify.annotations.Nullable;

/**
 * A streamer that feeds a merge or a join of the plugin's. It gets columns in the order selected,
 * as {@link io.pinotsorted.core.stream.BatchRows}. Some ten blocks are on their way before that
 * reader can stop a scan, so blocks grow slowly.
 */
@FunctionalInterface
public interface BatchStreamer extends ResultsBlockStreamer {
  /** The only values of a column, by its position in the select list, that a join can match. */
  record JoinFilter(int column, KeyRanges values) {}

  /** Rows that fail it may be left out. */
  default @Nullable JoinFilter joinFilter() {
    return null;
  }

  default SeekSource seeks() {
    return SeekSource.NONE;
  }

  /**
   * Whether a selection's rows need only be ranged. Each block then has the bound that it reached.
   */
  default boolean takesRanges() {
    return false;
  }

  /**
   * With ranges: if there is one, a row is of no use once another with the same keys precedes it in
   * this order. Its column is a position in the select list.
   */
  default @Nullable SortKey firstBy() {
    return null;
  }

  /** For a query with groups. The blocks then hold each key once, with its partial results. */
  default @Nullable GroupRequest groups() {
    return null;
  }
}

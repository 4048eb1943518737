package io.pinotsorted.orderby.spi;

import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.metrics.Usage;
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

  /** Other rows may be left out. */
  default @Nullable FirstRows firstRows() {
    return null;
  }

  /** If there is one, the scan may agree with it to leave out the rows before a page. */
  default @Nullable PageFinder pageFinder() {
    return null;
  }

  /** Takes what was read to narrow the scan, which its own statistics lack. */
  default void countNarrowing(long docs, long entries) {}

  /** Takes what the scan gave and held. */
  default Usage.Counter usage() {
    return new Usage.Counter();
  }

  /** For a query with groups. The blocks then hold each key once, with its partial results. */
  default @Nullable GroupRequest groups() {
    return null;
  }
}

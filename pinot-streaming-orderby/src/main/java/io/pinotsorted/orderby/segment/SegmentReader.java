package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.orderby.filter.SegmentFilter;
import org.apache.pinot.common.utils.DataSchema;
import org.jspecify.annotations.Nullable;

/** An acquired segment, giving batches in a query's order. */
public interface SegmentReader {
  /** It must be the same for all of a query's segments. */
  DataSchema schema();

  KeyOrder order();

  /**
   * At least one row or a bound, or null at the end. Rows with a leading key that is not wanted may
   * be missing.
   */
  @Nullable Batch next(ReadSize size, KeyRanges wanted);

  /** Once the first batch has been read, lets the query's other unsorted segments drop rows. */
  default void shareCutoff() {}

  SegmentFilter filter();

  long docsRead();

  long docsSkipped();

  long entriesScanned();

  void close();
}

package io.pinotsorted.orderby.merge;

import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;

/** Names the segment in a failure that does not already explain itself. */
final class SegmentFailure {
  private SegmentFailure() {}

  static QueryException of(IndexSegment segment, RuntimeException cause) {
    if (cause instanceof QueryException explained) {
      return explained;
    }
    return QueryErrorCode.QUERY_EXECUTION.asException(
        "Cannot read segment " + segment.getSegmentName() + ": " + cause, cause);
  }
}

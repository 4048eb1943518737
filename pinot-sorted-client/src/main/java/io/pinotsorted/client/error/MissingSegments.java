package io.pinotsorted.client.error;

import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;

/** A server lacked segments all along, so even the rows before this failure have gaps. */
public final class MissingSegments extends QueryException {
  private static final long serialVersionUID = 1;

  public MissingSegments(String report) {
    super(
        QueryErrorCode.SERVER_SEGMENT_MISSING,
        ClientError.SORTED_INCOMPLETE_RESULT.message(report));
  }
}

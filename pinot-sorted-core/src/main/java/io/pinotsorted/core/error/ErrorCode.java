package io.pinotsorted.core.error;

import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;

/**
 * A stable name for one cause of failure; each module lists its own in an enum. Pinot's numeric
 * codes are a closed set, so the name leads the message: {@code SORTED_BAD_OPTION: ...}.
 */
public interface ErrorCode {
  /** Starts with {@code SORTED_}, and never changes once released. */
  String name();

  QueryErrorCode pinotCode();

  default String message(String detail) {
    return name() + ": " + detail;
  }

  default QueryException exception(String detail) {
    return new QueryException(pinotCode(), message(detail));
  }

  default QueryException exception(String detail, Throwable cause) {
    return new QueryException(pinotCode(), message(detail), cause);
  }
}

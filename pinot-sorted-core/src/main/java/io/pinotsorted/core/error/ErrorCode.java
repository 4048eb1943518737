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

  /** Whether this is the name of a failure. */
  default boolean names(QueryException failure) {
    return String.valueOf(failure.getMessage()).startsWith(message(""));
  }

  /** Whether such a failure is always the plan's, and not the query's or the data's. */
  default boolean isAvoidable() {
    return false;
  }

  default QueryException exception(String detail) {
    return new SortedException(this, detail, null, isAvoidable());
  }

  default QueryException exception(String detail, Throwable cause) {
    return new SortedException(this, detail, cause, isAvoidable());
  }

  /** For the one cause of this failure that another plan avoids. */
  default QueryException avoidable(String detail) {
    return new SortedException(this, detail, null, true);
  }
}

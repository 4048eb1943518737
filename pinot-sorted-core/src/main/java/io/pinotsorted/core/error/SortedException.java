package io.pinotsorted.core.error;

import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/** A failure that the plugin raised by name. */
public final class SortedException extends QueryException {
  private static final long serialVersionUID = 1;

  private final boolean avoidable;

  @SuppressWarnings("NullAway") // Pinot takes a null cause, but does not declare so.
  SortedException(ErrorCode code, String detail, @Nullable Throwable cause, boolean avoidable) {
    super(code.pinotCode(), code.message(detail), cause);
    this.avoidable = avoidable;
  }

  /** Whether another plan for the same query might succeed, and is safe to try. */
  boolean isAvoidable() {
    return avoidable;
  }
}

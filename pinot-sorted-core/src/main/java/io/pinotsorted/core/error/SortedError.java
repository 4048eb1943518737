package io.pinotsorted.core.error;

import org.apache.pinot.spi.exception.QueryErrorCode;

/** The failures of settings, streams and budgets. */
public enum SortedError implements ErrorCode {
  SORTED_BAD_OPTION(QueryErrorCode.QUERY_VALIDATION),
  SORTED_BAD_CONFIG(QueryErrorCode.INTERNAL),
  SORTED_BAD_KEY(QueryErrorCode.QUERY_VALIDATION),
  /** A changelog was asked of a broker, or of a join that cannot give one. */
  SORTED_EARLY_FIRE_UNSUPPORTED(QueryErrorCode.QUERY_VALIDATION),
  SORTED_UNKNOWN_COLUMN(QueryErrorCode.UNKNOWN_COLUMN),
  SORTED_UNSUPPORTED_PINOT(QueryErrorCode.INTERNAL),
  SORTED_SCHEMA_MISMATCH(QueryErrorCode.MERGE_RESPONSE),
  SORTED_TOO_MANY_WAITING_STREAMS(QueryErrorCode.SERVER_OUT_OF_CAPACITY),
  /** A sender's rows are not in the order that the plan asked of it. */
  SORTED_INPUT_OUT_OF_ORDER(QueryErrorCode.QUERY_EXECUTION),
  /** Spilling is off, and a key group or window has more rows than {@code maxRowsInJoin}. */
  SORTED_JOIN_ROW_LIMIT(QueryErrorCode.SERVER_RESOURCE_LIMIT_EXCEEDED),
  /** Spilling is off, and a window must hold more rows than {@code maxRowsInWindow}. */
  SORTED_WINDOW_ROW_LIMIT(QueryErrorCode.SERVER_RESOURCE_LIMIT_EXCEEDED),
  /** Spilling is off, and the query's or the server's memory budget is used up. */
  SORTED_MEMORY_LIMIT(QueryErrorCode.SERVER_RESOURCE_LIMIT_EXCEEDED),
  /** The query's or the server's disk budget is used up. */
  SORTED_SPILL_LIMIT(QueryErrorCode.SERVER_RESOURCE_LIMIT_EXCEEDED),
  /** Rows could not be spilled or read back, as when the folder is unwritable or the disk full. */
  SORTED_SPILL_FAILED(QueryErrorCode.QUERY_EXECUTION),
  /** The query was cancelled while it waited for rows or held some. */
  SORTED_CANCELLED(QueryErrorCode.QUERY_CANCELLATION),

  /** An answer would lack rows or digits. */
  SORTED_INCOMPLETE_RESULT(QueryErrorCode.SERVER_RESOURCE_LIMIT_EXCEEDED),

  /** A sum whose type is LONG does not fit one. */
  SORTED_SUM_OVERFLOW(QueryErrorCode.QUERY_EXECUTION),

  /** The query cannot be answered rightly where it was sent. */
  SORTED_UNSUPPORTED_SQL(QueryErrorCode.QUERY_VALIDATION),

  /** The table's config, or the cluster's, has the plugin {@code DISABLED}. */
  SORTED_EXECUTION_DISABLED(QueryErrorCode.TABLE_IS_DISABLED),

  /** A bug in the plugin. */
  SORTED_INTERNAL_ERROR(QueryErrorCode.QUERY_EXECUTION);

  private final QueryErrorCode pinotCode;

  SortedError(QueryErrorCode pinotCode) {
    this.pinotCode = pinotCode;
  }

  @Override
  public QueryErrorCode pinotCode() {
    return pinotCode;
  }

  /** Not a lack of memory: Pinot's plan counts none, so it could take the server down. */
  @Override
  public boolean isAvoidable() {
    return switch (this) {
      case SORTED_BAD_KEY,
          SORTED_INPUT_OUT_OF_ORDER,
          SORTED_JOIN_ROW_LIMIT,
          SORTED_WINDOW_ROW_LIMIT,
          SORTED_SPILL_LIMIT,
          SORTED_SPILL_FAILED,
          SORTED_INCOMPLETE_RESULT,
          SORTED_INTERNAL_ERROR ->
          true;
      default -> false;
    };
  }
}

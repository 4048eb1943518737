package io.pinotsorted.orderby.error;

import org.apache.pinot.spi.exception.QueryErrorCode;

/** The failures of settings and of the ordered selection. */
public enum SelectionError implements ErrorCode {
  SORTED_BAD_OPTION(QueryErrorCode.QUERY_VALIDATION),
  SORTED_BAD_CONFIG(QueryErrorCode.INTERNAL),
  SORTED_BAD_KEY(QueryErrorCode.QUERY_VALIDATION),
  SORTED_UNKNOWN_COLUMN(QueryErrorCode.UNKNOWN_COLUMN),
  SORTED_UNSUPPORTED_PINOT(QueryErrorCode.INTERNAL),
  SORTED_SCHEMA_MISMATCH(QueryErrorCode.MERGE_RESPONSE),
  SORTED_TOO_MANY_WAITING_STREAMS(QueryErrorCode.SERVER_OUT_OF_CAPACITY);

  private final QueryErrorCode pinotCode;

  SelectionError(QueryErrorCode pinotCode) {
    this.pinotCode = pinotCode;
  }

  @Override
  public QueryErrorCode pinotCode() {
    return pinotCode;
  }
}

package io.pinotsorted.client.error;

import io.pinotsorted.orderby.error.ErrorCode;
import org.apache.pinot.spi.exception.QueryErrorCode;

/** The failures of the ordered reader and of the command. */
public enum ClientError implements ErrorCode {
  SORTED_BAD_SQL(QueryErrorCode.SQL_PARSING),
  SORTED_UNSUPPORTED_SQL(QueryErrorCode.QUERY_VALIDATION),
  SORTED_UNKNOWN_TABLE(QueryErrorCode.TABLE_DOES_NOT_EXIST),
  SORTED_UNKNOWN_COLUMN(QueryErrorCode.UNKNOWN_COLUMN),
  SORTED_NO_SEGMENTS(QueryErrorCode.QUERY_VALIDATION),
  SORTED_BAD_SEGMENT(QueryErrorCode.QUERY_VALIDATION),
  SORTED_BAD_ARCHIVE(QueryErrorCode.QUERY_VALIDATION),
  SORTED_CLUSTER_UNAVAILABLE(QueryErrorCode.BROKER_RESOURCE_MISSING),
  SORTED_ACCESS_DENIED(QueryErrorCode.ACCESS_DENIED),
  SORTED_SERVER_FAILED(QueryErrorCode.SERVER_NOT_RESPONDING),
  SORTED_INCOMPLETE_RESULT(QueryErrorCode.SERVER_SEGMENT_MISSING);

  private final QueryErrorCode pinotCode;

  ClientError(QueryErrorCode pinotCode) {
    this.pinotCode = pinotCode;
  }

  @Override
  public QueryErrorCode pinotCode() {
    return pinotCode;
  }
}

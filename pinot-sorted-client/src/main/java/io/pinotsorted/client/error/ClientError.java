package io.pinotsorted.client.error;

import io.pinotsorted.core.error.ErrorCode;
import org.apache.pinot.spi.exception.QueryErrorCode;

/** The failures of the ordered reader and of the command. */
public enum ClientError implements ErrorCode {
  /** The text is not one valid SQL statement. */
  SORTED_BAD_SQL(QueryErrorCode.SQL_PARSING),
  /** A server rejected the query, and would do so again. */
  SORTED_INVALID_QUERY(QueryErrorCode.QUERY_VALIDATION),
  /** The query calls {@code groovy}, and the broker or the table does not allow that script. */
  SORTED_GROOVY_REFUSED(QueryErrorCode.QUERY_VALIDATION),
  /** The table, or one half of it, is disabled. */
  SORTED_TABLE_DISABLED(QueryErrorCode.TABLE_IS_DISABLED),
  /** The table's config, or the cluster's, has the plugin {@code DISABLED}. */
  SORTED_EXECUTION_DISABLED(QueryErrorCode.TABLE_IS_DISABLED),
  /** The broker's query quota is spent. */
  SORTED_QUOTA_EXCEEDED(QueryErrorCode.TOO_MANY_REQUESTS),
  /** No table has that name. */
  SORTED_UNKNOWN_TABLE(QueryErrorCode.TABLE_DOES_NOT_EXIST),

  /** The folder does not exist, or holds no segments. */
  SORTED_NO_SEGMENTS(QueryErrorCode.QUERY_VALIDATION),
  /** A segment is damaged, or conflicts with another of its table. */
  SORTED_BAD_SEGMENT(QueryErrorCode.QUERY_VALIDATION),
  /** An archive is damaged, is past a limit, or holds a link or a path that leads outside it. */
  SORTED_BAD_ARCHIVE(QueryErrorCode.QUERY_VALIDATION),
  /** The controller or every broker cannot be reached, or a server has no gRPC port. */
  SORTED_CLUSTER_UNAVAILABLE(QueryErrorCode.BROKER_RESOURCE_MISSING),
  /** The controller, a broker or a server refused the token, or wanted one. */
  SORTED_ACCESS_DENIED(QueryErrorCode.ACCESS_DENIED),
  /** A broker filters the table's rows for this token, and the servers would not. */
  SORTED_ROW_FILTERS_APPLY(QueryErrorCode.ACCESS_DENIED),
  /** A server reported an error, stopped, died, timed out or could not be reached. */
  SORTED_SERVER_FAILED(QueryErrorCode.SERVER_NOT_RESPONDING),
  /** The output folder holds something else, or another export is writing to it. */
  SORTED_OUTPUT_IN_USE(QueryErrorCode.QUERY_VALIDATION),
  /** The output folder cannot be written to, or its disk is full. */
  SORTED_OUTPUT_FAILED(QueryErrorCode.QUERY_EXECUTION),
  /** The query has no place to go on from, or is not the one that the folder was begun with. */
  SORTED_CANNOT_RESUME(QueryErrorCode.QUERY_VALIDATION),
  /** A decimal has more digits than the file's type. */
  SORTED_DECIMAL_OVERFLOW(QueryErrorCode.QUERY_EXECUTION),
  /** Rows would be missing: a segment is unavailable, or a server hit its cap on rows. */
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

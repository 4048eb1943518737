package io.pinotsorted.client.error;

import io.pinotsorted.core.error.ErrorCode;
import java.util.Optional;
import java.util.stream.Stream;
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
  /** A server or a broker reported an error, stopped, died, timed out or could not be reached. */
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

  /** The name for an error that a broker reports, if its code tells the cause. */
  public static Optional<ClientError> reportedAs(QueryErrorCode code) {
    return Optional.ofNullable(
        switch (code) {
          case ACCESS_DENIED -> SORTED_ACCESS_DENIED;
          case TOO_MANY_REQUESTS, WORKLOAD_BUDGET_EXCEEDED -> SORTED_QUOTA_EXCEEDED;
          case TABLE_IS_DISABLED -> SORTED_TABLE_DISABLED;
          case BROKER_SEGMENT_UNAVAILABLE, SERVER_SEGMENT_MISSING, SERVER_TABLE_MISSING ->
              SORTED_INCOMPLETE_RESULT;
          case BROKER_REQUEST_SEND,
              SERVER_NOT_RESPONDING,
              SERVER_SHUTTING_DOWN,
              SERVER_OUT_OF_CAPACITY,
              SERVER_RESOURCE_LIMIT_EXCEEDED,
              QUERY_SCHEDULING_TIMEOUT,
              QUERY_EXECUTION,
              EXECUTION_TIMEOUT ->
              SORTED_SERVER_FAILED;
          default -> null;
        });
  }

  /** Pinot's own lookup throws for a number that it does not know. */
  public static QueryErrorCode pinotCodeOf(int number) {
    return Stream.of(QueryErrorCode.values())
        .filter(known -> known.getId() == number)
        .findAny()
        .orElse(QueryErrorCode.UNKNOWN);
  }

  @Override
  public QueryErrorCode pinotCode() {
    return pinotCode;
  }
}

package io.pinotsorted.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import io.grpc.Status;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.error.CannotStream;
import io.pinotsorted.client.error.ClientError;
import io.pinotsorted.client.error.MissingSegments;
import io.pinotsorted.core.error.ErrorCode;
import io.pinotsorted.core.error.SortedError;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;

/** Words what went wrong with a broker's stream. */
record BrokerFailures(String broker, Credentials credentials) {
  CannotStream noPort() {
    return new CannotStream(broker + " has no gRPC port. Set pinot.broker.grpc.port on it");
  }

  CannotStream noPlugin() {
    return new CannotStream(
        broker
            + " lacks the plugin, or has an earlier release. Give it this release's all-in-one jar, and set"
            + " pinot.broker.startable.class=io.pinotsorted.multistage.SortedBrokerStarter");
  }

  QueryException failed(String what) {
    return ClientError.SORTED_SERVER_FAILED.exception(broker + " " + what);
  }

  QueryException unreadable(Exception cause) {
    return failed("sent a message that cannot be read: " + cause);
  }

  /** Throws the first error of a report, which keeps Pinot's numeric code. */
  void check(JsonNode report) {
    JsonNode error = report.path("exceptions").path(0);
    if (error.isMissingNode()) {
      return;
    }
    QueryErrorCode code = ClientError.pinotCodeOf(error.path("errorCode").asInt());
    String text = StringUtils.normalizeSpace(credentials.redact(error.path("message").asText()));
    String said = broker + " reports: " + text;
    throw switch (code) {
      case SERVER_SEGMENT_MISSING -> new MissingSegments(said);
      case ACCESS_DENIED -> credentials.denied(broker);
      default ->
          ServerFailures.ownIn(code, text)
              .orElseGet(() -> new QueryException(code, nameOf(code, text).message(said)));
    };
  }

  /** Another broker may be asked unless the stream had {@code begun}. */
  QueryException closed(Status status, boolean begun) {
    String detail = ServerFailures.describe(status, credentials);
    if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
      return failed("did not finish within timeoutMs");
    }
    if (begun || status.getCode() != Status.Code.UNAVAILABLE) {
      return failed("broke off its stream " + detail);
    }
    return ClientError.SORTED_CLUSTER_UNAVAILABLE.exception(
        "%s is down, or its gRPC port was not reached %s TLS %s"
            .formatted(broker, credentials.serverTls() ? "with" : "without", detail));
  }

  private static ErrorCode nameOf(QueryErrorCode code, String text) {
    return switch (code) {
      case TABLE_DOES_NOT_EXIST -> ClientError.SORTED_UNKNOWN_TABLE;
      case UNKNOWN_COLUMN -> SortedError.SORTED_UNKNOWN_COLUMN;
      case QUERY_CANCELLATION -> SortedError.SORTED_CANCELLED;
      default ->
          ServerFailures.isInvalidQuery(code, text)
              ? ClientError.SORTED_INVALID_QUERY
              : ClientError.reportedAs(code).orElse(ClientError.SORTED_SERVER_FAILED);
    };
  }
}

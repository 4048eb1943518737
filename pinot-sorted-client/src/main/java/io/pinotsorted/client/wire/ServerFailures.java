package io.pinotsorted.client.wire;

import static io.pinotsorted.client.error.ClientError.SORTED_INCOMPLETE_RESULT;
import static io.pinotsorted.client.error.ClientError.SORTED_SERVER_FAILED;

import com.google.common.base.Throwables;
import io.grpc.Status;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.error.ClientError;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;

/** Words what went wrong with a server's stream. */
final class ServerFailures {
  private ServerFailures() {}

  static QueryException failed(Route route, String what) {
    return SORTED_SERVER_FAILED.exception("server " + route.serverName() + " " + what);
  }

  /** An error in the server's own report, which keeps Pinot's numeric code. */
  static QueryException reported(
      Route route, Map<Integer, String> errors, Credentials credentials) {
    QueryErrorCode code = QueryErrorCode.fromErrorCode(Collections.min(errors.keySet()));
    String text = credentials.redact(String.join("; ", new TreeMap<>(errors).values()));
    int ownCode = text.indexOf("SORTED_");
    if (ownCode >= 0) {
      return new QueryException(code, text.substring(ownCode));
    }
    ClientError kind =
        code == QueryErrorCode.SERVER_SEGMENT_MISSING
            ? SORTED_INCOMPLETE_RESULT
            : SORTED_SERVER_FAILED;
    return new QueryException(
        code, kind.message("server " + route.serverName() + " reports: " + text));
  }

  static QueryException closed(Route route, Status status, Credentials credentials) {
    String cause =
        status.getCause() == null
            ? ""
            : ": " + Throwables.getRootCause(status.getCause()).getMessage();
    String detail =
        credentials.redact(
            "(%s, %s%s)"
                .formatted(
                    status.getCode(),
                    String.valueOf(status.getDescription()).lines().findFirst().orElse(""),
                    cause));
    return switch (status.getCode()) {
      // Pinot hides a forbidden table behind NOT_FOUND. A missing one is in its report instead.
      case NOT_FOUND, PERMISSION_DENIED, UNAUTHENTICATED ->
          credentials.denied(
              "server " + route.serverName() + ", for " + route.tableWithType() + ",");
      case DEADLINE_EXCEEDED -> failed(route, "did not finish within timeoutMs");
      case UNAVAILABLE ->
          failed(
              route,
              "is down, or was not reached %s TLS %s"
                  .formatted(credentials.serverTls() ? "with" : "without", detail));
      default -> failed(route, "broke off its stream " + detail);
    };
  }
}

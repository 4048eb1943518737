package io.pinotsorted.client.wire;

import static io.pinotsorted.client.error.ClientError.SORTED_INVALID_QUERY;
import static io.pinotsorted.client.error.ClientError.SORTED_SERVER_FAILED;

import com.google.common.base.Throwables;
import io.grpc.Status;
import io.pinotsorted.client.catalog.Credentials;
import io.pinotsorted.client.catalog.Route;
import io.pinotsorted.client.error.MissingSegments;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.exception.QueryException;

/** Words what went wrong with a server's stream. */
public final class ServerFailures {
  private static final Set<QueryErrorCode> INVALID_CODES =
      EnumSet.of(
          QueryErrorCode.SQL_PARSING,
          QueryErrorCode.QUERY_VALIDATION,
          QueryErrorCode.QUERY_PLANNING,
          QueryErrorCode.UNKNOWN_COLUMN);

  /**
   * Pinot gives these faults of a query the same code as a server's own, so only the text tells.
   */
  private static final Pattern INVALID_TEXT =
      Pattern.compile(
          "Cannot apply \\w+ on column|For input string: |(NumberFormat|Arithmetic|ClassCast)Exception"
              + "|cannot be cast to class java.lang.Comparable");

  private static final Pattern NO_FORWARD_INDEX =
      Pattern.compile("Forward index disabled for column: (.+?), (cannot|scan)");

  /** What gRPC says of a stream that its server's forced stop has reset. */
  private static final String RESET_BY_SERVER = "RST_STREAM";

  private ServerFailures() {}

  static QueryException failed(Route route, String what) {
    return SORTED_SERVER_FAILED.exception("server " + route.serverName() + " " + what);
  }

  /** An error in the server's own report, which keeps Pinot's numeric code. */
  public static QueryException reported(
      Route route, Map<Integer, String> errors, Credentials credentials) {
    QueryErrorCode code = QueryErrorCode.fromErrorCode(Collections.min(errors.keySet()));
    String text = credentials.redact(String.join("; ", new TreeMap<>(errors).values()));
    Optional<QueryException> own = ownIn(code, text);
    if (own.isPresent()) {
      return own.get();
    }
    Matcher unreadable = NO_FORWARD_INDEX.matcher(text);
    if (unreadable.find()) {
      return SORTED_INVALID_QUERY.exception(
          ("the column '%s' has no forward index in %s, so only filters that its other indexes"
                  + " answer can use it. In place of *, list the other columns")
              .formatted(unreadable.group(1), route.tableWithType()));
    }
    String report =
        "server " + route.serverName() + " reports: " + StringUtils.normalizeSpace(text);
    if (isInvalidQuery(code, text)) {
      return new QueryException(code, SORTED_INVALID_QUERY.message(report));
    }
    return code == QueryErrorCode.SERVER_SEGMENT_MISSING
        ? new MissingSegments(report)
        : new QueryException(code, SORTED_SERVER_FAILED.message(report));
  }

  /** The plugin's own failure, from its name on. */
  static Optional<QueryException> ownIn(QueryErrorCode code, String text) {
    int start = text.indexOf("SORTED_");
    return start < 0
        ? Optional.empty()
        : Optional.of(new QueryException(code, text.substring(start)));
  }

  static boolean isInvalidQuery(QueryErrorCode code, String text) {
    return INVALID_CODES.contains(code) || INVALID_TEXT.matcher(text).find();
  }

  static String describe(Status status, Credentials credentials) {
    String cause =
        status.getCause() == null
            ? ""
            : ": " + Throwables.getRootCause(status.getCause()).getMessage();
    return credentials.redact(
        "(%s, %s%s)"
            .formatted(
                status.getCode(),
                String.valueOf(status.getDescription()).lines().findFirst().orElse(""),
                cause));
  }

  static QueryException closed(Route route, Status status, Credentials credentials) {
    String detail = describe(status, credentials);
    if (status.getCode() == Status.Code.CANCELLED && detail.contains(RESET_BY_SERVER)) {
      return QueryErrorCode.SERVER_SHUTTING_DOWN.asException(
          SORTED_SERVER_FAILED.message(
              "server %s is stopping, or a proxy cut off its stream %s"
                  .formatted(route.serverName(), detail)));
    }
    return switch (status.getCode()) {
      // Pinot hides a forbidden table behind NOT_FOUND. A missing one is in its report instead.
      case NOT_FOUND, PERMISSION_DENIED, UNAUTHENTICATED ->
          credentials.denied(
              "server " + route.serverName() + ", for " + route.tableWithType() + ",");
      case INVALID_ARGUMENT ->
          SORTED_INVALID_QUERY.exception(
              "server %s cannot compile the query; its log says why %s"
                  .formatted(route.serverName(), detail));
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

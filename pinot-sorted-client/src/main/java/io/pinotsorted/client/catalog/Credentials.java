package io.pinotsorted.client.catalog;

import static io.pinotsorted.client.error.ClientError.SORTED_ACCESS_DENIED;
import static io.pinotsorted.client.error.ClientError.SORTED_CLUSTER_UNAVAILABLE;

import com.google.common.base.Throwables;
import java.net.URI;
import java.security.NoSuchAlgorithmException;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/**
 * What a connection proves and trusts. Not a record, so that no {@code toString} shows the token.
 */
public final class Credentials {
  public static final Credentials NONE = new Credentials(null, null, false);

  /** Where the token goes in the metadata of a request to a server. */
  public static final String METADATA_KEY = "authorization";

  private static final Pattern HEADER_VALUE = Pattern.compile("[ -~]+");

  private final @Nullable String authorization;
  private final @Nullable SSLContext tls;
  private final boolean serverTls;

  /** A null {@code tls} means the JVM's default context. */
  public Credentials(@Nullable String authorization, @Nullable SSLContext tls, boolean serverTls) {
    this.authorization = StringUtils.stripToNull(authorization);
    this.tls = tls;
    this.serverTls = serverTls;
    // The HTTP client would refuse it too, in a message that quotes it.
    if (this.authorization != null && !HEADER_VALUE.matcher(this.authorization).matches()) {
      throw SORTED_ACCESS_DENIED.exception(
          "the token holds a line break or a character outside ASCII, so it cannot be sent");
    }
  }

  /**
   * Unless {@code serverTls} says, servers use TLS if there is a context for it, or if the
   * controller does.
   */
  public static Credentials of(
      @Nullable String authorization,
      @Nullable SSLContext tls,
      @Nullable Boolean serverTls,
      @Nullable URI controller) {
    boolean https = controller != null && "https".equalsIgnoreCase(controller.getScheme());
    return new Credentials(
        authorization, tls, serverTls == null ? https || tls != null : serverTls);
  }

  public Optional<String> authorization() {
    return Optional.ofNullable(authorization);
  }

  public boolean serverTls() {
    return serverTls;
  }

  public SSLContext tls() {
    try {
      return tls == null ? SSLContext.getDefault() : tls;
    } catch (NoSuchAlgorithmException e) {
      throw SORTED_CLUSTER_UNAVAILABLE.exception(
          "cannot set up TLS; check the javax.net.ssl properties: " + Throwables.getRootCause(e),
          e);
    }
  }

  /** For text from the other end, which may quote the request. */
  public String redact(String text) {
    if (authorization == null) {
      return text;
    }
    String secret = authorization.substring(authorization.indexOf(' ') + 1);
    // Pinot drops Base64 padding from the tokens that it handles.
    String unpadded = StringUtils.stripEnd(secret, "=");
    return unpadded.isEmpty() ? text : text.replace(unpadded, "<token>");
  }

  public QueryException denied(String who) {
    return SORTED_ACCESS_DENIED.exception(
        authorization == null
            ? who + " wants a token, and none was given"
            : who + " refused the token. It is a whole Authorization value, such as 'Basic ...'");
  }
}

package io.pinotsorted.core.error;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.spi.exception.QueryException;

/**
 * How a broker tells the plugin's failures from text that merely looks like one. Only messages
 * reach it, and those may quote a user's names and values. So it gives servers a secret with each
 * query, they write that after the name of a failure that another plan may avoid, and it takes the
 * secret out again before anybody sees the response.
 */
public final class Signature {
  /** The query option that carries it. It is not for users. */
  public static final String OPTION = "sortedSignature";

  /** This process's own. It may be part of a function's name. */
  public static final String OWN =
      "_" + UUID.randomUUID().toString().replace("-", "").toUpperCase(Locale.ROOT);

  private static final Pattern SIGNED = Pattern.compile("(SORTED_[A-Z_]+)" + OWN);
  private static final String OUR_PACKAGES = "io.pinotsorted.";

  private Signature() {}

  /** {@code failure}, signed if it is the plugin's own and the query's broker asks for that. */
  public static RuntimeException on(RuntimeException failure, Map<String, String> options) {
    String signature = options.get(OPTION);
    Throwable root = ExceptionUtils.getRootCause(failure);
    RuntimeException named =
        !(failure instanceof SortedException) && isCrash(root)
            ? SortedError.SORTED_INTERNAL_ERROR.exception(
                "%s at %s. This is a bug in the plugin"
                    .formatted(ExceptionUtils.getMessage(failure), thrower(root).orElseThrow()),
                failure)
            : failure;
    if (signature == null || !(named instanceof SortedException own) || !own.isAvoidable()) {
      return named;
    }
    return new QueryException(
        own.getErrorCode(), StringUtils.replaceOnce(own.getMessage(), ":", signature + ":"), own);
  }

  /** The name of the failure in a message, if a server signed it for this process. */
  public static Optional<String> nameIn(String message) {
    return SIGNED.matcher(message).results().map(found -> found.group(1)).findFirst();
  }

  public static String removeFrom(String message) {
    return message.replace(OWN, "");
  }

  /**
   * What Pinot's code throws, as for a bad {@code CAST}, is Pinot's even if the plugin called it.
   */
  private static boolean isCrash(Throwable root) {
    return root instanceof RuntimeException
        && !(root instanceof QueryException)
        && thrower(root).filter(it -> it.getClassName().startsWith(OUR_PACKAGES)).isPresent();
  }

  /** The JDK's classes, which only report their caller's mistake, are those in named modules. */
  private static Optional<StackTraceElement> thrower(Throwable failure) {
    return Stream.of(failure.getStackTrace()).filter(it -> it.getModuleName() == null).findFirst();
  }
}

package io.pinotsorted.core.control;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.pinot.common.response.BrokerResponse;
import org.apache.pinot.common.response.broker.QueryProcessingException;
import org.apache.pinot.spi.exception.QueryErrorCode;

/** Which failures under {@code AUTO} are worth a second try as Pinot's own plan. Thread-safe. */
final class Reruns {
  /** After this long, a table's servers are tried again for the plugin. */
  static final Duration PAUSE = Duration.ofSeconds(10);

  private static final Pattern OURS =
      Pattern.compile("SORTED_(?!BAD_OPTION|CANCELLED|UNKNOWN_COLUMN)[A-Z_]{4,}");
  private static final Pattern NO_PLUGIN =
      Pattern.compile("SORTED_(SERVER_PLUGIN_MISSING|PROTOCOL_MISMATCH)");

  /**
   * Not a time-out, a cancellation, a kill or a missing segment, which a second try would only
   * repeat.
   */
  private static final Set<Integer> UNEXPLAINED =
      Set.of(
          QueryErrorCode.QUERY_EXECUTION.getId(), QueryErrorCode.QUERY_PLANNING.getId(),
          QueryErrorCode.INTERNAL.getId(), QueryErrorCode.UNKNOWN.getId());

  /** Their messages name the operator that was at work, which reads like an error of ours. */
  private static final Set<Integer> STOPPED =
      Set.of(
          QueryErrorCode.EXECUTION_TIMEOUT.getId(),
          QueryErrorCode.BROKER_TIMEOUT.getId(),
          QueryErrorCode.QUERY_CANCELLATION.getId());

  private final Map<String, Long> pausedAtNanos = new ConcurrentHashMap<>();
  private final LongSupplier nanoClock;

  Reruns(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
  }

  /** The failure to put down to the plugin, if there is one. */
  Optional<String> causeIn(BrokerResponse response, QueryReport report, List<String> tables) {
    for (QueryProcessingException failure : response.getExceptions()) {
      if (STOPPED.contains(failure.getErrorCode())) {
        continue;
      }
      String message = String.valueOf(failure.getMessage());
      Matcher name = OURS.matcher(message);
      if (name.find()) {
        if (NO_PLUGIN.matcher(message).find()) {
          tables.forEach(table -> pausedAtNanos.put(table, nanoClock.getAsLong()));
        }
        return Optional.of(name.group());
      }
      // A stage that is cancelled while it writes a block reports this, under another code.
      if (report.pluginTookPart()
          && UNEXPLAINED.contains(failure.getErrorCode())
          && !message.contains("interrupted")) {
        return Optional.of("error " + failure.getErrorCode());
      }
    }
    return Optional.empty();
  }

  /** Whether a server that lacks the plugin has just refused a plan over one of these tables. */
  boolean isPaused(List<String> tables) {
    pausedAtNanos.values().removeIf(since -> nanoClock.getAsLong() - since > PAUSE.toNanos());
    return tables.stream().anyMatch(pausedAtNanos::containsKey);
  }
}

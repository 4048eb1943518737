package io.pinotsorted.core.config;

import io.pinotsorted.core.error.Signature;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;

/**
 * The options of a query whose answer must be exact, as every one under {@code AUTO} or {@code ON}
 * must. They hold even when the broker has fallen back to Pinot's plans.
 */
public final class Exactness {
  /** Set on the second run of a query whose first answer was cut short. It is not for users. */
  private static final String EXACT_PATH = "sortedExactPath";

  /** Set on a query whose rows go to its client as they come. It is not for users. */
  private static final String STREAMED = "sortedStreamed";

  private static final List<String> TRIM_SIZES =
      List.of(
          QueryOptionKey.MIN_SEGMENT_GROUP_TRIM_SIZE,
          QueryOptionKey.MIN_SERVER_GROUP_TRIM_SIZE,
          QueryOptionKey.MIN_BROKER_GROUP_TRIM_SIZE,
          QueryOptionKey.MSE_MIN_GROUP_TRIM_SIZE);

  private Exactness() {}

  /** Whether a broker checks the answer, and so can run the query again. */
  public static boolean isRequired(Map<String, String> options) {
    return options.containsKey(Signature.OPTION);
  }

  public static boolean isOnExactPath(Map<String, String> options) {
    return options.containsKey(EXACT_PATH);
  }

  public static boolean isStreamed(Map<String, String> options) {
    return options.containsKey(STREAMED);
  }

  /** Whether the query itself asks for its groups to be trimmed. A size of 0 turns trimming off. */
  public static boolean allowsTrimming(Map<String, String> options) {
    // To parse a null costs an exception.
    return TRIM_SIZES.stream()
        .anyMatch(size -> NumberUtils.toInt(options.getOrDefault(size, "0")) > 0);
  }

  /** Takes out what only a broker may set. */
  public static void clear(Map<String, String> options) {
    options
        .keySet()
        .removeAll(
            List.of(Signature.OPTION, NodeOptions.SEGMENT_RECORDS, NodeOptions.COLUMN_BLOCKS));
    leaveExactPath(options);
  }

  public static void require(Map<String, String> options) {
    options.put(Signature.OPTION, Signature.OWN);
    if (QueryOptionsUtils.isUseMultistageEngine(options)) {
      // Flags travel with the statistics, which can be lost. An error cannot, and comes sooner.
      options.put(
          QueryOptionKey.ERROR_ON_NUM_GROUPS_LIMIT, Boolean.toString(!allowsTrimming(options)));
      options.putIfAbsent(QueryOptionKey.JOIN_OVERFLOW_MODE, "THROW");
      options.putIfAbsent(QueryOptionKey.WINDOW_OVERFLOW_MODE, "THROW");
      // Its plans bypass the rewrite, and in lite mode it cuts scans short with no flag.
      options.put(QueryOptionKey.USE_PHYSICAL_OPTIMIZER, "false");
    }
  }

  /** Has the plugin run every operator that it can, as those have no caps. */
  public static void takeExactPath(Map<String, String> options) {
    options.put(EXACT_PATH, "true");
    options.put(QueryOptionKey.USE_SPOOLS, "false");
    SortedExecution.set(options, MergeMode.ON);
  }

  /** Once a row has left, a query cannot be run again. So it takes the exact path at once. */
  public static void stream(Map<String, String> options) {
    takeExactPath(options);
    options.put(STREAMED, "true");
  }

  public static void leaveExactPath(Map<String, String> options) {
    options.keySet().removeAll(List.of(EXACT_PATH, STREAMED));
  }
}

package io.pinotsorted.planner.control;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.error.SortedError;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.common.response.BrokerResponse;
import org.apache.pinot.common.response.broker.QueryProcessingException;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.spi.exception.QueryErrorCode;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;

/** What a broker makes of a response that must be exact. */
record Verdict(Kind kind, String cause) {
  private static final Verdict FINAL = new Verdict(Kind.FINAL, "");

  /** It starts where no text of a user's can stand, and has a code that none can provoke. */
  private static final Pattern PINOTS_CAP =
      Pattern.compile(
          "(?:\\w+Error: )?(?:Received 1 error from stage \\d+(?: on \\S+)?: )?(NUM_GROUPS_LIMIT|Cannot build in memory window|Cannot (?:build in memory hash table|process join))");

  enum Kind {
    /** An exact answer, or an error that any plan would give. */
    FINAL,
    /** Pinot's plan left rows out, or would have. */
    CUT_SHORT,
    /** The plugin failed where Pinot's plan might not. */
    PLUGIN_FAILED
  }

  /** {@code ordered} says that the query has an {@code ORDER BY}. */
  static Verdict on(BrokerResponse response, Map<String, String> options, BooleanSupplier ordered) {
    if (!response.getExceptions().isEmpty()) {
      return response.getExceptions().stream()
          .map(Verdict::on)
          .max(Comparator.comparing(Verdict::kind))
          .orElseThrow();
    }
    if (response.isNumGroupsLimitReached() && !Exactness.allowsTrimming(options)) {
      return new Verdict(Kind.CUT_SHORT, "Pinot reached numGroupsLimit");
    }
    if (response.getNumSegmentsPrunedByLimit() > 0
        && ordered.getAsBoolean()
        && QueryOptionsUtils.isNullHandlingEnabled(options)
        && !Exactness.isOnExactPath(options)) {
      return new Verdict(Kind.CUT_SHORT, "a server's SelectionQuerySegmentPruner ignores nulls");
    }
    return FINAL;
  }

  private static Verdict on(QueryProcessingException failure) {
    String message = String.valueOf(failure.getMessage());
    Optional<String> own = Signature.nameIn(message);
    if (own.isPresent()) {
      return own.get().equals(SortedError.SORTED_INCOMPLETE_RESULT.name())
          ? new Verdict(
              Kind.CUT_SHORT,
              firstSentence(StringUtils.substringAfter(message, Signature.OWN + ": ")))
          : new Verdict(Kind.PLUGIN_FAILED, own.get());
    }
    Matcher cap = PINOTS_CAP.matcher(message);
    if (failure.getErrorCode() != QueryErrorCode.SERVER_RESOURCE_LIMIT_EXCEEDED.getId()
        || !cap.lookingAt()) {
      return FINAL;
    }
    String option =
        cap.group(1).startsWith("NUM")
            ? QueryOptionKey.NUM_GROUPS_LIMIT
            : cap.group(1).endsWith("window")
                ? QueryOptionKey.MAX_ROWS_IN_WINDOW
                : QueryOptionKey.MAX_ROWS_IN_JOIN;
    return new Verdict(Kind.CUT_SHORT, "Pinot reached " + option);
  }

  private static String firstSentence(String text) {
    return StringUtils.substringBefore(text, ". ");
  }
}

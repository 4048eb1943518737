package io.pinotsorted.orderby.plan;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.orderby.config.SelectionSettings;
import io.pinotsorted.orderby.merge.Explanation;
import io.pinotsorted.orderby.spi.BatchStreamer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.query.request.context.utils.QueryContextUtils;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.jspecify.annotations.Nullable;

/** Whether one query is merged, and why. */
public record MergeDecision(boolean merge, String reason) {
  /** Whether the query is one to decide on at all; if not, it is simply Pinot's. */
  public static boolean applies(
      QueryContext query, SelectionSettings settings, @Nullable ResultsBlockStreamer streamer) {
    boolean streaming = streamer != null;
    return QueryContextUtils.isSelectionQuery(query)
        && (query.getOrderByExpressions() != null || streamer instanceof BatchStreamer)
        && query.getLimit() > 0
        && (isOn(settings, streaming)
            || (Exactness.isRequired(query.getQueryOptions()) && query.isNullHandlingEnabled()));
  }

  public static MergeDecision of(
      KeyStatistics statistics, SelectionSettings settings, boolean streaming) {
    if (settings.mode() == MergeMode.ON && isOn(settings, streaming)) {
      return new MergeDecision(true, "mode is ON");
    }
    if (statistics.orderBy().isEmpty()) {
      return new MergeDecision(true, "its reader takes columns");
    }
    if (!statistics.leadsWithStoredOrder()) {
      return new MergeDecision(false, "the leading key is neither a column nor a time bucket");
    }
    // Pinot's own default is false, for its own reverse scan; only a stated false counts here.
    String reverse = statistics.query().getQueryOptions().get(QueryOptionKey.ALLOW_REVERSE_ORDER);
    boolean forwardsOnly =
        !statistics.orderBy().get(0).isAsc() && "false".equalsIgnoreCase(reverse);
    if (statistics.mayHoldNulls()
        && (!forwardsOnly || Exactness.isRequired(statistics.query().getQueryOptions()))) {
      return new MergeDecision(true, "the leading key holds nulls and Pinot's plan may lose rows");
    }
    if (!isOn(settings, streaming)) {
      return new MergeDecision(false, "mode is OFF");
    }
    if (forwardsOnly) {
      return new MergeDecision(false, "the order is DESC and allowReverseOrder is false");
    }
    if (!statistics.hasSortedShare(settings.minSortedRatio())) {
      return new MergeDecision(
          false, "the share of sorted segments is below " + settings.minSortedRatio());
    }
    return new MergeDecision(true, statistics.whyEnough(settings.minSortedRatio()));
  }

  private static boolean isOn(SelectionSettings settings, boolean streaming) {
    return settings.mode() != MergeMode.OFF && (streaming || settings.singleStage());
  }

  public Explanation explain(KeyStatistics statistics, SelectionSettings settings) {
    Map<String, Object> facts = new LinkedHashMap<>();
    if (merge) {
      facts.put("blockSize", settings.blockSize());
      facts.put("frontierPruning", statistics.leadsWithStoredOrder());
      facts.put(
          "deferTiedCursors",
          statistics.leadsWithStoredOrder() && statistics.orderBy().size() == 1);
    }
    facts.put("numSegments", statistics.layouts().size());
    if (statistics.leadsWithStoredOrder()) {
      facts.put("numSortedSegments", statistics.numSorted());
    }
    facts.put("deepestOverlap", statistics.deepestOverlap());
    facts.put(merge ? "reason" : "sortedMergeDeclined", reason);
    return new Explanation(facts, Set.of("numSegments", "numSortedSegments"));
  }
}

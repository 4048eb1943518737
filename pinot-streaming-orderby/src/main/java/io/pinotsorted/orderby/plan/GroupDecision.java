package io.pinotsorted.orderby.plan;

import io.pinotsorted.core.config.MergeMode;
import io.pinotsorted.core.config.SortedExecution;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.orderby.merge.Explanation;
import io.pinotsorted.orderby.merge.GroupBlocks;
import io.pinotsorted.orderby.segment.GroupQuery;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.OrderByExpressionContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Whether one query's groups are streamed, in which order, and why.
 *
 * @param request null if Pinot's plan runs
 * @param statistics along the leading key; null if none was looked at
 */
public record GroupDecision(
    @Nullable GroupRequest request, @Nullable KeyStatistics statistics, String reason) {
  private static final String COSTS_LESS = "Pinot's plan costs less";

  /**
   * The order and the limit are those that a rewritten plan depends on. So if this declines, the
   * groups of Pinot's plan must still be put in that order.
   */
  public static GroupDecision asRequested(
      GroupRequest request, MergeMode mode, List<IndexSegment> segments, QueryContext query) {
    KeyStatistics.checkColumns(segments, query);
    Optional<String> obstacle = GroupObstacles.toStreaming(segments.get(0), query);
    if (obstacle.isPresent()) {
      throw SortedError.SORTED_BAD_KEY.exception(
          "cannot stream the groups of table %s: %s. SET %s='OFF'"
              .formatted(query.getTableName(), obstacle.get(), SortedExecution.OPTION.name()));
    }
    KeyStatistics statistics = statistics(request.order().get(0), segments, query);
    GroupScanCosts costs = new GroupScanCosts(segments, query);
    // The broker has only estimated how many values a key has.
    return mode == MergeMode.AUTO
            && GroupObstacles.pinotKeepsEveryGroup(statistics)
            && !GroupObstacles.pinotsStatesMayNotFit(statistics)
            && costs.favourPinot(costs.ofStream(statistics, request.limit()))
        ? new GroupDecision(null, statistics, COSTS_LESS)
        : new GroupDecision(request, statistics, "the plan asks for it");
  }

  /** For a broker that can do with Pinot's groups, if they are all there. */
  public static GroupDecision ifPossible(
      GroupRequest request, List<IndexSegment> segments, QueryContext query) {
    KeyStatistics.checkColumns(segments, query);
    return GroupObstacles.toStreaming(segments.get(0), query)
        .map(obstacle -> new GroupDecision(null, null, obstacle))
        .orElseGet(
            () ->
                new GroupDecision(
                    request,
                    statistics(request.order().get(0), segments, query),
                    "the broker asks for all"));
  }

  /** {@code mode} is not OFF. */
  public static GroupDecision of(
      MergeMode mode, double minSortedRatio, List<IndexSegment> segments, QueryContext query) {
    KeyStatistics.checkColumns(segments, query);
    Optional<String> obstacle = GroupObstacles.toStreaming(segments.get(0), query);
    if (obstacle.isPresent()) {
      return new GroupDecision(null, null, obstacle.get());
    }

    List<SortKey> wanted = wantedKeys(query);
    SortKey leading = wanted.isEmpty() ? ascending(0) : wanted.get(0);
    KeyStatistics first = statistics(leading, segments, query);
    boolean mayDecline = mode == MergeMode.AUTO && !GroupObstacles.pinotsStatesMayNotFit(first);
    Optional<String> noGain =
        mayDecline ? GroupObstacles.toGaining(segments, query) : Optional.empty();
    if (noGain.isPresent()) {
      return new GroupDecision(null, null, noGain.get());
    }
    GroupScanCosts costs = new GroupScanCosts(segments, query);
    ToDoubleFunction<GroupDecision> cost =
        it ->
            costs.ofStream(
                Objects.requireNonNull(it.statistics), Objects.requireNonNull(it.request).limit());
    Optional<GroupDecision> best =
        inStoredOrder(first, leading, wanted, minSortedRatio).stream()
            .min(Comparator.comparingDouble(cost));
    String need =
        mode == MergeMode.ON
            ? "mode is ON"
            : !mayDecline
                ? "Pinot's plan may not have room for its states"
                : GroupObstacles.pinotMayDropGroups(segments, query)
                    ? "Pinot's plan may drop groups"
                    : null;
    if (need != null) {
      return best.orElseGet(() -> streamed(leading, wanted, first, need));
    }
    return best.filter(it -> !costs.favourPinot(cost.applyAsDouble(it)))
        .orElseGet(
            () ->
                new GroupDecision(
                    null,
                    first,
                    best.isPresent()
                        ? COSTS_LESS
                        : "the share of segments sorted on a key is below " + minSortedRatio));
  }

  /** The streams that follow the way in which the segments are stored. */
  private static List<GroupDecision> inStoredOrder(
      KeyStatistics first, SortKey leading, List<SortKey> wanted, double minSortedRatio) {
    QueryContext query = first.query();
    List<GroupDecision> streams = new ArrayList<>();
    if (first.hasSortedShare(minSortedRatio) && (first.numSorted() > 0 || !wanted.isEmpty())) {
      streams.add(streamed(leading, wanted, first, first.whyEnough(minSortedRatio)));
    }
    // A DISTINCT is cut at its limit, so it must come in the order asked for.
    int numKeys = query.isDistinct() && !wanted.isEmpty() ? 0 : GroupQuery.keysOf(query).size();
    for (int key = 0; key < numKeys; key++) {
      KeyStatistics other =
          key == leading.column() ? null : statistics(ascending(key), first.segments(), query);
      if (other != null && other.hasSortedShare(minSortedRatio) && other.numSorted() > 0) {
        streams.add(streamed(ascending(key), List.of(), other, other.whyEnough(minSortedRatio)));
      }
    }
    return streams;
  }

  public Explanation explain() {
    Map<String, Object> facts = new LinkedHashMap<>();
    if (statistics != null) {
      OrderByExpressionContext key = statistics.orderBy().get(0);
      facts.put("leadingKey", key.getExpression() + (key.isAsc() ? "" : " DESC"));
      facts.put("numSegments", statistics.layouts().size());
      facts.put("numSortedSegments", statistics.numSorted());
      facts.put("deepestOverlap", statistics.deepestOverlap());
    }
    if (request != null && request.limit() != GroupRequest.NO_LIMIT) {
      facts.put("stopsAfterGroups", request.limit());
    }
    facts.put(request != null ? "reason" : "sortedMergeDeclined", reason);
    return new Explanation(facts, Set.of("numSegments", "numSortedSegments"));
  }

  /** The scans stop at the limit if the groups come in the order asked for, or if none is. */
  private static GroupDecision streamed(
      SortKey leading, List<SortKey> wanted, KeyStatistics statistics, String reason) {
    QueryContext query = statistics.query();
    List<SortKey> order =
        GroupRequest.completed(
            wanted.isEmpty() ? List.of(leading) : wanted,
            GroupQuery.keysOf(query).size(),
            key -> DataType.UNKNOWN);
    int limit =
        wanted.isEmpty() && query.getOrderByExpressions() != null
            ? Integer.MAX_VALUE
            : GroupBlocks.groupsToKeep(query, true);
    // Any of the rows that tie will do for a DISTINCT, as they have no part that could be missing.
    int tiedKeys = wanted.isEmpty() || query.isDistinct() ? order.size() : wanted.size();
    return new GroupDecision(
        new GroupRequest(
            order, limit == Integer.MAX_VALUE ? GroupRequest.NO_LIMIT : limit, tiedKeys),
        statistics,
        reason);
  }

  /** The first terms of the {@code ORDER BY}, as far as they are keys. */
  private static List<SortKey> wantedKeys(QueryContext query) {
    List<ExpressionContext> keys = GroupQuery.keysOf(query);
    if (query.getOrderByExpressions() == null) {
      // With this option Pinot's broker keeps the least keys.
      return query.isAccurateGroupByWithoutOrderBy()
          ? IntStream.range(0, keys.size()).mapToObj(GroupDecision::ascending).toList()
          : List.of();
    }
    return GroupRequest.leadingKeys(query.getOrderByExpressions(), keys);
  }

  private static SortKey ascending(int key) {
    return new SortKey(key, DataType.UNKNOWN, true, true);
  }

  private static KeyStatistics statistics(
      SortKey key, List<IndexSegment> segments, QueryContext query) {
    ExpressionContext expression = GroupQuery.keysOf(query).get(key.column());
    return KeyStatistics.along(
        new OrderByExpressionContext(expression, key.ascending(), key.nullsLast()),
        segments,
        query);
  }
}

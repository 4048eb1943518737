package io.pinotsorted.orderby.plan;

import io.pinotsorted.core.config.Costs;
import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.GroupCosts;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.orderby.segment.GroupQuery;
import io.pinotsorted.orderby.segment.SegmentGroups;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;

/** The {@link GroupCosts} of one query on a server's own segments. */
final class GroupScanCosts {
  /** What it takes beyond Pinot's own set-up to make a segment an input of the merge. */
  private static final double SET_UP_OF_SEGMENT = Costs.EXCHANGE / 50;

  private final QueryContext query;
  private final GroupCosts costs;
  private final double rows;
  private final DoubleSummaryStatistics groups;
  private final boolean inArrays;

  GroupScanCosts(List<IndexSegment> segments, QueryContext query) {
    this.query = query;
    List<Boolean> folds =
        Stream.ofNullable(query.getAggregationFunctions())
            .flatMap(Stream::of)
            .map(it -> Aggregate.isFolded(it.getType()))
            .toList();
    costs = new GroupCosts(GroupQuery.keysOf(query).size(), folds.size(), !folds.contains(false));
    rows = segments.stream().mapToDouble(GroupScanCosts::rowsOf).sum();
    groups =
        segments.stream()
            .mapToDouble(it -> Math.min(rowsOf(it), GroupObstacles.mostGroups(it, query, 0)))
            .summaryStatistics();
    int capacity = Math.min(query.getMaxInitialResultHolderCapacity(), query.getNumGroupsLimit());
    inArrays =
        !query.isDistinct()
            && segments.stream().allMatch(it -> GroupObstacles.mostGroups(it, query, 0) < capacity);
  }

  /** Whether Pinot's plan costs less than a stream that costs so much. */
  boolean favourPinot(double ofStream) {
    return costs.ofPinotsScan(rows, groups.getSum(), inArrays) < ofStream;
  }

  /** Along the key of {@code statistics}, until {@code limit} groups are whole. */
  double ofStream(KeyStatistics statistics, long limit) {
    double segments = statistics.segments().size();
    int overlap = statistics.deepestOverlap();
    double sorted = statistics.numSorted() / segments;
    double spread = overlap / segments;
    // Under a limit, an unsorted segment is scanned for its first keys and the rest are left.
    boolean sliced = limit != GroupRequest.NO_LIMIT && statistics.leadsWithStoredOrder();
    boolean inRuns =
        (query.getFilter() == null && !query.hasFilteredAggregations())
            || statistics.segments().stream()
                .anyMatch(it -> SegmentGroups.stopsAtFirstMatches(it, query));
    return overlap * SET_UP_OF_SEGMENT
        + (sliced ? rows * (1 - sorted) * spread * Costs.VALUE : 0)
        + costs.ofScan(
            new GroupCosts.Segments(rows, groups.getSum(), sorted, sliced ? 0 : spread),
            Math.min(1, (double) limit * overlap / Math.max(1, groups.getSum())),
            inRuns);
  }

  private static double rowsOf(IndexSegment segment) {
    return segment.getSegmentMetadata().getTotalDocs();
  }
}

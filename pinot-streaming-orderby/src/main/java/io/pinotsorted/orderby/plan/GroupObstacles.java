package io.pinotsorted.orderby.plan;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.PinotsStates;
import io.pinotsorted.orderby.segment.GroupQuery;
import io.pinotsorted.orderby.segment.KeyFunction;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.startree.StarTreeUtils;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.segment.spi.index.startree.AggregationFunctionColumnPair;
import org.apache.pinot.segment.spi.index.startree.StarTreeV2;

/** What metadata says for or against streaming a query's groups, whatever their order. */
final class GroupObstacles {

  /** Pinot's plan makes all of a segment's states at once, and counts none. */
  private static final int MOST_STATE_BYTES = 32 << 20;

  private GroupObstacles() {}

  /** Why it cannot be done. */
  @SuppressWarnings("rawtypes") // As in Pinot's signature.
  static Optional<String> toStreaming(IndexSegment sample, QueryContext query) {
    for (ExpressionContext key : GroupQuery.keysOf(query)) {
      ColumnDataType type = new KeyFunction(key, sample, query).type();
      if (type.isArray() || type == ColumnDataType.MAP) {
        return Optional.of("the key " + key + " has several values a row");
      }
    }
    if (query.hasFilteredAggregations()
        && QueryOptionsUtils.isFilteredAggregationsSkipEmptyGroups(query.getQueryOptions())) {
      return Optional.of("filteredAggregationsSkipEmptyGroups is set");
    }
    return Stream.ofNullable(query.getAggregationFunctions())
        .flatMap(Stream::of)
        .map(function -> function.getType())
        .filter(type -> !Aggregate.isSupported(type))
        .findFirst()
        .map(type -> "the function " + type.getName() + " is left to Pinot");
  }

  /** Why Pinot's plan is better. */
  static Optional<String> toGaining(List<IndexSegment> segments, QueryContext query) {
    if (query.isDistinct()) {
      List<ExpressionContext> keys = query.getSelectExpressions();
      String column =
          keys.size() == 1 && query.getFilter() == null ? keys.get(0).getIdentifier() : null;
      return column != null
              && segments.stream().allMatch(it -> dictionaryAnswers(it, column, query))
          ? Optional.of("the dictionaries answer it")
          : Optional.empty();
    }
    return !query.isSkipStarTree() && segments.stream().anyMatch(it -> starTreeAnswers(it, query))
        ? Optional.of("a star-tree answers it")
        : Optional.empty();
  }

  /** Whether the states of Pinot's plan may be too large, which it would not notice. */
  static boolean pinotsStatesMayNotFit(KeyStatistics statistics) {
    PinotsStates states = PinotsStates.of(statistics.query());
    if (!states.areHeavy()) {
      return false;
    }
    DoubleSummaryStatistics bytes =
        statistics.segments().stream()
            .mapToDouble(
                it -> {
                  int rows = it.getSegmentMetadata().getTotalDocs();
                  return states.bytes(Math.min(rows, mostGroups(it, statistics.query(), 0)), rows);
                })
            .summaryStatistics();
    return Math.max(bytes.getMax(), bytes.getSum() / statistics.deepestOverlap())
        > MOST_STATE_BYTES;
  }

  /** Whether Pinot's plan would neither drop nor trim a group, and is likely to hold few in all. */
  static boolean pinotKeepsEveryGroup(KeyStatistics statistics) {
    QueryContext query = statistics.query();
    // A null is one more value of each key, and a consuming segment may yet gain some.
    DoubleSummaryStatistics groups =
        statistics.segments().stream()
            .mapToDouble(it -> mostGroups(it, query, 1))
            .summaryStatistics();
    return query.getOrderByExpressions() == null
        && 2 * groups.getMax() < query.getNumGroupsLimit()
        && 2 * groups.getSum() < query.getLimit()
        && groups.getSum() / statistics.deepestOverlap()
            < query.getMaxInitialResultHolderCapacity();
  }

  static double mostGroups(IndexSegment segment, QueryContext query, int furtherValues) {
    return GroupQuery.keysOf(query).stream()
        .mapToDouble(key -> numValues(key, segment, query) + furtherValues)
        .reduce(1, (a, b) -> a * b);
  }

  /** In a segment's dictionary; infinite for a key that has none. */
  private static double numValues(ExpressionContext key, IndexSegment segment, QueryContext query) {
    String column = key.getIdentifier();
    Dictionary values =
        column == null ? null : segment.getDataSource(column, query.getSchema()).getDictionary();
    return values == null ? Double.POSITIVE_INFINITY : values.length();
  }

  /** Whether some key alone has more values in a segment than Pinot would keep groups. */
  static boolean pinotMayDropGroups(List<IndexSegment> segments, QueryContext query) {
    return !query.isDistinct()
        && GroupQuery.keysOf(query).stream()
            .map(ExpressionContext::getIdentifier)
            .filter(Objects::nonNull)
            .flatMap(
                column -> segments.stream().map(it -> it.getDataSource(column, query.getSchema())))
            .anyMatch(
                it -> it.getDataSourceMetadata().getCardinality() > query.getNumGroupsLimit());
  }

  private static boolean dictionaryAnswers(IndexSegment segment, String name, QueryContext query) {
    DataSource column = segment.getDataSource(name, query.getSchema());
    return column.getDictionary() != null
        && !PinotsPlan.hidesRows(segment, query)
        && (!query.isNullHandlingEnabled() || column.getNullValueVector() == null);
  }

  private static boolean starTreeAnswers(IndexSegment segment, QueryContext query) {
    List<StarTreeV2> trees = segment.getStarTrees();
    AggregationFunctionColumnPair[] pairs =
        trees == null
            ? null
            : StarTreeUtils.extractAggregationFunctionPairs(
                Objects.requireNonNull(query.getAggregationFunctions()));
    if (trees == null || pairs == null) {
      return false;
    }
    Set<String> columns = new HashSet<>();
    Map<ExpressionContext, ExpressionContext> readyMade = query.getExpressionOverrideHints();
    for (ExpressionContext key : GroupQuery.keysOf(query)) {
      (readyMade == null ? key : readyMade.getOrDefault(key, key)).getColumns(columns);
    }
    if (query.getFilter() != null) {
      query.getFilter().getColumns(columns);
    }
    return trees.stream()
        .map(StarTreeV2::getMetadata)
        .anyMatch(
            tree ->
                tree.getDimensionsSplitOrder().containsAll(columns)
                    && Stream.of(pairs).allMatch(tree::containsFunctionColumnPair));
  }
}

package io.pinotsorted.orderby.plan;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.error.Signature;
import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.group.ExactSum;
import io.pinotsorted.core.group.PinotsStates;
import io.pinotsorted.core.parallel.WorkerPool;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.lang3.tuple.Pair;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.common.utils.config.QueryOptionsUtils;
import org.apache.pinot.core.operator.blocks.results.GroupByResultsBlock;
import org.apache.pinot.core.operator.query.DistinctOperator;
import org.apache.pinot.core.plan.DocIdSetPlanNode;
import org.apache.pinot.core.plan.Plan;
import org.apache.pinot.core.plan.PlanNode;
import org.apache.pinot.core.plan.ProjectPlanNode;
import org.apache.pinot.core.query.aggregation.function.AggregationFunction;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.AggregationFunctionType;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.segment.spi.SegmentContext;
import org.apache.pinot.segment.spi.datasource.DataSource;
import org.apache.pinot.segment.spi.datasource.DataSourceMetadata;
import org.apache.pinot.spi.utils.CommonConstants.Broker.Request.QueryOptionKey;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/** What makes Pinot's own plan right, or makes it fail, for a query whose answer must be exact. */
public final class PinotsPlan {
  /** Up to this magnitude, a double holds every whole number. */
  private static final double EXACT_IN_DOUBLES = 0x1p53;

  private PinotsPlan() {}

  /**
   * Before anything is decided, since a merge calls the same functions and weighs the same trees.
   */
  @SuppressWarnings("rawtypes") // As in Pinot's signatures.
  public static void keepEveryDigit(QueryContext query, List<IndexSegment> segments) {
    AggregationFunction[] functions = query.getAggregationFunctions();
    if (functions == null) {
      return;
    }
    ExactSum.replaceIn(functions, query.isNullHandlingEnabled());
    List<Pair<AggregationFunction, FilterContext>> filtered =
        Objects.requireNonNull(query.getFilteredAggregationFunctions());
    for (int i = 0; i < functions.length; i++) {
      AggregationFunction<?, ?> function = functions[i];
      filtered.set(i, Pair.of(function, filtered.get(i).getRight()));
      if (segments.stream().anyMatch(segment -> starTreeMayRound(function, segment))) {
        query.getQueryOptions().put(QueryOptionKey.USE_STAR_TREE, "false");
      }
    }
  }

  /** Each thread holds a state while the others are merged. */
  public static void requireRoom(QueryContext query, List<IndexSegment> segments) {
    PinotsStates.of(query)
        .requireRoom(
            Math.min(segments.size(), WorkerPool.CORES),
            segments.stream().mapToDouble(it -> it.getSegmentMetadata().getTotalDocs()).sum());
  }

  /**
   * Pinot would read the values from the dictionary, which also has those of replaced and deleted
   * rows.
   */
  public static Optional<PlanNode> forDistinct(SegmentContext context, QueryContext query) {
    IndexSegment segment = context.getIndexSegment();
    return query.isDistinct()
            && (hidesRows(segment, query) || context.getQueryableDocIdsSnapshot() != null)
        ? Optional.of(
            () ->
                new DistinctOperator(
                    segment,
                    query,
                    new ProjectPlanNode(
                            context,
                            query,
                            query.getSelectExpressions(),
                            DocIdSetPlanNode.MAX_DOC_PER_CALL)
                        .run()))
        : Optional.empty();
  }

  /**
   * Under an aggregate's FILTER, Pinot starts to read a negated WHERE twice, and so lets in a row
   * that fails it. It reads a conjunction once, and a snapshot of every row makes the filter one.
   */
  public static SegmentContext forFilteredAggregates(SegmentContext context, QueryContext query) {
    FilterContext where = query.getFilter();
    if (!query.hasFilteredAggregations()
        || where == null
        || !negates(where)
        || context.getQueryableDocIdsSnapshot() != null) {
      return context;
    }
    IndexSegment segment = context.getIndexSegment();
    SegmentContext everyRow = new SegmentContext(segment);
    everyRow.setQueryableDocIdsSnapshot(
        MutableRoaringBitmap.bitmapOfRange(0, segment.getSegmentMetadata().getTotalDocs()));
    return everyRow;
  }

  /** At any depth, since a segment drops the terms that hold for all of its rows or for none. */
  private static boolean negates(FilterContext filter) {
    return filter.getType() == FilterContext.Type.NOT
        || (filter.getChildren() != null
            && filter.getChildren().stream().anyMatch(PinotsPlan::negates));
  }

  /**
   * Pinot's plan, which is sure to say so if it drops groups. A multi-stage leaf fails, since its
   * flags can be lost on their way to the broker.
   */
  public static Plan reportingDroppedGroups(
      QueryContext query,
      List<IndexSegment> segments,
      @Nullable ResultsBlockStreamer reader,
      Function<@Nullable ResultsBlockStreamer, Plan> pinots) {
    List<ExpressionContext> keys = query.getGroupByExpressions();
    if (keys == null || !Exactness.isRequired(query.getQueryOptions())) {
      return pinots.apply(reader);
    }
    // Pinot does not count the null of a lone key, and so stops one short of its own flag.
    boolean undercounts = keys.size() == 1 && query.isNullHandlingEnabled();
    boolean fails = QueryOptionsUtils.getErrorOnNumGroupsLimit(query.getQueryOptions());
    Plan plan =
        pinots.apply(
            reader == null || !fails
                ? reader
                : block -> {
                  if (block instanceof GroupByResultsBlock groups
                      && (undercounts
                          ? groups.isNumGroupsWarningLimitReached()
                          : groups.isNumGroupsLimitReached())) {
                    throw droppedGroups(query);
                  }
                  reader.send(block);
                });
    if (!undercounts) {
      return plan;
    }
    query.setNumGroupsWarningLimit(query.getNumGroupsLimit() - 1);
    // It would also grow its arrays one short, so they start at their full size.
    for (IndexSegment segment : segments) {
      int groups = Math.min(mostGroupsWithNull(keys.get(0), segment), query.getNumGroupsLimit());
      query.setMaxInitialResultHolderCapacity(
          Math.max(groups, query.getMaxInitialResultHolderCapacity()));
    }
    return Plans.editing(
        plan,
        metadata -> {
          if (metadata.remove(MetadataKey.NUM_GROUPS_WARNING_LIMIT_REACHED.getName()) != null) {
            metadata.put(MetadataKey.NUM_GROUPS_LIMIT_REACHED.getName(), "true");
          }
        });
  }

  /** Zero if the key cannot be null. */
  private static int mostGroupsWithNull(ExpressionContext key, IndexSegment segment) {
    Set<String> columns = new HashSet<>();
    key.getColumns(columns);
    double groups = 1;
    for (String column : columns) {
      DataSource values = segment.getDataSourceNullable(column);
      if (values != null && key.getIdentifier() != null && values.getNullValueVector() == null) {
        return 0;
      }
      int distinct = values == null ? 1 : values.getDataSourceMetadata().getCardinality();
      groups *= distinct > 0 ? distinct + 1.0 : Integer.MAX_VALUE;
    }
    return (int) Math.min(groups, segment.getSegmentMetadata().getTotalDocs());
  }

  private static RuntimeException droppedGroups(QueryContext query) {
    return Signature.on(
        SortedError.SORTED_INCOMPLETE_RESULT.exception(
            "Pinot reached numGroupsLimit. It is %d, and the plugin did not group table %s in its place. Raise that limit"
                .formatted(query.getNumGroupsLimit(), query.getTableName())),
        query.getQueryOptions());
  }

  static boolean hidesRows(IndexSegment segment, QueryContext query) {
    return segment.getValidDocIds() != null && !query.isSkipUpsert();
  }

  /** A star-tree keeps its sums, minimums and maximums as doubles. */
  private static boolean starTreeMayRound(
      AggregationFunction<?, ?> function, IndexSegment segment) {
    AggregationFunctionType type = function.getType();
    boolean adds =
        type == AggregationFunctionType.SUMLONG || type == AggregationFunctionType.SUMINT;
    if (segment.getStarTrees() == null
        || !(adds
            || type == AggregationFunctionType.MINLONG
            || type == AggregationFunctionType.MAXLONG)) {
      return false;
    }
    String column = function.getInputExpressions().get(0).getIdentifier();
    DataSource values = column == null ? null : segment.getDataSourceNullable(column);
    if (values == null) {
      return false;
    }
    DataSourceMetadata metadata = values.getDataSourceMetadata();
    return !(metadata.getMinValue() instanceof Number least
            && metadata.getMaxValue() instanceof Number greatest)
        || Math.max(-least.doubleValue(), greatest.doubleValue())
                * (adds ? metadata.getNumValues() : 1)
            >= EXACT_IN_DOUBLES;
  }
}

package io.pinotsorted.orderby.segment;

import static java.util.Objects.requireNonNull;

import io.pinotsorted.core.memory.CacheLease;
import io.pinotsorted.core.memory.Resources;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.orderby.filter.DocSource;
import io.pinotsorted.orderby.filter.KeyListFilter;
import io.pinotsorted.orderby.read.ValueReader;
import io.pinotsorted.orderby.spi.BatchStreamer;
import java.util.List;
import java.util.function.Function;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.request.context.FilterContext;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.segment.spi.IndexSegment;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.query.QueryExecutionContext;
import org.apache.pinot.spi.query.QueryExecutionContext.QueryType;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;

/**
 * What all the segments of one query have in common. Its workspace exists only while the query
 * runs.
 */
public final class SharedState {
  private final QueryContext query;
  private final Resources resources;
  private final Cutoff cutoff;
  private final KeyListFilter keyList = new KeyListFilter();
  private final @Nullable RuntimeFilter runtimeFilter;
  private final long unsortedDocs;
  private final boolean wantsEveryRow;
  private @Nullable Workspace workspace;
  private @Nullable CacheLease caches;
  private volatile @Nullable SegmentColumns columns;

  public SharedState(
      QueryContext query,
      List<SegmentLayout> layouts,
      BatchStreamer.@Nullable JoinFilter joinFilter,
      Resources resources) {
    this.runtimeFilter =
        joinFilter == null
            ? null
            : new RuntimeFilter(
                query.getSelectExpressions().get(joinFilter.column()), joinFilter.values());
    this.query = query;
    this.resources = resources;
    this.cutoff = new Cutoff(rowsWanted(query));
    long unsorted = 0;
    long all = 0;
    for (SegmentLayout layout : layouts) {
      unsorted += layout.isSorted() ? 0 : layout.numDocs();
      all += layout.numDocs();
    }
    this.unsortedDocs = unsorted;
    this.wantsEveryRow = rowsWanted(query) >= all;
  }

  /** Limit + offset. The greatest limit is how Pinot says that there is none. */
  public static long rowsWanted(QueryContext query) {
    return query.getLimit() == Integer.MAX_VALUE
        ? Long.MAX_VALUE
        : (long) query.getLimit() + query.getOffset();
  }

  /** Takes a share of the budgets. Call it on the query's thread, before any segment is read. */
  public Workspace start() {
    QueryExecutionContext execution = QueryThreadContext.get().getExecutionContext();
    // A multi-stage query shares one budget among its stages.
    Object id =
        execution.getQueryType() == QueryType.MSE
            ? Resources.queryId(execution.getBrokerId(), execution.getRequestId())
            : this;
    Workspace opened =
        resources.open(
            id,
            query.getQueryOptions(),
            List.of(query.getTableName()),
            () ->
                QueryThreadContext.checkTerminationAndSampleUsage(
                    "Merging sorted segments", query.getEndTimeMs()));
    workspace = opened;
    caches = new CacheLease(opened, wantsEveryRow);
    return opened;
  }

  public void stop() {
    if (workspace != null) {
      workspace.close();
    }
  }

  QueryContext query() {
    return query;
  }

  /** They differ between segments only under {@code SELECT *}. */
  SegmentColumns columnsOf(IndexSegment segment) {
    SegmentColumns known = columns;
    if (known == null) {
      known = SegmentColumns.of(query, segment);
      columns = "*".equals(query.getSelectExpressions().get(0).getIdentifier()) ? null : known;
    }
    return known;
  }

  /** The query's filter. A segment that cannot search for the wanted keys filters on them too. */
  @Nullable FilterContext filterFor(IndexSegment segment, SegmentLayout layout, KeyRanges wanted) {
    FilterContext filter =
        runtimeFilter == null
            ? query.getFilter()
            : runtimeFilter.narrow(query.getFilter(), segment, query);
    DataType type = layout.leadingType();
    if (wanted.isEndless() || layout.isSorted() || type == null) {
      return filter;
    }
    ExpressionContext key = SegmentLayout.orderBy(query).get(0).getExpression();
    return key.getIdentifier() == null ? filter : keyList.narrow(filter, key, type, wanted);
  }

  /**
   * Less the documents that a join cannot match. {@code readers} gives that of a selected
   * expression.
   */
  DocSource filtered(
      DocSource docs, IndexSegment segment, Function<ExpressionContext, ValueReader> readers) {
    return runtimeFilter == null
        ? docs
        : runtimeFilter.apply(
            docs, readers.apply(runtimeFilter.column()), segment, query, workspace());
  }

  /** Whether the limit leaves no row out. */
  boolean wantsEveryRow() {
    return wantsEveryRow;
  }

  Cutoff cutoff() {
    return cutoff;
  }

  Workspace workspace() {
    return requireNonNull(workspace);
  }

  /** Explain opens segments with no workspace, and so with no caches. */
  CacheLease caches() {
    return caches == null ? CacheLease.NONE : caches;
  }

  /** Whether the keys of all unsorted segments would stay in memory, were they numbers. */
  boolean unsortedKeysFit(int numKeys) {
    return unsortedDocs * ValueSize.SLOT * (numKeys + 1) <= workspace().memoryLimit() / 4;
  }
}

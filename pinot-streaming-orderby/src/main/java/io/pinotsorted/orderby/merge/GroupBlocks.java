package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.config.Exactness;
import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.group.GroupRequest;
import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.orderby.segment.GroupQuery;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.data.table.IndexedTable;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.operator.blocks.results.GroupByResultsBlock;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.query.aggregation.function.AggregationFunctionUtils;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.apache.pinot.core.util.GroupByUtils;
import org.jspecify.annotations.Nullable;

/**
 * Turns whole groups into the blocks that Pinot's own plan would give. If they did not come in the
 * query's order, it keeps only the top ones, as Pinot's servers do.
 */
public final class GroupBlocks {
  private final MergeSpec spec;
  private final QueryContext query;
  private final GroupQuery groups;
  private final DataSchema keys;
  private final MemoryLease memory;
  private final int keep;
  private final List<Object[]> distinct = new ArrayList<>();
  private @Nullable GroupRecords table;
  private long numAdded;
  private long distinctBytes;

  GroupBlocks(MergeSpec spec, GroupQuery groups, DataSchema keys, Workspace workspace) {
    this.spec = spec;
    this.query = spec.query();
    this.groups = groups;
    this.keys = keys;
    this.memory = new MemoryLease(workspace);
    boolean unordered =
        groups.request().limit() == GroupRequest.NO_LIMIT && query.getOrderByExpressions() != null;
    this.keep = unordered && !query.isDistinct() ? groupsToKeep(query, false) : Integer.MAX_VALUE;
  }

  /**
   * How many groups a server must send. The limit is enough if they are known to be the first of
   * the whole table; otherwise the broker needs Pinot's margin.
   */
  public static int groupsToKeep(QueryContext query, boolean byKeys) {
    int page = (int) Math.min(Integer.MAX_VALUE, (long) query.getLimit() + query.getOffset());
    if (query.getHavingFilter() == null && (byKeys || query.isServerReturnFinalResult())) {
      return page;
    }
    int margin = query.getMinServerGroupTrimSize();
    return margin > 0 ? GroupByUtils.getTableCapacity(page, margin) : Integer.MAX_VALUE;
  }

  static boolean givesFinalResults(QueryContext query) {
    return query.isServerReturnFinalResult() || query.isServerReturnFinalResultKeyUnpartitioned();
  }

  /** If so, nothing can be given until the last group has been added. */
  boolean keepsTopGroups() {
    return keep < Integer.MAX_VALUE;
  }

  BaseResultsBlock asColumns(Batch batch) {
    return new SelectionResultsBlock(schema(Aggregate::partialType), new BatchRows(batch), query);
  }

  void add(Batch batch) {
    numAdded += batch.size();
    if (query.isDistinct()) {
      for (Object[] row : BatchRows.toRows(batch)) {
        distinctBytes += (1 + GroupRecords.COPIES_TO_SEND) * ValueSize.of(row);
        distinct.add(row);
      }
      memory.pinOnly(distinctBytes);
    } else {
      for (Object[] row : BatchRows.toRows(batch)) {
        table().add(row);
      }
    }
  }

  /** The groups since the last call. {@code cut} says that later ones were never read. */
  BaseResultsBlock take(boolean cut) {
    // With final results each group is whole, so the top ones are the answer's. A broker that
    // checks sees for itself whether enough of them pass a HAVING.
    boolean filtered = query.getHavingFilter() != null;
    boolean safe =
        query.isServerReturnFinalResult()
            && (!filtered || Exactness.isRequired(query.getQueryOptions()));
    boolean trimmed = query.isUnsafeTrim() && !safe && (numAdded > keep || (cut && filtered));
    numAdded = 0;
    distinctBytes = 0;
    if (query.isDistinct()) {
      return takeDistinct();
    }
    IndexedTable taken = table();
    table = null;
    taken.finish(query.isServerReturnFinalResult(), givesFinalResults(query));
    GroupByResultsBlock block = new GroupByResultsBlock(taken, query);
    block.setGroupsTrimmed(trimmed);
    return block;
  }

  /**
   * It is laid out as a selection is. For one column, Pinot's broker looks for the null in the
   * first row.
   */
  private BaseResultsBlock takeDistinct() {
    List<Object[]> rows =
        new ArrayList<>(distinct.subList(0, Math.min(distinct.size(), query.getLimit())));
    distinct.clear();
    if (keys.size() == 1 && !rows.isEmpty() && rows.get(rows.size() - 1)[0] == null) {
      Collections.rotate(rows, 1);
    }
    return new SelectionResultsBlock(keys, rows, query);
  }

  private GroupRecords table() {
    if (table == null) {
      // Pinot finishes only the groups that it keeps, but holds all of their states until then.
      boolean finishesEach = givesFinalResults(query) && Aggregate.areHeavy(groups.aggregates());
      DataSchema schema =
          schema(
              finishesEach
                  ? it -> it.function().getFinalResultColumnType()
                  : Aggregate::intermediateType);
      table =
          new GroupRecords(
              schema, finishesEach, query, groups.aggregates(), keep, spec.pool(), memory);
    }
    return table;
  }

  /** A new one each time, because finishing a table changes its types. */
  private DataSchema schema(Function<Aggregate, ColumnDataType> typeOf) {
    int width = keys.size() + groups.aggregates().size();
    String[] names = Arrays.copyOf(keys.getColumnNames(), width);
    ColumnDataType[] types = Arrays.copyOf(keys.getColumnDataTypes(), width);
    for (int i = 0; i < groups.aggregates().size(); i++) {
      Aggregate aggregate = groups.aggregates().get(i);
      names[keys.size() + i] =
          AggregationFunctionUtils.getResultColumnName(
              aggregate.function(), groups.filters().get(i));
      types[keys.size() + i] = typeOf.apply(aggregate);
    }
    return new DataSchema(names, types);
  }
}

package io.pinotsorted.planner.reduce;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.Vector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.datatable.DataTable;
import org.apache.pinot.common.datatable.DataTable.MetadataKey;
import org.apache.pinot.common.datatable.DataTableFactory;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.data.table.IndexedTable;
import org.apache.pinot.core.data.table.Record;
import org.apache.pinot.core.data.table.SimpleIndexedTable;
import org.apache.pinot.core.operator.blocks.results.GroupByResultsBlock;
import org.apache.pinot.core.query.aggregation.function.AggregationFunctionUtils;
import org.apache.pinot.core.query.request.context.QueryContext;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Groups as the tables that Pinot's servers send and its reducer takes, and as batches. */
final class GroupTables {
  private final QueryContext query;
  private final List<Aggregate> aggregates;
  private final DataSchema sample;
  private final int numKeys;

  /** {@code sample} is the schema of some server's answer, which tells the types of the keys. */
  @SuppressWarnings("rawtypes") // As in Pinot's signature.
  GroupTables(QueryContext query, DataSchema sample) {
    this.query = query;
    this.sample = sample;
    this.aggregates =
        Stream.of(Objects.requireNonNull(query.getAggregationFunctions()))
            .map(it -> new Aggregate(it))
            .toList();
    this.numKeys = sample.size() - aggregates.size();
  }

  /** If not, Pinot's reducer has the words for what is wrong. */
  static boolean canBeMerged(Collection<DataTable> answers) {
    return answers.stream().allMatch(it -> it.getExceptions().isEmpty())
        && answers.stream()
                .filter(it -> it.getNumberOfRows() > 0)
                .map(it -> List.of(it.getDataSchema().getColumnDataTypes()))
                .distinct()
                .count()
            <= 1;
  }

  static boolean hasStates(DataTable table) {
    return table.getNumberOfRows() > 0
        && ArrayUtils.contains(table.getDataSchema().getColumnDataTypes(), ColumnDataType.OBJECT);
  }

  static boolean droppedGroups(DataTable answer) {
    return Boolean.parseBoolean(
        answer.getMetadata().get(MetadataKey.NUM_GROUPS_LIMIT_REACHED.getName()));
  }

  /** Before it had seen all of their rows. The trim at the end is not flagged. */
  static boolean trimmedGroups(DataTable answer) {
    return Boolean.parseBoolean(answer.getMetadata().get(MetadataKey.GROUPS_TRIMMED.getName()));
  }

  static boolean hasNulls(DataTable answer) {
    return answer.getNumberOfRows() > 0
        && IntStream.range(0, answer.getDataSchema().size())
            .mapToObj(answer::getNullRowIds)
            .anyMatch(rows -> rows != null && !rows.isEmpty());
  }

  List<Aggregate> aggregates() {
    return aggregates;
  }

  int numKeys() {
    return numKeys;
  }

  /** The keys, and then a column of this type for each aggregate. */
  DataSchema schema(Function<Aggregate, ColumnDataType> typeOf) {
    ColumnDataType[] types = sample.getColumnDataTypes().clone();
    for (int i = 0; i < aggregates.size(); i++) {
      types[numKeys + i] = typeOf.apply(aggregates.get(i));
    }
    return new DataSchema(sample.getColumnNames(), types);
  }

  /** The partial groups of a table of Pinot's that has some. */
  @SuppressWarnings("NullAway") // Pinot asks the function for no value but an aggregate's own.
  Batch toBatch(DataTable table) {
    Vector[] columns =
        Vector.allocate(
            schema(Aggregate::partialType).getStoredColumnDataTypes(), table.getNumberOfRows());
    for (int column = 0; column < columns.length; column++) {
      Aggregate aggregate = column < numKeys ? null : aggregates.get(column - numKeys);
      ColumnDataType type = table.getDataSchema().getColumnDataType(column);
      RoaringBitmap nulls = query.isNullHandlingEnabled() ? table.getNullRowIds(column) : null;
      for (int row = 0; row < table.getNumberOfRows(); row++) {
        Object value =
            nulls != null && nulls.contains(row)
                ? null
                : AggregationFunctionUtils.getIntermediateResult(
                    aggregate == null ? null : aggregate.function(), table, type, row, column);
        columns[column].set(row, aggregate == null ? value : aggregate.toPartial(value));
      }
    }
    return new Batch(columns, table.getNumberOfRows());
  }

  /** From rows of keys and partial results, which it changes. */
  @SuppressWarnings("NullAway") // A table that is not asked for final results needs no executor.
  DataTable toTable(Collection<@Nullable Object[]> groups) {
    int all = Integer.MAX_VALUE;
    IndexedTable table =
        new SimpleIndexedTable(
            schema(Aggregate::intermediateType), false, query, all, all, all, groups.size(), null);
    for (Object[] row : groups) {
      for (int i = 0; i < aggregates.size(); i++) {
        row[numKeys + i] = aggregates.get(i).toIntermediate(row[numKeys + i]);
      }
      table.upsert(new Record(row));
    }
    table.finish(false);
    try {
      return DataTableFactory.getDataTable(
          new GroupByResultsBlock(table, query).getDataTable().toBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

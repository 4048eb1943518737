package io.pinotsorted.orderby.merge;

import io.pinotsorted.core.group.Aggregate;
import io.pinotsorted.core.sort.BatchSort;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchRows;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.orderby.segment.GroupQuery;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.operator.blocks.results.BaseResultsBlock;
import org.apache.pinot.core.operator.blocks.results.SelectionResultsBlock;
import org.apache.pinot.core.query.executor.ResultsBlockStreamer;
import org.jspecify.annotations.Nullable;

/**
 * Gives a reader the one table of groups that Pinot's own plan makes, as a merge would have: in the
 * order asked for, as columns, and with partial results in the form that travels.
 */
public final class OrderingStreamer implements ResultsBlockStreamer {
  private final GroupQuery groups;
  private final MergeSpec spec;
  private final ResultsBlockStreamer reader;

  public OrderingStreamer(GroupQuery groups, MergeSpec spec, ResultsBlockStreamer reader) {
    this.groups = groups;
    this.spec = spec;
    this.reader = reader;
  }

  @Override
  public void send(BaseResultsBlock table) throws Exception {
    DataSchema pinots = Objects.requireNonNull(table.getDataSchema());
    ColumnDataType[] types = pinots.getColumnDataTypes().clone();
    List<@Nullable Object[]> rows = Objects.requireNonNull(table.getRows());
    for (int i = 0; i < groups.aggregates().size(); i++) {
      Aggregate aggregate = groups.aggregates().get(i);
      int column = groups.keys().size() + i;
      types[column] = aggregate.partialType();
      rows.forEach(row -> row[column] = aggregate.toPartial(row[column]));
    }
    DataSchema schema = new DataSchema(pinots.getColumnNames(), types);
    Batch all = BatchRows.toBatch(rows, schema.getStoredColumnDataTypes());
    KeyOrder order = groups.order(key -> types[key]);
    int[] sorted = BatchSort.all(all, order);
    for (int from = 0; from < sorted.length; from += spec.blockSize()) {
      int to = from + Math.min(spec.blockSize(), sorted.length - from);
      Batch block = all.pick(Arrays.copyOfRange(sorted, from, to));
      reader.send(
          new SelectionResultsBlock(
              schema, new BatchRows(block.withBound(order.reachedBy(block))), spec.query()));
    }
  }
}

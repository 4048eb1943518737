package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.range.RangeSort;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.StreamMonitor;
import io.pinotsorted.core.vector.Vector;
import java.util.List;
import org.apache.pinot.common.utils.DataSchema;

/**
 * One side of a join. Its rows are sorted or ranged on the keys that the join needs, or on the
 * first.
 */
public record JoinInput(DataSchema schema, OrderedStream rows) {

  JoinInput watched() {
    return new JoinInput(schema, StreamMonitor.watch(rows));
  }

  /** An empty batch that has its columns, from which rows of nulls can be picked. */
  Batch noRows() {
    return new Batch(Vector.allocate(schema.getStoredColumnDataTypes(), 0), 0);
  }

  /** Sorted on these keys, and on any further ones that its own order has. */
  JoinInput sorted(List<SortKey> keys, Workspace workspace) {
    KeyOrder order = new KeyOrder(keys);
    KeyOrder own = rows.order().sorted();
    return new JoinInput(
        schema,
        RangeSort.ensure(rows, own.commonKeys(order) == order.size() ? own : order, workspace));
  }
}

package io.pinotsorted.core.range;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.sort.BatchSort;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import java.util.Iterator;
import java.util.List;

/** Sorts a ranged stream, a range at a time. */
public final class RangeSort implements RangeOperator {
  private final KeyOrder order;
  private final Workspace workspace;

  private RangeSort(KeyOrder order, Workspace workspace) {
    this.order = order;
    this.workspace = workspace;
  }

  /** The rows in {@code order}, with no more sorting than the input's own order leaves to do. */
  public static OrderedStream ensure(OrderedStream input, KeyOrder order, Workspace workspace) {
    int common = input.order().sorted().commonKeys(order.sorted());
    if (order.isRanged()) {
      return common == 0
          ? MappedStream.in(order, ensure(input, order.sorted().first(1), workspace))
          : MappedStream.in(order, MappedStream.in(order.first(common), input));
    }
    return input.order().isRanged() && common > 0
        ? new Ranges(
            List.of(MappedStream.in(input.order().first(common), input)),
            new RangeSort(order, workspace),
            order,
            workspace)
        : SortStream.ensure(input, order, workspace);
  }

  @Override
  public Iterator<Batch> apply(List<List<Batch>> rows) {
    Batch range = Batch.concat(rows.get(0));
    return range.pick(BatchSort.all(range, order)).slices(workspace.settings().blockSize());
  }

  @Override
  public OrderedStream applyToHotKey(List<OrderedStream> rows) {
    return SortStream.ensure(rows.get(0), order, workspace);
  }
}

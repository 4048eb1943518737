package io.pinotsorted.core.window;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.SortStream;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.MappedStream;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.NumberVector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Finishes {@link InterleavedPartitions} that no longer fit in memory, a partition at a time. */
final class SortedRest implements ConsecutivePartitions.Resumption {
  private final Map<List<@Nullable Object>, Partition> stopped;
  private final WindowSpec spec;
  private long position;

  private SortedRest(Map<List<@Nullable Object>, Partition> stopped, WindowSpec spec) {
    this.stopped = stopped;
    this.spec = spec;
  }

  /**
   * The rows with their results, in {@code order}.
   *
   * @param rows in the window's order within each partition, and with the id of their peers last
   * @param stopped the partitions so far, by their keys
   */
  static OrderedStream of(
      OrderedStream rows,
      Map<List<@Nullable Object>, Partition> stopped,
      WindowSpec spec,
      KeyOrder order,
      Workspace workspace) {
    SortedRest rest = new SortedRest(stopped, spec);
    int width = spec.inputWidth();
    List<SortKey> byPartition = new ArrayList<>(spec.partition());
    byPartition.add(new SortKey(width + 1, DataType.LONG, true, true));
    OrderedStream sorted =
        new SortStream(
            new MappedStream(rows, KeyOrder.NONE, rest::withPositions),
            new KeyOrder(byPartition),
            workspace);
    int[] shown =
        IntStream.range(0, width + spec.calls().size()).map(i -> i < width ? i : i + 2).toArray();
    OrderedStream results =
        new MappedStream(
            new ConsecutivePartitions(sorted, spec, rest, workspace),
            KeyOrder.NONE,
            batch -> batch.project(shown));
    return SortStream.ensure(results, order, workspace);
  }

  @Override
  public @Nullable Partition stopped(Batch batch, int row) {
    List<@Nullable Object> key = new ArrayList<>();
    spec.partition().forEach(column -> key.add(batch.column(column.column()).get(row)));
    return stopped.remove(key);
  }

  @Override
  public long[] peersIds(Batch batch) {
    return ((NumberVector) batch.column(spec.inputWidth())).values();
  }

  /** They keep each partition's rows in sequence through the sort, even those that tie. */
  private Batch withPositions(Batch batch) {
    long[] positions = LongStream.range(position, position + batch.size()).toArray();
    position += batch.size();
    return batch.withColumns(new NumberVector(ColumnDataType.LONG, positions));
  }
}

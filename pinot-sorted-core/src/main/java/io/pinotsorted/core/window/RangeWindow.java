package io.pinotsorted.core.window;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.range.RangeOperator;
import io.pinotsorted.core.sort.BatchSort;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** A partitioned window, a range of its leading key at a time. Every function has a loop. */
final class RangeWindow implements RangeOperator {
  private final WindowSpec spec;
  private final long lastRank;
  private final boolean sortsPartitions;
  private final Workspace workspace;

  /**
   * @param lastRank unless it is {@link Windows#EVERY_RANK}, rows past it are dropped and no column
   *     is added
   * @param sortsPartitions whether partitions must come in order of their keys
   */
  RangeWindow(WindowSpec spec, long lastRank, boolean sortsPartitions, Workspace workspace) {
    this.spec = spec;
    this.lastRank = lastRank;
    this.sortsPartitions = sortsPartitions;
    this.workspace = workspace;
  }

  @Override
  public Iterator<Batch> apply(List<List<Batch>> ranges) {
    Batch range = Batch.concat(ranges.get(0));
    boolean firstOnly = lastRank == 1 && spec.calls().get(0).kind() == WindowCall.Kind.ROW_NUMBER;
    if (firstOnly && hashes() && !spec.order().isEmpty()) {
      return List.of(firstRows(range)).iterator();
    }
    List<SortKey> partition = KeyOrder.withoutRepeats(spec.partition());
    Batch keyed = range;
    // One number sorts as quickly as its id would.
    if (hashes() && (partition.size() > 1 || !KeyPrefix.isExact(partition.get(0).storedType()))) {
      int[] ids = new KeyTable(spec.partition().size()).add(partitionKeys(range));
      keyed = range.withColumns(NumberVector.ofInts(ids));
      partition = List.of(new SortKey(range.width(), DataType.INT, true, true));
    }
    KeyOrder order =
        new KeyOrder(KeyOrder.withoutRepeats(ListUtils.union(partition, spec.order())));
    Batch sorted = keyed.pick(BatchSort.all(keyed, order));
    Batch results =
        new Functions(spec.calls())
            .withResults(
                sorted.firstColumns(range.width()),
                new WholePartitions(sorted, order, partition.size()));
    Batch given = lastRank == Windows.EVERY_RANK ? results : Windows.upToRank(results, lastRank);
    // Results may be far larger than their rows.
    boolean numbers = spec.calls().stream().allMatch(call -> Vector.isPrimitive(call.type()));
    return numbers || given.isEmpty()
        ? given.slices(sortsPartitions ? workspace.settings().blockSize() : Integer.MAX_VALUE)
        : given.unsharedSlices(workspace.batchBytes());
  }

  @Override
  public OrderedStream applyToHotKey(List<OrderedStream> rows) {
    return Windows.streamed(rows.get(0), spec.inWorkingOrder(), lastRank, workspace);
  }

  /** Decimals that tie are one partition, yet would hash apart. */
  private boolean hashes() {
    return !sortsPartitions
        && spec.partition().stream().noneMatch(key -> key.storedType() == DataType.BIG_DECIMAL);
  }

  private Batch partitionKeys(Batch range) {
    return range.project(spec.partition().stream().mapToInt(SortKey::column).toArray());
  }

  /** The first row of each partition, with no sort. */
  private Batch firstRows(Batch range) {
    KeyTable table = new KeyTable(spec.partition().size());
    int[] ids = table.add(partitionKeys(range));
    KeyOrder order = new KeyOrder(spec.order());
    long[] prefixes = range.column(order.key(0).column()).prefixes(order.key(0), ids.length);
    long[] least = new long[table.size()];
    Arrays.fill(least, Long.MAX_VALUE);
    for (int row = 0; row < ids.length; row++) {
      least[ids[row]] = Math.min(least[ids[row]], prefixes[row]);
    }
    int[] candidates = new int[ids.length];
    int count = 0;
    for (int row = 0; row < ids.length; row++) {
      candidates[count] = row;
      count += prefixes[row] == least[ids[row]] ? 1 : 0;
    }
    if (count == least.length) {
      return range.keeping(candidates, count);
    }
    int[] best = new int[least.length];
    Arrays.fill(best, KeyTable.ABSENT);
    for (int i = 0; i < count; i++) {
      int row = candidates[i];
      int rival = best[ids[row]];
      best[ids[row]] =
          rival == KeyTable.ABSENT || order.compare(range, row, range, rival) < 0 ? row : rival;
    }
    return range.pick(best);
  }
}

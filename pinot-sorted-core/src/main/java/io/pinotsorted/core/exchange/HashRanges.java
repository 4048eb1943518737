package io.pinotsorted.core.exchange;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.stream.StreamMonitor;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Gives rows that come in no order as ranges of a hash of their keys, so that whatever works a
 * range at a time can take any number of them. Each row gets its partition's number as a first
 * column.
 *
 * <pre>
 *   b a c a ─► partition 0: a a ─► [0 a] [0 a] bound 1    Partitions wait in memory, and move
 *              partition 1: b c    [1 b] [1 c] bound 2    to disk once half of the budget is taken.
 * </pre>
 */
public final class HashRanges implements OrderedStream {
  private static final int BITS = 5;
  private static final int PARTITIONS = 1 << BITS;

  /** So that each partition gets a few thousand rows at a time. */
  private static final int RANGES_GATHERED = 2;

  private final OrderedStream input;
  private final KeyOrder order;
  private final Workspace workspace;
  private final MemoryLease memory;
  private final Partitioner partitioner;
  private final List<RowBuffer> partitions;
  private final boolean alone;
  private boolean filled;
  private boolean dealt;
  private int current;

  /**
   * @param alone whether no other stream must agree with it on each key's partition. Few rows are
   *     then not hashed at all
   */
  public HashRanges(OrderedStream input, List<SortKey> keys, boolean alone, Workspace workspace) {
    this.input = StreamMonitor.watch(input);
    this.order = new KeyOrder(keysAfterPartition(keys), true);
    this.alone = alone;
    this.workspace = workspace;
    this.memory = new MemoryLease(workspace);

    this.partitioner =
        new Partitioner(Routing.byHash(PARTITIONS, batch -> partitionsOf(batch, keys)));
    int pageBytes = RowBuffer.sequentialPageBytes(workspace);
    this.partitions =
        Stream.generate(
                () -> new RowBuffer(workspace, "a hash table's rows", Integer.MAX_VALUE, pageBytes))
            .limit(PARTITIONS)
            .toList();
  }

  /** The partition's number, and then the keys where that leaves them. */
  public static List<SortKey> keysAfterPartition(List<SortKey> keys) {
    return ListUtils.union(
        List.of(new SortKey(0, DataType.INT, true, true)),
        SortKey.moved(keys, column -> column + 1));
  }

  /** Reads all of the input, if it has not yet. */
  public void fill() {
    List<Batch> gathered = new ArrayList<>();
    long rows = 0;
    long bytes = 0;
    while (!filled) {
      workspace.checkpoint();
      Batch batch = input.next();
      filled = batch == null;
      if (batch != null && !batch.isEmpty()) {
        gathered.add(batch);
        rows += batch.size();
        bytes += batch.bytes();
        memory.pinOnly(2 * bytes);
      }
      if (filled && alone && !dealt) {
        gathered.forEach(partitions.get(0)::add);
      } else if (filled
          || rows > (long) RANGES_GATHERED * workspace.rangeRows()
          || bytes > workspace.batchBytes()) {
        deal(gathered);
        gathered.clear();
        rows = 0;
        bytes = 0;
      }
    }
    memory.releaseAll();
  }

  @Override
  public KeyOrder order() {
    return order;
  }

  @Override
  public @Nullable Batch next() {
    fill();
    while (current < PARTITIONS && partitions.get(current).isEmpty()) {
      current++;
    }
    if (current == PARTITIONS) {
      return null;
    }
    RowBuffer partition = partitions.get(current);
    Batch rows = partition.take();
    long[] numbers = new long[rows.size()];
    Arrays.fill(numbers, current);
    Batch numbered =
        new Batch(new Vector[] {new NumberVector(ColumnDataType.INT, numbers)}, rows.size())
            .beside(rows);
    if (partition.isEmpty()) {
      partition.close();
      current++;
    }
    return numbered.withBound(Key.of(new Object[] {current}));
  }

  @Override
  public void close() {
    partitions.forEach(RowBuffer::close);
    memory.releaseAll();
    input.close();
  }

  private void deal(List<Batch> batches) {
    dealt = true;
    batches.forEach(partitioner::add);
    Batch[] parts = partitioner.deal();
    for (int partition = 0; partition < PARTITIONS; partition++) {
      partitions.get(partition).add(parts[partition]);
    }
    // The other half is for the ranges that are worked on.
    if (workspace.settings().spill() && workspace.passesHalf(0)) {
      partitions.forEach(RowBuffer::spillAll);
    }
  }

  /** A worker's keys have one remainder of their hashes in common, so those are mixed again. */
  private static int[] partitionsOf(Batch batch, List<SortKey> keys) {
    int[] hashes = new int[batch.size()];
    for (SortKey key : keys) {
      Vector values = batch.column(key.column());
      if (key.storedType().isFixedWidth()) {
        // An INT must meet the LONG that equals it, whose hash code may differ.
        long[] numbers = values.prefixes(key, hashes.length);
        for (int row = 0; row < hashes.length; row++) {
          hashes[row] += Long.hashCode(HashCommon.mix(numbers[row]));
        }
      } else {
        values.addHashCodes(hashes);
      }
    }
    for (int row = 0; row < hashes.length; row++) {
      hashes[row] = HashCommon.mix(hashes[row]) >>> (Integer.SIZE - BITS);
    }
    return hashes;
  }
}

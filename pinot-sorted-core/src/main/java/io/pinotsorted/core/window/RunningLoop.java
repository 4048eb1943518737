package io.pinotsorted.core.window;

import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.booleans.BooleanArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.function.Supplier;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * A function that looks only backwards, as a loop over rows whose partitions are mixed. It keeps a
 * few numbers for each partition, in arrays, and each row's result is known as soon as the row is.
 */
interface RunningLoop {
  /** A {@code LAG} that reaches further back is left to a {@link Calculator}, which can spill. */
  int FURTHEST_BACK = 16;

  long bytesPerPartition();

  /**
   * {@code partitions} has each row's, numbered from 0. {@code peers} gives a number that is equal
   * for rows that tie.
   */
  Vector apply(Vector values, int[] partitions, int numPartitions, Supplier<long[]> peers);

  /** Null if the frame looks ahead, slides, or has values that are not numbers. */
  static @Nullable Supplier<RunningLoop> of(
      Frame frame, Combination combination, Vector whenEmpty) {
    if (frame.ofPeers() || !(whenEmpty instanceof NumberVector empty)) {
      return null;
    }
    if (frame.reachesTheStart() && frame.last() == 0) {
      return () -> new Total(combination, empty);
    }
    boolean picks = combination == Combination.FIRST || combination == Combination.LAST;
    return picks
            && frame.first() == frame.last()
            && frame.last() < 0
            && frame.last() >= -FURTHEST_BACK
        ? () -> new Lag((int) -frame.last(), empty)
        : null;
  }

  /** {@code ROW_NUMBER}, {@code RANK} or {@code DENSE_RANK}. */
  final class Ranks implements RunningLoop {
    private final WindowCall.Kind kind;
    private long[] rows = {};
    private long[] ranks = {};
    private long[] lastPeers = {};

    Ranks(WindowCall.Kind kind) {
      this.kind = kind;
    }

    @Override
    public long bytesPerPartition() {
      return 3L * Long.BYTES;
    }

    @Override
    public Vector apply(
        Vector values, int[] partitions, int numPartitions, Supplier<long[]> peers) {
      rows = LongArrays.grow(rows, numPartitions);
      long[] results = new long[partitions.length];
      for (int row = 0; row < results.length; row++) {
        results[row] = ++rows[partitions[row]];
      }
      if (kind != WindowCall.Kind.ROW_NUMBER) {
        ranks = LongArrays.grow(ranks, numPartitions);
        lastPeers = LongArrays.grow(lastPeers, numPartitions);
        long[] ids = peers.get();
        for (int row = 0; row < results.length; row++) {
          int partition = partitions[row];
          if (lastPeers[partition] != ids[row]) {
            lastPeers[partition] = ids[row];
            ranks[partition] = kind == WindowCall.Kind.RANK ? results[row] : ranks[partition] + 1;
          }
          results[row] = ranks[partition];
        }
      }
      return new NumberVector(ColumnDataType.LONG, results);
    }
  }

  /** The value of a row so many before. Each partition has a ring of its latest values. */
  final class Lag implements RunningLoop {
    private final int back;
    private final NumberVector whenEmpty;
    private long[] held = {};
    private boolean[] heldNulls = {};
    private int[] turns = {};
    private int size;

    Lag(int back, NumberVector whenEmpty) {
      this.back = back;
      this.whenEmpty = whenEmpty;
    }

    @Override
    public long bytesPerPartition() {
      return back * (Long.BYTES + 1L) + Integer.BYTES;
    }

    @Override
    public Vector apply(
        Vector values, int[] partitions, int numPartitions, Supplier<long[]> peers) {
      held = LongArrays.grow(held, numPartitions * back);
      heldNulls = BooleanArrays.grow(heldNulls, numPartitions * back);
      turns = IntArrays.grow(turns, numPartitions);
      Arrays.fill(held, size * back, numPartitions * back, whenEmpty.values()[0]);
      Arrays.fill(heldNulls, size * back, numPartitions * back, whenEmpty.isNull(0));
      size = numPartitions;
      NumberVector numbers = (NumberVector) values;
      NumberVector results = new NumberVector(values.storedType(), partitions.length);
      for (int row = 0; row < partitions.length; row++) {
        int turn = turns[partitions[row]];
        turns[partitions[row]] = turn + 1 == back ? 0 : turn + 1;
        int slot = partitions[row] * back + turn;
        results.values()[row] = held[slot];
        if (heldNulls[slot]) {
          results.setNull(row);
        }
        held[slot] = numbers.values()[row];
        heldNulls[slot] = numbers.isNull(row);
      }
      return results;
    }
  }

  /** The combination of a partition's values so far. */
  final class Total implements RunningLoop {
    private final Combination combination;
    private Vector totals;
    private int size;

    Total(Combination combination, NumberVector sample) {
      this.combination = combination;
      this.totals = Vector.allocate(sample.storedType(), 0);
    }

    @Override
    public long bytesPerPartition() {
      return Long.BYTES + 1L;
    }

    @Override
    public Vector apply(
        Vector values, int[] partitions, int numPartitions, Supplier<long[]> peers) {
      if (totals.capacity() < numPartitions) {
        totals = totals.copyOf(0, size, Math.max(numPartitions, size + size / 2));
      }
      Vector results = Vector.allocate(totals.storedType(), partitions.length);
      for (int row = 0; row < partitions.length; row++) {
        int partition = partitions[row];
        // Partitions are numbered as they first appear.
        if (partition == size) {
          totals.put(size++, values, row);
        } else {
          combination.apply(totals, partition, values, row, totals, partition);
        }
        results.put(row, totals, partition);
      }
      return results;
    }
  }
}

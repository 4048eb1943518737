package io.pinotsorted.core.group;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.objects.ObjectArrays;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.utils.ByteArray;
import org.jspecify.annotations.Nullable;

/**
 * Merges through Pinot's own function. A group with one partial result passes through unread. Each
 * state is counted before it is made.
 */
final class PinotCombiner implements Combiner {
  private static final long SMALLEST_REMEASURE = 1 << 20;

  /** More of an overestimate could fail a query that fits. */
  private static final long LARGEST_REMEASURE = 32 << 20;

  private final Aggregate aggregate;
  private final MemoryLease memory;

  /** Each is nothing yet, a partial result as it came, or a {@link Merged}. */
  private @Nullable Object[] states = {};

  private int size;

  private static final class Merged {
    private @Nullable Object intermediate;

    /** Of all that went into it, which is far too much if they held the same values. */
    private long length;

    private long growth;
    private long growthAtFirst;
    private long heap;
  }

  /** {@code memory} is charged for the states, and {@link #bytes} is the rest. */
  PinotCombiner(Aggregate aggregate, MemoryLease memory) {
    this.aggregate = aggregate;
    this.memory = memory;
  }

  @Override
  public void add(int[] groups, int numGroups, Batch rows, int column) {
    Vector partials = rows.column(column);
    states = ObjectArrays.grow(states, numGroups, size);
    size = numGroups;
    for (int row = 0; row < groups.length; row++) {
      Object partial = partials.get(row);
      Object state = states[groups[row]];
      if (partial != null) {
        states[groups[row]] = state == null ? partial : merge(state, partial);
      }
    }
  }

  @Override
  public Vector take(int count, boolean finish) {
    Vector values =
        Vector.allocate(finish ? ColumnDataType.OBJECT : aggregate.partialType(), count);
    for (int group = 0; group < count; group++) {
      values.set(group, finish ? result(states[group]) : partial(states[group]));
      states[group] = null;
    }
    System.arraycopy(states, count, states, 0, size - count);
    Arrays.fill(states, size - count, size, null);
    size -= count;
    return values;
  }

  @Override
  public long bytes() {
    long bytes = (long) ValueSize.SLOT * states.length;
    for (int group = 0; group < size; group++) {
      bytes += states[group] instanceof Merged ? 0 : ValueSize.of(states[group]);
    }
    return bytes;
  }

  private @Nullable Object merge(Object state, Object partial) {
    if (!aggregate.isSerialised()) {
      return aggregate.function().merge(state, partial);
    }
    Merged merged = state instanceof Merged already ? already : open(state);
    absorb(merged, partial);
    // Writing it out is the only way to measure it, and doubling keeps that cost linear.
    long slack = Math.min(merged.growthAtFirst + SMALLEST_REMEASURE, LARGEST_REMEASURE);
    return merged.growth > merged.growthAtFirst + slack ? partial(merged) : merged;
  }

  private Merged open(Object partial) {
    Merged merged = new Merged();
    absorb(merged, partial);
    merged.growthAtFirst = merged.growth;
    return merged;
  }

  private void absorb(Merged merged, Object partial) {
    byte[] bytes = ((ByteArray) partial).getBytes();
    StateSize bound = aggregate.size();
    long incoming = bound.ofPartial(bytes);
    merged.length += bytes.length;
    merged.growth += bound.growthBy(bytes);
    long heap =
        Math.max(Math.max(merged.heap, incoming), bound.ofMerged(merged.growth, merged.length));
    // What the other argument allocates at once is in neither the growth nor the result.
    long passing = merged.intermediate == null ? 0 : Math.max(0, incoming - bound.growthBy(bytes));
    memory.pin(heap - merged.heap + passing);
    merged.heap = heap;
    Object other = aggregate.toIntermediate(partial);
    if (other != null) {
      merged.intermediate =
          merged.intermediate == null
              ? other
              : aggregate.function().merge(merged.intermediate, other);
    }
    memory.pin(-passing);
  }

  private @Nullable Object partial(@Nullable Object state) {
    return state instanceof Merged merged ? close(merged, aggregate::toPartial) : state;
  }

  private @Nullable Object result(@Nullable Object state) {
    if (state == null || !aggregate.isSerialised()) {
      return aggregate.function().extractFinalResult(state);
    }
    return close(
        state instanceof Merged merged ? merged : open(state),
        aggregate.function()::extractFinalResult);
  }

  private @Nullable Object close(Merged merged, UnaryOperator<@Nullable Object> output) {
    // Pinot writes the state and the plugin copies that. Neither is more than all that went in,
    // unless it has since become a sketch.
    long copies =
        2 * Math.min(merged.length, merged.heap)
            + Aggregate.COPIES_TO_WRITE
                * aggregate.size().ofSketches(1, merged.length / Integer.BYTES);
    memory.pin(copies);
    Object value = output.apply(merged.intermediate);
    memory.pin(-copies - merged.heap);
    return value;
  }
}

package io.pinotsorted.core.group;

import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.objects.ObjectArrays;
import java.util.Arrays;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Merges through Pinot's own function. A group with one partial result passes through unread. */
final class PinotCombiner implements Combiner {
  /** How much larger than its serialised form a set or a sketch is taken to be. */
  static final int HEAP_PER_BYTE = 4;

  private static final long SMALLEST_REMEASURE = 1 << 20;

  private final Aggregate aggregate;

  /** Each is nothing yet, a partial result as it came, or a {@link Merged}. */
  private @Nullable Object[] states = {};

  private int size;

  private static final class Merged {
    private @Nullable Object intermediate;

    /** Of all that went into it, which for a sketch of fixed size is far too much. */
    private long bytes;

    private long bytesMeasured;
  }

  PinotCombiner(Aggregate aggregate) {
    this.aggregate = aggregate;
  }

  @Override
  public void add(int[] groups, int numGroups, Vector partials) {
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
      bytes +=
          states[group] instanceof Merged merged
              ? HEAP_PER_BYTE * merged.bytes
              : ValueSize.of(states[group]);
    }
    return bytes;
  }

  private Object merge(Object state, Object partial) {
    Merged merged = state instanceof Merged already ? already : open(state);
    Object other = aggregate.toIntermediate(partial);
    if (other != null) {
      merged.intermediate =
          merged.intermediate == null
              ? other
              : aggregate.function().merge(merged.intermediate, other);
    }
    merged.bytes += ValueSize.of(partial);
    // Writing it out is the only way to measure it, and doubling keeps that cost linear.
    Object measured =
        merged.bytes > 2 * merged.bytesMeasured + SMALLEST_REMEASURE ? partial(merged) : null;
    return measured == null ? merged : measured;
  }

  private Merged open(Object partial) {
    Merged merged = new Merged();
    merged.intermediate = aggregate.toIntermediate(partial);
    merged.bytes = ValueSize.of(partial);
    merged.bytesMeasured = merged.bytes;
    return merged;
  }

  private @Nullable Object partial(@Nullable Object state) {
    return state instanceof Merged merged ? aggregate.toPartial(merged.intermediate) : state;
  }

  private @Nullable Object result(@Nullable Object state) {
    return aggregate
        .function()
        .extractFinalResult(
            state instanceof Merged merged ? merged.intermediate : aggregate.toIntermediate(state));
  }
}

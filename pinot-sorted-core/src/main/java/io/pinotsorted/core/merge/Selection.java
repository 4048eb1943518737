package io.pinotsorted.core.merge;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.NumberVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * Which rows make up one batch of a merge, before any is copied. The merge fills it in, and any
 * thread may then read it.
 *
 * <pre>
 *   slices   a: 1 4 6   b: 2 3      Each input gives consecutive rows, which are read in
 *   rows     a b b a a              bulk and written straight to their places.
 * </pre>
 *
 * <p>Rows that a {@link Sweep} took are put in sequence only when they are read, so that is the
 * reader's work and not the merge's. In a ranged order the slices are just laid end to end.
 */
public final class Selection {
  private final KeyOrder order;
  private final boolean sweepsAnyKey;
  private final List<Slice> slices = new ArrayList<>();

  /** Stands for the selection in its slices, which inputs remember for longer than it is needed. */
  private final Object identity = new Object();

  private int capacity;
  private int size;

  /** Null while the sequence of the rows is not known. */
  private int @Nullable [] sliceOfRow;

  /** Consecutive rows of one input's batch. */
  public static final class Slice {
    private final Object owner;
    private final int index;
    private final OrderedStream input;
    private final Batch batch;
    private final int from;
    private int size;

    private Slice(Selection owner, OrderedStream input, Batch batch, int from) {
      this.owner = owner.identity;
      this.index = owner.slices.size();
      this.input = input;
      this.batch = batch;
      this.from = from;
    }

    public OrderedStream input() {
      return input;
    }

    public Batch batch() {
      return batch;
    }

    public int from() {
      return from;
    }

    public int size() {
      return size;
    }

    @SuppressWarnings("ReferenceEquality")
    boolean continuesIn(Selection selection, Batch rows, int row) {
      return owner == selection.identity && batch == rows && from + size == row;
    }
  }

  /** If another thread will read it, even keys that are slow to put in sequence are swept. */
  public Selection(KeyOrder order, int capacity, boolean readElsewhere) {
    this.order = order;
    this.capacity = capacity;
    this.sweepsAnyKey = readElsewhere || order.isRanged();
    this.sliceOfRow = order.isRanged() || order.isNone() ? null : new int[capacity];
  }

  public int size() {
    return size;
  }

  public int room() {
    return capacity - size;
  }

  /** Leaves room for no more than so many rows in all. */
  public void limitTo(long rows) {
    capacity = (int) Math.max(size, Math.min(capacity, rows));
  }

  public List<Slice> slices() {
    return slices;
  }

  /** Adds consecutive rows of an input's batch, after all that it has. */
  public void append(OrderedStream input, Batch batch, int from, int count) {
    add(newSlice(input, batch, from), count);
  }

  /** Some of the rows, as a selection of their own, which is in sequence. */
  public Selection range(int from, int to) {
    int[] sequence = sequence();
    Selection part = new Selection(order.sorted(), to - from, false);
    int[] passed = new int[slices.size()];
    Slice[] inPart = new Slice[slices.size()];
    for (int row = 0; row < to; row++) {
      Slice slice = slices.get(sequence[row]);
      if (row < from) {
        passed[slice.index]++;
        continue;
      }
      if (inPart[slice.index] == null) {
        inPart[slice.index] =
            part.newSlice(slice.input, slice.batch, slice.from + passed[slice.index]);
      }
      part.add(inPart[slice.index], 1);
    }
    return part;
  }

  /** For each slice, some ascending rows of its batch, as a ranged selection of their own. */
  public Selection keeping(List<int[]> rows) {
    Selection part = new Selection(order.ranged(), size, false);
    for (Slice slice : slices) {
      int[] own = rows.get(slice.index);
      if (own.length > 0) {
        part.add(part.newSlice(slice.input, slice.batch.pick(own), 0), own.length);
      }
    }
    return part;
  }

  /** Whether each slice's rows simply follow those of the slice before. */
  public boolean isEndToEnd() {
    return order.isRanged() || order.isNone() || slices.size() == 1;
  }

  /** For each slice, the rows of the selection that it gives. The arrays are the caller's. */
  public int[][] places() {
    int[][] places = new int[slices.size()][];
    for (Slice slice : slices) {
      places[slice.index] = new int[slice.size];
    }
    if (isEndToEnd()) {
      for (int slice = 0, next = 0; slice < places.length; next += places[slice++].length) {
        int[] own = places[slice];
        for (int row = 0; row < own.length; row++) {
          own[row] = next + row;
        }
      }
      return places;
    }
    int[] sequence = sequence();
    int[] filled = new int[places.length];
    for (int row = 0; row < size; row++) {
      int slice = sequence[row];
      places[slice][filled[slice]++] = row;
    }
    return places;
  }

  /** The rows. Prefixes of the leading key that took work to find go with them. */
  public Batch toBatch() {
    if (size == 0) {
      return Batch.EMPTY;
    }
    Batch endToEnd =
        Batch.concat(
            slices.stream().map(it -> it.batch.slice(it.from, it.from + it.size)).toList());
    if (isEndToEnd()) {
      return endToEnd;
    }
    int[] next = new int[slices.size()];
    for (int slice = 1; slice < next.length; slice++) {
      next[slice] = next[slice - 1] + slices.get(slice - 1).size;
    }
    int[] sequence = sequence();
    int[] rows = new int[size];
    for (int row = 0; row < size; row++) {
      rows[row] = next[sequence[row]]++;
    }
    Batch batch = endToEnd.pick(rows);
    SortKey leading = order.key(0);
    if (!KeyPrefix.isExact(leading.storedType())) {
      long[] prefixes = new long[size];
      for (Slice slice : slices) {
        System.arraycopy(
            slice.batch.prefixes(leading),
            slice.from,
            prefixes,
            next[slice.index] - slice.size,
            slice.size);
      }
      batch.rememberPrefixes(
          leading,
          ((NumberVector) new NumberVector(ColumnDataType.LONG, prefixes).pick(rows)).values());
    }
    return batch;
  }

  boolean sweepsAnyKey() {
    return sweepsAnyKey;
  }

  Slice newSlice(OrderedStream input, Batch batch, int from) {
    Slice slice = new Slice(this, input, batch, from);
    slices.add(slice);
    return slice;
  }

  /** Rows that follow all that it has. */
  void add(Slice slice, int count) {
    int[] sequence = sliceOfRow;
    if (sequence != null && count == 1) {
      sequence[size] = slice.index;
    } else if (sequence != null) {
      Arrays.fill(sequence, size, size + count, slice.index);
    }
    slice.size += count;
    size += count;
  }

  /** Rows whose place among the other slices' is left open. */
  void addSwept(Slice slice, int count) {
    sliceOfRow = null;
    add(slice, count);
  }

  /**
   * A range that ends with a sweep has no row that ties with a later one, and so stays in one
   * piece.
   */
  void endRangeIfNearlyFull() {
    if (order.isRanged() && room() < size / 4) {
      capacity = size;
    }
  }

  private int[] sequence() {
    if (sliceOfRow == null) {
      sliceOfRow =
          order.isNone()
              ? slices.stream()
                  .flatMapToInt(it -> IntStream.range(0, it.size).map(row -> it.index))
                  .toArray()
              : SliceOrder.of(slices, size, order);
    }
    return sliceOfRow;
  }
}

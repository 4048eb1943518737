package io.pinotsorted.core.merge;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.OrderedStream;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/**
 * Which rows make up one batch of a merge, before any is copied. The merge fills it in, and any
 * thread may then read it.
 *
 * <pre>
 *   slices   a: 1 4 6   b: 2 3      Each input gives consecutive rows, which are read in
 *   rows     a b b a a              bulk and written straight to their places.
 * </pre>
 */
public final class Selection {
  private final int[] sliceOfRow;
  private final List<Slice> slices = new ArrayList<>();

  /** Stands for the selection in its slices, which inputs remember for longer than it is needed. */
  private final Object identity = new Object();

  private int size;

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

  public Selection(int capacity) {
    this.sliceOfRow = new int[capacity];
  }

  public int size() {
    return size;
  }

  public int room() {
    return sliceOfRow.length - size;
  }

  public List<Slice> slices() {
    return slices;
  }

  /** Some of the rows, as a selection of their own. */
  public Selection range(int from, int to) {
    Selection part = new Selection(to - from);
    int[] passed = new int[slices.size()];
    Slice[] inPart = new Slice[slices.size()];
    for (int row = 0; row < to; row++) {
      Slice slice = slices.get(sliceOfRow[row]);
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

  /** For each slice, the rows of the selection that it gives. The arrays are the caller's. */
  public int[][] places() {
    int[][] places = new int[slices.size()][];
    for (Slice slice : slices) {
      places[slice.index] = new int[slice.size];
    }
    if (places.length == 1) {
      Arrays.setAll(places[0], row -> row);
      return places;
    }
    int[] filled = new int[places.length];
    for (int row = 0; row < size; row++) {
      int slice = sliceOfRow[row];
      places[slice][filled[slice]++] = row;
    }
    return places;
  }

  /** The rows. Prefixes of {@code leading} that took work to find go with them. */
  Batch toBatch(SortKey leading) {
    if (size == 0) {
      return Batch.EMPTY;
    }
    Slice first = slices.get(0);
    if (slices.size() == 1) {
      return first.batch.slice(first.from, first.from + size);
    }
    int[][] places = places();
    Vector[] columns = new Vector[first.batch.width()];
    Arrays.setAll(
        columns,
        column ->
            collect(first.batch.column(column).storedType(), from -> from.column(column), places));
    Batch batch = new Batch(columns, size);
    if (!KeyPrefix.isExact(leading.storedType())) {
      Vector prefixes =
          collect(
              ColumnDataType.LONG,
              from -> new NumberVector(ColumnDataType.LONG, from.prefixes(leading)),
              places);
      batch.rememberPrefixes(leading, ((NumberVector) prefixes).values());
    }
    return batch;
  }

  Slice newSlice(OrderedStream input, Batch batch, int from) {
    Slice slice = new Slice(this, input, batch, from);
    slices.add(slice);
    return slice;
  }

  void add(Slice slice, int count) {
    if (count == 1) {
      sliceOfRow[size] = slice.index;
    } else {
      Arrays.fill(sliceOfRow, size, size + count, slice.index);
    }

    slice.size += count;
    size += count;
  }

  /**
   * Gives a slice rows that {@link #place} will put in sequence, and returns the slice's number.
   */
  int extend(Slice slice, int count) {
    slice.size += count;
    return slice.index;
  }

  /** Each entry is a row, and has the number of its slice under {@code mask}. */
  void place(long[] entries, int mask) {
    for (int i = 0; i < entries.length; i++) {
      sliceOfRow[size + i] = (int) entries[i] & mask;
    }
    size += entries.length;
  }

  private Vector collect(ColumnDataType type, Function<Batch, Vector> source, int[][] places) {
    Vector values = Vector.allocate(type, size);
    for (Slice slice : slices) {
      values.scatter(source.apply(slice.batch), slice.from, places[slice.index]);
    }
    return values;
  }
}

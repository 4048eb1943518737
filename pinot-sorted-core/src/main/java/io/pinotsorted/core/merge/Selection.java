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
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * Which rows make up one batch of a merge, before any is copied. The merge fills it in, and any
 * thread may then read it.
 *
 * <pre>
 *   slices   a: 1 4 6   b: 2 3      Each input gives consecutive rows. Laid end to end they are
 *   rows     a b b a a              copied in bulk, and one pass puts them in sequence.
 * </pre>
 */
public final class Selection {
  private final int[] sliceOfRow;
  private final List<Slice> slices = new ArrayList<>();

  /** Stands for the selection in its slices, which inputs remember for longer than it is needed. */
  private final Object identity = new Object();

  private int size;
  private boolean interleaved;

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

  /** Each row's place among the slices laid end to end, or null if that is its place here too. */
  public int @Nullable [] places() {
    if (!interleaved) {
      return null;
    }
    int[] next = new int[slices.size()];
    for (int i = 1; i < next.length; i++) {
      next[i] = next[i - 1] + slices.get(i - 1).size;
    }
    int[] places = new int[size];
    for (int row = 0; row < size; row++) {
      places[row] = next[sliceOfRow[row]]++;
    }
    return places;
  }

  /** One column of the rows, of which there must be some, given their {@link #places}. */
  public Vector column(int column, int @Nullable [] places) {
    Slice first = slices.get(0);
    if (size == first.batch.size() && slices.size() == 1) {
      return first.batch.column(column);
    }
    Vector values = Vector.allocate(first.batch.column(column).storedType(), size);
    int offset = 0;
    for (Slice slice : slices) {
      values.copy(slice.batch.column(column), slice.from, offset, slice.size);
      offset += slice.size;
    }
    return places == null ? values : values.pick(places);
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
    int[] places = places();
    Vector[] columns = new Vector[first.batch.width()];
    Arrays.setAll(columns, column -> column(column, places));
    Batch batch = new Batch(columns, size);
    if (!KeyPrefix.isExact(leading.storedType())) {
      batch.rememberPrefixes(leading, prefixes(leading, places));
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
    interleaved |= slice.index != slices.size() - 1;
    slice.size += count;
    size += count;
  }

  private long[] prefixes(SortKey key, int @Nullable [] places) {
    NumberVector all = new NumberVector(ColumnDataType.LONG, size);
    int offset = 0;
    for (Slice slice : slices) {
      System.arraycopy(slice.batch.prefixes(key), slice.from, all.values(), offset, slice.size);
      offset += slice.size;
    }
    return places == null ? all.values() : ((NumberVector) all.pick(places)).values();
  }
}

package io.pinotsorted.core.vector;

import io.pinotsorted.core.order.SortKey;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * Values of another vector, by their ids. It serves a text's dictionary, a slice, a filter and a
 * join's output alike, and copies nothing until {@link #compact} is called. It cannot be written
 * to.
 */
public final class DictionaryVector extends Vector {
  /** The id of a null. */
  public static final int NULL = -1;

  /** Stands for the entries 0, 1, 2 and so on. */
  private static final Vector IDS_THEMSELVES = new NumberVector(ColumnDataType.INT, 0);

  /** Stands for any number of entries that are all 1. */
  private static final Vector ONES = new NumberVector(ColumnDataType.LONG, 0);

  private final int size;

  /** Replaced once the values have been copied, which lets go of the larger vector. */
  private volatile View view;

  /** Kept, since a reader of single rows asks for it with each one. */
  private volatile @Nullable Vector compacted;

  /** With no {@code ids}, the entries from {@code offset} on. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record View(Entries source, int @Nullable [] ids, int offset, boolean padded) {
    Vector entries() {
      return source instanceof Chain chain ? chain.whole() : (Vector) source;
    }

    int idAt(int index) {
      return ids == null ? offset + index : ids[index];
    }
  }

  DictionaryVector(View view, int size) {
    super(view.source.storedType());
    this.view = view;
    this.size = size;
  }

  /** The array is kept. Only if it is {@code padded} may it hold {@link #NULL}. */
  public static Vector of(Vector entries, int[] ids, boolean padded) {
    return pick(new Vector[] {entries}, ids, padded)[0];
  }

  /** INTs that are not widened unless they are read as a vector. The array is kept. */
  public static Vector ofInts(int[] values) {
    return of(IDS_THEMSELVES, values, false);
  }

  /** The INTs from {@code first} on, which take no memory unless they are read as a vector. */
  public static Vector counting(int first, int size) {
    return new DictionaryVector(new View(IDS_THEMSELVES, null, first, false), size);
  }

  /** A LONG that is 1 in every row, and takes no memory unless it is read as a vector. */
  public static Vector ones(int size) {
    return new DictionaryVector(new View(ONES, null, 0, false), size);
  }

  /** Whether it is still as {@link #ones} made it. */
  @SuppressWarnings("ReferenceEquality")
  public boolean isOnes() {
    return view.source == ONES && !view.padded;
  }

  /** Whether it is still as {@link #ofInts}, {@link #counting} or {@link #ones} made it. */
  public boolean hasNoEntries() {
    return view.source.capacity() == 0 && !view.padded;
  }

  /** Copies a range of an INT vector's values to the start of an array. */
  @SuppressWarnings("ReferenceEquality")
  public void copyInts(int from, int to, int[] into) {
    View known = view;
    int[] ids = known.ids;
    if (known.source != IDS_THEMSELVES) {
      ((NumberVector) compact()).copyInts(from, to, into);
    } else if (ids != null) {
      System.arraycopy(ids, from, into, 0, to - from);
    } else {
      Sequences.fill(into, to - from, known.offset + from);
    }
  }

  /** The first values of a vector, if they are such a run and so need no copy. */
  public static @Nullable NumberRun runOf(Vector values, int count) {
    View known = viewOf(values);
    return known.ids == null
            && known.entries() instanceof NumberVector numbers
            && numbers.capacity() > 0
            && !numbers.mayHoldNulls()
        ? new NumberRun(numbers.values(), known.offset, known.offset + count)
        : null;
  }

  /** As {@link #runOf}, but the values of a whole chain may be several runs. */
  public static @Nullable List<NumberRun> runsOf(Vector values, int count) {
    View known = viewOf(values);
    if (known.source instanceof Chain chain && known.ids == null && count == chain.capacity()) {
      return chain.runs();
    }
    NumberRun run = runOf(values, count);
    return run == null ? null : List.of(run);
  }

  /** Whether two vectors are known to have the same values, as two slices of one are. */
  @SuppressWarnings("ReferenceEquality")
  public static boolean areOne(Vector a, Vector b) {
    View first = viewOf(a);
    View second = viewOf(b);
    return first.source == second.source
        && first.ids == second.ids
        && first.offset == second.offset;
  }

  /** {@link #of} for several columns. Those that shared their ids still do. */
  public static Vector[] pick(Vector[] columns, int[] rows, boolean padded) {
    Vector[] picked = new Vector[columns.length];
    View last = null;
    int[] ids = rows;
    for (int i = 0; i < picked.length; i++) {
      View from = viewOf(columns[i]);
      if (last == null || from.ids != last.ids || from.offset != last.offset) {
        ids = compose(from, rows, padded);
      }
      last = from;
      picked[i] =
          new DictionaryVector(new View(from.source, ids, 0, padded || from.padded), rows.length);
    }
    return picked;
  }

  public static Vector slice(Vector values, int from, int to) {
    View whole = viewOf(values);
    return new DictionaryVector(
        whole.ids == null
            ? new View(whole.source, null, whole.offset + from, false)
            : new View(whole.source, Arrays.copyOfRange(whole.ids, from, to), 0, whole.padded),
        to - from);
  }

  /**
   * The same values in a form that keeps nothing else alive: a {@link NumberVector}, an {@link
   * ObjectVector}, or a dictionary of objects with no more entries than values.
   */
  public Vector compact() {
    Vector known = compacted;
    if (known == null) {
      known = copyIfNeeded();
      compacted = known;
    }
    return known;
  }

  private Vector copyIfNeeded() {
    View known = view;
    int entries = known.source.capacity();
    if (known.ids == null && entries == size) {
      return known.entries();
    }
    if (known.ids != null && entries <= size && known.source instanceof ObjectVector) {
      return this;
    }
    Vector flat = allocate(storedType(), size);
    copyTo(flat, 0, known, size);
    if (flat instanceof ObjectVector objects) {
      objects.copiedFrom(List.of(known.source));
    }
    view = new View(flat, null, 0, false);
    return flat;
  }

  /** Of a vector that {@link #compact} gave. They may repeat, be null, or belong to no id. */
  public Vector entries() {
    return view.entries();
  }

  /** Of a vector that {@link #compact} gave. The array is shared, and may hold {@link #NULL}. */
  public int[] ids() {
    return Objects.requireNonNull(view.ids);
  }

  /** Whether its ids may hold {@link #NULL}. */
  public boolean isPadded() {
    return view.padded;
  }

  @Override
  public int capacity() {
    return size;
  }

  @Override
  public @Nullable Object get(int index) {
    View known = view;
    int id = known.idAt(index);
    return id == NULL ? null : known.entries().get(id);
  }

  @Override
  public boolean isNull(int index) {
    View known = view;
    int id = known.idAt(index);
    return id == NULL || known.entries().isNull(id);
  }

  /** An outer join's padding shows in the ids, so no value is copied to find it. */
  @Override
  public long[] nullFlags(int count) {
    View known = view;
    int[] ids = known.ids;
    if (ids == null || !(known.entries() instanceof NumberVector own) || own.mayHoldNulls()) {
      return super.nullFlags(count);
    }
    long[] flags = new long[count];
    for (int i = 0; i < count; i++) {
      flags[i] = Integer.toUnsignedLong(ids[i]) >>> 31;
    }
    return flags;
  }

  @Override
  public int compare(SortKey key, int index, Vector other, int otherIndex) {
    return key.compare(get(index), other.get(otherIndex));
  }

  @Override
  public long[] prefixes(SortKey key, int count) {
    long[] ofEntries = entries().prefixes(key, entries().capacity());
    int[] ids = ids();
    long[] prefixes = new long[count];
    for (int i = 0; i < count; i++) {
      prefixes[i] = ids[i] == NULL ? key.nullPrefix() : ofEntries[ids[i]];
    }
    return prefixes;
  }

  @Override
  public void addHashCodes(int[] sums) {
    int[] ofEntries = new int[entries().capacity()];
    entries().addHashCodes(ofEntries);
    int[] ids = ids();
    for (int i = 0; i < sums.length; i++) {
      sums[i] += ids[i] == NULL ? 0 : ofEntries[ids[i]];
    }
  }

  @Override
  public void fillRows(@Nullable Object[][] rows, int from, int to, int column) {
    @Nullable Object[] entries = ((ObjectVector) entries()).values();
    int[] ids = ids();
    for (int i = from; i < to; i++) {
      rows[i][column] = ids[i] == NULL ? null : entries[ids[i]];
    }
  }

  @Override
  public Vector pick(int[] indexes) {
    return ((DictionaryVector) of(this, indexes, false)).compact();
  }

  static View viewOf(Vector values) {
    return values instanceof DictionaryVector own ? own.view : new View(values, null, 0, false);
  }

  private static int[] compose(View from, int[] rows, boolean padded) {
    int[] known = from.ids;
    if (known == null && from.offset == 0) {
      return rows;
    }
    int[] ids = new int[rows.length];
    if (known != null && !padded) {
      for (int i = 0; i < ids.length; i++) {
        ids[i] = known[rows[i]];
      }
    } else {
      for (int i = 0; i < ids.length; i++) {
        ids[i] = rows[i] == NULL ? NULL : from.idAt(rows[i]);
      }
    }
    return ids;
  }

  @SuppressWarnings("ReferenceEquality")
  static void copyTo(Vector target, int at, View from, int count) {
    int[] ids = from.ids;
    if (from.source == IDS_THEMSELVES || from.source == ONES) {
      workOut(from, (NumberVector) target, at, count);
    } else if (ids == null) {
      target.copy(from.entries(), from.offset, at, count);
    } else if (!from.padded) {
      target.gather(from.entries(), ids, at, count);
    } else {
      // Any entry will do as a stand-in, and it keeps the copying loop free of branches.
      int[] standIns = new int[count];
      for (int i = 0; i < count; i++) {
        standIns[i] = Math.max(0, ids[i]);
      }
      target.gather(from.entries(), standIns, at, from.entries().capacity() == 0 ? 0 : count);
      for (int i = 0; i < count; i++) {
        if (ids[i] == NULL) {
          target.setNull(at + i);
        }
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private static void workOut(View from, NumberVector target, int at, int count) {
    long[] values = target.values();
    if (from.source == ONES) {
      Arrays.fill(values, at, at + count, 1);
    } else {
      for (int i = 0; i < count; i++) {
        values[at + i] = from.idAt(i);
      }
    }
    for (int i = 0; from.padded && i < count; i++) {
      if (from.idAt(i) == NULL) {
        target.setNull(at + i);
      }
    }
  }

  @Override
  public void set(int index, @Nullable Object value) {
    throw readOnly();
  }

  @Override
  public void put(int index, Vector source, int sourceIndex) {
    throw readOnly();
  }

  @Override
  public void setNull(int index) {
    throw readOnly();
  }

  @Override
  public void copy(Vector source, int sourceIndex, int index, int count) {
    throw readOnly();
  }

  @Override
  public void gather(Vector source, int[] picked, int index, int count) {
    throw readOnly();
  }

  @Override
  public void scatter(Vector source, int sourceIndex, int[] places) {
    throw readOnly();
  }

  private static UnsupportedOperationException readOnly() {
    return new UnsupportedOperationException("A dictionary vector cannot be written to");
  }
}

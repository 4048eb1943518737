package io.pinotsorted.core.stream;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.ValueTally;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * Rows, as a vector for each column. It is immutable, so any thread may keep or share it. An empty
 * batch need not have columns, and a vector may be longer than its batch.
 */
public final class Batch {
  public static final Batch EMPTY = new Batch(new Vector[0], 0);

  /** The objects that make up a vector, or a batch. */
  private static final int OVERHEAD_BYTES = 48;

  private final Vector[] columns;
  private final int size;
  private final Key bound;

  // Worked out when first asked for. Threads that race to do so get equal, immutable answers.
  private @Nullable Prefixes prefixes;
  private @Nullable Footprint footprint;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Prefixes(SortKey key, long[] values) {}

  private record Footprint(long bytes, long widestRow) {}

  public Batch(Vector[] columns, int size) {
    this(columns, size, Key.START);
  }

  private Batch(Vector[] columns, int size, Key bound) {
    this.columns = columns;
    this.size = size;
    this.bound = bound;
  }

  /** For a maker that has counted its values already. */
  public static Batch measured(Vector[] columns, int size, long bytes, long widestRow) {
    Batch batch = new Batch(columns, size);
    batch.footprint = new Footprint(bytes, widestRow);
    return batch;
  }

  public static Batch watermark(Key bound) {
    return EMPTY.withBound(bound);
  }

  /** The rows of one or more batches, none empty, with no bound. */
  public static Batch concat(List<Batch> parts) {
    if (parts.size() == 1) {
      return parts.get(0).withBound(Key.START);
    }
    int size = 0;
    for (Batch part : parts) {
      size = Math.addExact(size, part.size);
    }
    Vector[] whole = Vector.allocate(parts.get(0).storedTypes(), size);
    int row = 0;
    for (Batch part : parts) {
      for (int column = 0; column < whole.length; column++) {
        whole[column].copy(part.columns[column], 0, row, part.size);
      }
      row += part.size;
    }
    return new Batch(whole, size);
  }

  public int size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public int width() {
    return columns.length;
  }

  public Vector column(int column) {
    return columns[column];
  }

  public ColumnDataType[] storedTypes() {
    ColumnDataType[] types = new ColumnDataType[columns.length];
    for (int i = 0; i < types.length; i++) {
      types[i] = columns[i].storedType();
    }
    return types;
  }

  /** No row of a later batch precedes it. It is {@link Key#START} if the batch promises nothing. */
  public Key bound() {
    return bound;
  }

  public boolean hasBound() {
    return bound.size() > 0;
  }

  public Batch withBound(Key key) {
    if (key.size() == 0 && !hasBound()) {
      return this;
    }
    Batch bounded = new Batch(columns, size, key);
    bounded.prefixes = prefixes;
    bounded.footprint = footprint;
    return bounded;
  }

  /** Each row's {@link SortKey#prefix}. The array is shared, and may be longer than the batch. */
  public long[] prefixes(SortKey key) {
    Prefixes known = prefixes;
    if (known == null || !known.key().equals(key)) {
      known = new Prefixes(key, columns[key.column()].prefixes(key, size));
      prefixes = known;
    }
    return known.values();
  }

  /** Spares readers the work, for a maker that has the prefixes at hand. */
  public void rememberPrefixes(SortKey key, long[] values) {
    prefixes = new Prefixes(key, values);
  }

  /** The heap that it keeps alive, roughly. A large value that rows share is counted once. */
  public long bytes() {
    return footprint().bytes();
  }

  /** No row accounts for more of {@link #bytes} than this. */
  public long widestRow() {
    return footprint().widestRow();
  }

  /** How many of {@code count} chosen rows fit in {@code bytes}, but at least one. */
  public int rowsWithin(long bytes, int count, IntUnaryOperator rowAt) {
    if (widestRow() < ValueTally.LARGE || count <= bytes / widestRow()) {
      return (int) Math.min(count, Math.max(1, bytes / widestRow()));
    }
    ValueTally tally = new ValueTally();
    tally.addRow(columns, rowAt.applyAsInt(0));
    for (int fit = 1; fit < count; fit++) {
      tally.addRow(columns, rowAt.applyAsInt(fit));
      if (tally.exceeds(bytes)) {
        return fit;
      }
    }
    return count;
  }

  /** A range of the rows. It has the bound only if it has the last row. */
  public Batch slice(int from, int to) {
    if (from == 0 && to == size) {
      return this;
    }
    Vector[] sliced = new Vector[columns.length];
    for (int i = 0; i < sliced.length; i++) {
      sliced[i] = columns[i].copyOf(from, to - from, to - from);
    }
    return new Batch(sliced, to - from, to == size ? bound : Key.START);
  }

  /** Ranges of the rows that would each fit in {@code bytes}, even if no row shared a value. */
  public Iterator<Batch> unsharedSlices(long bytes) {
    int rows = (int) Math.max(1, Math.min(size, bytes / widestRow()));
    return IntStream.iterate(0, from -> from < size, from -> from + rows)
        .mapToObj(from -> slice(from, Math.min(size, from + rows)))
        .iterator();
  }

  /** The given rows, in that sequence, with no bound. */
  public Batch pick(int[] rows) {
    Vector[] picked = new Vector[columns.length];
    for (int i = 0; i < picked.length; i++) {
      picked[i] = columns[i].pick(rows);
    }
    return new Batch(picked, rows.length);
  }

  /** The rows that pass, with the bound. */
  public Batch where(IntPredicate keepsRow) {
    IntArrayList rows = new IntArrayList();
    for (int row = 0; row < size; row++) {
      if (keepsRow.test(row)) {
        rows.add(row);
      }
    }
    return rows.size() == size ? this : pick(rows.toIntArray()).withBound(bound);
  }

  /**
   * The rows whose prefixes are no greater than {@code last}, with no bound. It is a quick first
   * sieve.
   */
  public Batch upToPrefix(SortKey key, long last) {
    long[] all = prefixes(key);
    IntArrayList rows = new IntArrayList();
    for (int row = 0; row < size; row++) {
      if (all[row] <= last) {
        rows.add(row);
      }
    }
    return rows.isEmpty()
        ? EMPTY
        : rows.size() == size ? withBound(Key.START) : pick(rows.toIntArray());
  }

  /** The given columns, which are shared and not copied, with no bound. */
  public Batch project(int[] positions) {
    if (isEmpty()) {
      return EMPTY;
    }
    Vector[] kept = new Vector[positions.length];
    for (int i = 0; i < kept.length; i++) {
      kept[i] = columns[positions[i]];
    }
    return new Batch(kept, size);
  }

  /** The first columns, with no bound. */
  public Batch firstColumns(int count) {
    return new Batch(Arrays.copyOf(columns, count), size);
  }

  /** These columns and then those of a batch of as many rows, with no bound. */
  public Batch beside(Batch other) {
    return withColumns(other.columns);
  }

  /** These columns and then {@code more}, with no bound. */
  public Batch withColumns(Vector... more) {
    return new Batch(ArrayUtils.addAll(columns, more), size);
  }

  private Footprint footprint() {
    Footprint known = footprint;
    if (known == null) {
      known = measure();
      footprint = known;
    }
    return known;
  }

  private Footprint measure() {
    long bytes = OVERHEAD_BYTES;
    long widestRow = 0;
    ValueTally values = new ValueTally();
    for (Vector column : columns) {
      long widestValue = 0;
      if (column instanceof ObjectVector objects) {
        for (int row = 0; row < size; row++) {
          widestValue = Math.max(widestValue, values.add(objects.get(row)));
        }
      }
      bytes += OVERHEAD_BYTES + (long) ValueSize.SLOT * column.capacity();
      widestRow += ValueSize.SLOT + widestValue;
    }
    return new Footprint(bytes + values.bytes(), Math.max(1, widestRow));
  }
}

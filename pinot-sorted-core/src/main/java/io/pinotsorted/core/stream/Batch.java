package io.pinotsorted.core.stream;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.NumberRun;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ObjectVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.ValueTally;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.core.vector.Vectors;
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
 *
 * <p>Slicing and picking copy no value. A column is copied when it is first read, and all are when
 * the batch is measured, so a batch that has been counted keeps no larger one alive.
 */
public final class Batch {
  public static final Batch EMPTY = new Batch(new Vector[0], 0);

  /** The objects that make up a vector, or a batch. */
  private static final int OVERHEAD_BYTES = 48;

  private static final int NEARBY_COLUMNS = 4;

  private final Vector[] columns;
  private final int size;
  private final Key bound;

  // Worked out when first asked for. Threads that race to do so get equal, immutable answers.
  private @Nullable Prefixes prefixes;
  private @Nullable Footprint footprint;
  private @Nullable Extent extent;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Prefixes(SortKey key, long[] values) {}

  private record Footprint(long bytes, long widestRow) {}

  /** The keys of the rows that come first and last in an order, wherever they lie in the batch. */
  public record Extent(KeyOrder order, Key least, Key greatest) {}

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
    return endToEnd(parts, false);
  }

  /** As {@link #concat}, for a reader who may never read some of the columns. */
  public static Batch chain(List<Batch> parts) {
    return endToEnd(parts, true);
  }

  private static Batch endToEnd(List<Batch> parts, boolean chained) {
    if (parts.size() == 1) {
      return parts.get(0).withBound(Key.START);
    }
    int[] sizes = new int[parts.size()];
    int size = 0;
    for (int i = 0; i < sizes.length; i++) {
      sizes[i] = parts.get(i).size;
      size = Math.addExact(size, sizes[i]);
    }
    Vector[] whole = new Vector[parts.get(0).width()];
    Vector[] ofParts = new Vector[sizes.length];
    for (int column = 0; column < whole.length; column++) {
      for (int i = 0; i < sizes.length; i++) {
        ofParts[i] = parts.get(i).columns[column];
      }
      int twin = twinOf(column, parts);
      if (twin < column) {
        whole[column] = whole[twin];
      } else if (chained) {
        whole[column] = Vectors.chain(ofParts, sizes, size);
      } else {
        whole[column] = Vectors.concat(ofParts, sizes, size);
      }
    }
    return new Batch(whole, size);
  }

  /** The first column that has this one's values in every part. Counts of rows often do. */
  public static int twinOf(int column, List<Batch> parts) {
    for (int twin = Math.max(0, column - NEARBY_COLUMNS); twin < column; twin++) {
      int same = 0;
      while (same < parts.size() && parts.get(same).areTwins(twin, column)) {
        same++;
      }
      if (same == parts.size()) {
        return twin;
      }
    }
    return column;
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

  /** A {@link NumberVector} if it has numbers. */
  public Vector column(int column) {
    return columns[column] instanceof DictionaryVector view ? view.compact() : columns[column];
  }

  /** As {@link DictionaryVector#runOf}. */
  public @Nullable NumberRun run(int column) {
    return DictionaryVector.runOf(columns[column], size);
  }

  /** As {@link DictionaryVector#runsOf}. */
  public @Nullable List<NumberRun> runs(int column) {
    return DictionaryVector.runsOf(columns[column], size);
  }

  /** As {@link Vector#nullFlags}. The column is not copied. */
  public long[] nullFlags(int column) {
    return columns[column].nullFlags(size);
  }

  /** Whether a column is known to be 1 in every row, without reading it. */
  public boolean isOnes(int column) {
    return columns[column] instanceof DictionaryVector view && view.isOnes();
  }

  /** Whether two columns are known to have the same values, without reading them. */
  public boolean areTwins(int first, int second) {
    return DictionaryVector.areOne(columns[first], columns[second]);
  }

  /** Copies a range of an INT column's values to the start of an array, and returns that. */
  public int[] ints(int column, int from, int to, int[] into) {
    if (columns[column] instanceof DictionaryVector view) {
      view.copyInts(from, to, into);
    } else {
      ((NumberVector) columns[column]).copyInts(from, to, into);
    }
    return into;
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
    bounded.extent = extent;
    return bounded;
  }

  /** Each row's {@link SortKey#prefix}. The array is shared, and may be longer than the batch. */
  public long[] prefixes(SortKey key) {
    Prefixes known = prefixes;
    if (known == null || !known.key().equals(key)) {
      known = new Prefixes(key, column(key.column()).prefixes(key, size));
      prefixes = known;
    }
    return known.values();
  }

  /** The batch is not empty. */
  public Extent extent(KeyOrder order) {
    Extent known = extent;
    if (known == null || !known.order().equals(order)) {
      known = order.extentOf(this);
      extent = known;
    }
    return known;
  }

  /** Spares readers the work, for a maker that has the prefixes at hand. */
  public void rememberPrefixes(SortKey key, long[] values) {
    prefixes = new Prefixes(key, values);
  }

  /** Itself, once its columns have been copied out of any larger ones. */
  public Batch compact() {
    footprint();
    return this;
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
    Vector[] compact = IntStream.range(0, width()).mapToObj(this::column).toArray(Vector[]::new);
    tally.addRow(compact, rowAt.applyAsInt(0));
    for (int fit = 1; fit < count; fit++) {
      tally.addRow(compact, rowAt.applyAsInt(fit));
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
      sliced[i] = DictionaryVector.slice(columns[i], from, to);
    }
    return new Batch(withTwins(sliced), to - from, to == size ? bound : Key.START);
  }

  /** Ranges of the rows that would each fit in {@code bytes}, even if no row shared a value. */
  public Iterator<Batch> unsharedSlices(long bytes) {
    return slices((int) Math.max(1, Math.min(size, bytes / widestRow())));
  }

  /** Ranges of so many rows each, but for the last. */
  public Iterator<Batch> slices(int rows) {
    return IntStream.iterate(0, from -> from < size, from -> from + Math.min(rows, size))
        .mapToObj(from -> slice(from, from + Math.min(size - from, rows)))
        .iterator();
  }

  /** The given rows, in that sequence, with no bound. The array is kept. */
  public Batch pick(int[] rows) {
    return new Batch(withTwins(DictionaryVector.pick(columns, rows, false)), rows.length);
  }

  /** As {@link #pick}, with a row of nulls for each {@link DictionaryVector#NULL}. */
  public Batch pickOrPad(int[] rows) {
    return new Batch(withTwins(DictionaryVector.pick(columns, rows, true)), rows.length);
  }

  /** The rows that pass, with the bound. */
  public Batch where(IntPredicate keepsRow) {
    int[] rows = new int[size];
    int count = 0;
    for (int row = 0; row < size; row++) {
      rows[count] = row;
      count += keepsRow.test(row) ? 1 : 0;
    }
    return keeping(rows, count);
  }

  /** The first {@code count} of some ascending rows, with the bound. */
  public Batch keeping(int[] rows, int count) {
    return count == size
        ? this
        : pick(count == rows.length ? rows : Arrays.copyOf(rows, count)).withBound(bound);
  }

  /**
   * The rows whose prefixes are no greater than {@code last}, with no bound. It is a quick first
   * filter.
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

  /** With another vector for one column, and the bound. */
  public Batch replacing(int column, Vector values) {
    Vector[] replaced = columns.clone();
    replaced[column] = values;
    return new Batch(replaced, size, bound);
  }

  /** These columns and then those of a batch of as many rows, with no bound. */
  public Batch beside(Batch other) {
    return withColumns(other.columns);
  }

  /** These columns and then {@code more}, with no bound. */
  public Batch withColumns(Vector... more) {
    return new Batch(ArrayUtils.addAll(columns, more), size);
  }

  /** Columns that were twins become one vector, and so are copied once. */
  private Vector[] withTwins(Vector[] parts) {
    List<Batch> itself = List.of(this);
    for (int column = 1; column < parts.length; column++) {
      parts[column] = parts[twinOf(column, itself)];
    }
    return parts;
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
    for (int i = 0; i < columns.length; i++) {
      Vector column =
          columns[i] instanceof DictionaryVector view && view.hasNoEntries() ? view : column(i);
      long widestValue = 0;
      if (!Vector.isPrimitive(column.storedType())) {
        Vector objects = column instanceof DictionaryVector view ? view.entries() : column;
        widestValue = ((ObjectVector) objects).addTo(values, Math.min(size, objects.capacity()));
      }
      bytes += OVERHEAD_BYTES + (long) ValueSize.SLOT * column.capacity();
      widestRow += ValueSize.SLOT + widestValue;
    }
    return new Footprint(bytes + values.bytes(), Math.max(1, widestRow));
  }
}

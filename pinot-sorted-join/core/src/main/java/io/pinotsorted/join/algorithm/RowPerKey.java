package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.lang3.ArrayUtils;

/**
 * One right row for each key. An entry points into the input's batch while that lasts, so a key
 * that recurs within a batch is copied only once. Keys are looked up many rows at a time.
 */
final class RowPerKey {
  static final int ABSENT = KeyTable.ABSENT;

  private static final int COPIED = -1;
  private static final int NO_ROW = -2;

  private final KeyTable table;
  private final Lookup rights;
  private final Lookup lefts;
  private final IntArrayList changed = new IntArrayList();

  /** For each entry: its row in the open batch, {@link #COPIED} or {@link #NO_ROW}. */
  private int[] openRows = {};

  private int size;
  private Batch open = Batch.EMPTY;
  private final Vector[] columns;
  private Batch copied = Batch.EMPTY;
  private long objectBytes;

  /** The entries of some consecutive rows of one side. */
  private static final class Lookup {
    private static final int FEWEST_ROWS = 16;
    private static final int GROWTH = 4;

    private final int[] keyColumns;
    private Batch batch = Batch.EMPTY;
    private int from;
    private int[] entries = {};
    private int rowsAtOnce = FEWEST_ROWS;
    private int tableSize;

    Lookup(List<SortKey> keys) {
      keyColumns = keys.stream().mapToInt(SortKey::column).toArray();
    }

    @SuppressWarnings("ReferenceEquality")
    boolean has(Batch rows, int row) {
      return rows == batch && row >= from && row - from < entries.length;
    }

    /** It looks further ahead each time, as long as that work is not wasted. */
    void startAt(Batch rows, int row, Function<Batch, int[]> search) {
      boolean wasted = has(rows, row) && from + entries.length - row > row - from;
      rowsAtOnce =
          wasted
              ? Math.max(FEWEST_ROWS, rowsAtOnce / GROWTH)
              : Math.min(rowsAtOnce, Integer.MAX_VALUE / GROWTH) * GROWTH;
      rowsAtOnce = Math.min(rowsAtOnce, Math.max(FEWEST_ROWS, rows.size()));
      batch = rows;
      from = row;
      entries =
          search.apply(
              rows.project(keyColumns).slice(row, row + Math.min(rows.size() - row, rowsAtOnce)));
    }
  }

  RowPerKey(JoinContext context) {
    this.table = new KeyTable(context.spec.rightKeys().size());
    this.rights = new Lookup(context.spec.rightKeys());
    this.lefts = new Lookup(context.spec.leftKeys());
    this.columns = Vector.allocate(context.rightSchema.getStoredColumnDataTypes(), 0);
  }

  /** How many keys have a row. */
  int size() {
    return size;
  }

  /** The entry for a right row's key, which may have no row yet. */
  int entryOfRight(Batch batch, int row) {
    if (!rights.has(batch, row)) {
      int before = table.size();
      rights.startAt(batch, row, table::add);
      openRows = IntArrays.grow(openRows, table.size());
      Arrays.fill(openRows, before, table.size(), NO_ROW);
    }
    return rights.entries[row - rights.from];
  }

  /** The entry that has a row with a left row's key, or {@link #ABSENT}. */
  int findLeft(Batch batch, int row) {
    // A key that was absent may have come since.
    if (!lefts.has(batch, row)
        || (lefts.entries[row - lefts.from] == ABSENT && lefts.tableSize < table.size())) {
      lefts.startAt(batch, row, table::find);
      lefts.tableSize = table.size();
    }
    int entry = lefts.entries[row - lefts.from];
    return entry != ABSENT && hasRow(entry) ? entry : ABSENT;
  }

  boolean hasRow(int entry) {
    return openRows[entry] != NO_ROW;
  }

  Batch batchOf(int entry) {
    return openRows[entry] == COPIED ? copied : open;
  }

  int rowOf(int entry) {
    return openRows[entry] == COPIED ? entry : openRows[entry];
  }

  /** Gives an entry a row, in place of any that it had. */
  void put(int entry, Batch batch, int row) {
    size += hasRow(entry) ? 0 : 1;
    if (openRows[entry] < 0) {
      changed.add(entry);
    }
    open = batch;
    openRows[entry] = row;
  }

  /**
   * Lets go of the input's batch, and gives every entry's row. It overwrites what it gave before.
   */
  Batch copyRowsIn() {
    for (int column = 0; column < columns.length; column++) {
      if (columns[column].capacity() < table.size()) {
        columns[column] = columns[column].copyOf(0, copied.size(), openRows.length);
      }
      copyChanged(column);
    }
    changed.forEach(entry -> openRows[entry] = COPIED);
    changed.clear();
    long bytes =
        objectBytes
            + table.bytes()
            + openRows.length * (Integer.BYTES + (long) ValueSize.SLOT * columns.length);
    copied =
        Batch.measured(
            columns, table.size(), bytes, Math.max(copied.widestRow(), open.widestRow()));
    open = Batch.EMPTY;
    return copied;
  }

  /** Those of the rows last copied in that belong to a key. */
  Batch rows() {
    return size == copied.size() ? copied : copied.where(this::hasRow);
  }

  private void copyChanged(int column) {
    Vector values = columns[column];
    // The table holds a key's first object, so an equal one would be a second copy.
    boolean isKey = ArrayUtils.contains(rights.keyColumns, column);
    for (int i = 0; i < changed.size(); i++) {
      int entry = changed.getInt(i);
      if (values instanceof NumberVector) {
        values.put(entry, open.column(column), openRows[entry]);
      } else if (!isKey || values.isNull(entry)) {
        Object value = open.column(column).get(openRows[entry]);
        objectBytes += ValueSize.of(value) - ValueSize.of(values.get(entry));
        values.set(entry, value);
      }
    }
  }
}

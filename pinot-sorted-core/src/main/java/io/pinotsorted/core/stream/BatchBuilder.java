package io.pinotsorted.core.stream;

import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/**
 * Makes batches from rows of others. It notes row numbers while they come from one source, and
 * copies a column at a time when the source changes. So it keeps only one source alive.
 */
public final class BatchBuilder {
  public static final int NULLS = DictionaryVector.NULL;

  private final ColumnDataType[] storedTypes;
  private final IntArrayList nullRows = new IntArrayList();
  private Vector[] columns;
  private int capacity;
  private int copied;
  private Batch source = Batch.EMPTY;
  private long rowBytes;
  private int[] noted = new int[16];
  private int numNoted;
  private long bytes;

  public BatchBuilder(ColumnDataType[] storedTypes) {
    this.storedTypes = storedTypes;
    this.columns = Vector.allocate(storedTypes, 0);
  }

  public int size() {
    return copied + numNoted;
  }

  /** At least what the rows so far will take. */
  public long bytes() {
    return bytes;
  }

  /** Further columns of {@code from} are left out. */
  public void add(Batch from, int row) {
    drawOn(from);
    note(row);
    bytes += rowBytes;
  }

  /** The first {@code count} of {@code rows}. Where a number is {@link #NULLS}, so is the row. */
  public void addAll(Batch from, int[] rows, int count) {
    drawOn(from);
    noted = IntArrays.grow(noted, numNoted + count, numNoted);
    for (int i = 0; i < count; i++) {
      if (rows[i] == NULLS) {
        nullRows.add(size() + i);
      }
      noted[numNoted + i] = Math.max(0, rows[i]);
    }
    numNoted += count;
    bytes += count * rowBytes;
  }

  public void addNulls() {
    nullRows.add(size());
    // Any row will do as a stand-in, and it keeps the copying loops free of branches.
    note(0);
    bytes += (long) ValueSize.SLOT * storedTypes.length;
  }

  /** Gives the columns of the rows so far, and starts again. */
  public Vector[] take() {
    copyNoted();
    Vector[] built = columns;
    for (Vector column : built) {
      nullRows.forEach(column::setNull);
    }
    columns = Vector.allocate(storedTypes, 0);
    source = Batch.EMPTY;
    nullRows.clear();
    capacity = 0;
    copied = 0;
    bytes = 0;
    return built;
  }

  @SuppressWarnings("ReferenceEquality")
  private void drawOn(Batch from) {
    if (from != source) {
      copyNoted();
      source = from;
      rowBytes = from.widestRow();
    }
  }

  private void note(int row) {
    if (numNoted == noted.length) {
      noted = Arrays.copyOf(noted, 2 * numNoted);
    }
    noted[numNoted++] = row;
  }

  private void copyNoted() {
    if (size() > capacity) {
      capacity = Math.max(size(), 2 * copied);
      for (int i = 0; i < columns.length; i++) {
        columns[i] = columns[i].copyOf(0, copied, capacity);
      }
    }
    for (int i = 0; i < columns.length && !source.isEmpty(); i++) {
      columns[i].gather(source.column(i), noted, copied, numNoted);
    }
    copied += numNoted;
    numNoted = 0;
  }
}

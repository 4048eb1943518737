package io.pinotsorted.core.stream;

import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/**
 * Makes batches from rows of others. It notes row numbers while they come from one source, and
 * copies a column at a time when the source changes. So it keeps only one source alive.
 */
public final class BatchBuilder {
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
  @SuppressWarnings("ReferenceEquality")
  public void add(Batch from, int row) {
    if (from != source) {
      copyNoted();
      source = from;
      rowBytes = from.widestRow();
    }
    note(row);
    bytes += rowBytes;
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

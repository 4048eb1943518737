package io.pinotsorted.core.stream;

import io.pinotsorted.core.vector.Vector;
import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * A batch as the list of rows that Pinot's blocks carry. Rows of objects are made only if somebody
 * asks for one, so a batch that Pinot merely passes along comes out again as it went in.
 */
public final class BatchRows extends AbstractList<@Nullable Object[]> implements RandomAccess {
  /** Rows are filled in a column at a time, so many at once that they stay in the nearest cache. */
  private static final int ROWS_IN_CACHE = 128;

  private final Batch batch;
  private volatile @Nullable Object @Nullable [][] rows;

  public BatchRows(Batch batch) {
    this.batch = batch;
  }

  /** The rows as columns of the given stored types. */
  public static Batch toBatch(List<@Nullable Object[]> rows, ColumnDataType[] storedTypes) {
    // Once rows have been made, their holder may have changed them.
    if (rows instanceof BatchRows view && view.rows == null) {
      return view.batch;
    }
    @Nullable Object[][] all = rows.toArray(new Object[0][]);
    Vector[] columns = Vector.allocate(storedTypes, all.length);
    for (int column = 0; column < columns.length; column++) {
      Vector values = columns[column];
      for (int row = 0; row < all.length; row++) {
        values.set(row, all[row][column]);
      }
    }
    return new Batch(columns, all.length);
  }

  /** New rows, which belong to the caller. */
  public static @Nullable Object[][] toRows(Batch batch) {
    @Nullable Object[][] made = new Object[batch.size()][];
    for (int from = 0; from < made.length; from += ROWS_IN_CACHE) {
      int to = Math.min(from + ROWS_IN_CACHE, made.length);
      for (int row = from; row < to; row++) {
        made[row] = new Object[batch.width()];
      }
      for (int column = 0; column < batch.width(); column++) {
        batch.column(column).fillRows(made, from, to, column);
      }
    }
    return made;
  }

  @Override
  public int size() {
    return batch.size();
  }

  @Override
  public @Nullable Object[] get(int index) {
    return rows()[index];
  }

  @Override
  public @Nullable Object[] set(int index, @Nullable Object[] row) {
    @Nullable Object[] replaced = get(index);
    rows()[index] = row;
    return replaced;
  }

  private @Nullable Object[][] rows() {
    @Nullable Object[][] made = rows;
    return made != null ? made : makeRows();
  }

  /** A broadcast hands one list to several threads. */
  private synchronized @Nullable Object[][] makeRows() {
    @Nullable Object[][] made = rows;
    if (made == null) {
      made = toRows(batch);
      rows = made;
    }
    return made;
  }
}

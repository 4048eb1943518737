package io.pinotsorted.core.stream;

import java.util.AbstractList;
import org.jspecify.annotations.Nullable;

/** One row of a batch at a time, as a list. Only the values that are asked for become objects. */
public final class RowView extends AbstractList<@Nullable Object> {
  private final Batch batch;
  private int row;

  public RowView(Batch batch) {
    this.batch = batch;
  }

  /** Moves this view, and returns it. */
  public RowView at(int index) {
    row = index;
    return this;
  }

  @Override
  public @Nullable Object get(int column) {
    return batch.column(column).get(row);
  }

  @Override
  public int size() {
    return batch.width();
  }
}

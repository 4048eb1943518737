package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.Batch;
import java.util.AbstractList;
import org.jspecify.annotations.Nullable;

/** A left and a right row seen as one. Only the values that a condition asks for become objects. */
final class JoinedRow extends AbstractList<@Nullable Object> {
  private final int leftWidth;
  private final int width;
  private Batch left = Batch.EMPTY;
  private Batch right = Batch.EMPTY;
  private int leftRow;
  private int rightRow;

  JoinedRow(int leftWidth, int width) {
    this.leftWidth = leftWidth;
    this.width = width;
  }

  JoinedRow of(Batch leftBatch, int inLeft, Batch rightBatch, int inRight) {
    left = leftBatch;
    leftRow = inLeft;
    right = rightBatch;
    rightRow = inRight;
    return this;
  }

  @Override
  public @Nullable Object get(int column) {
    return column < leftWidth
        ? left.column(column).get(leftRow)
        : right.column(column - leftWidth).get(rightRow);
  }

  @Override
  public int size() {
    return width;
  }
}

package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.BatchBuilder;
import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.join.spec.JoinType;
import io.pinotsorted.join.spec.Side;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** The batch that a join is filling. It knows which rows each join type emits. */
final class JoinOutput {
  private final boolean semi;
  private final boolean padsLeft;
  private final boolean padsRight;
  private final BatchBuilder leftColumns;
  private final BatchBuilder rightColumns;
  private final int maxRows;
  private final long maxBytes;
  private long leftUnmatched;
  private long rightUnmatched;

  JoinOutput(JoinType type, DataSchema left, DataSchema right, Workspace workspace) {
    this.semi = type == JoinType.SEMI;
    this.padsLeft = type.padsLeftRows();
    this.padsRight = type.padsRightRows();
    this.leftColumns = new BatchBuilder(left.getStoredColumnDataTypes());
    this.rightColumns =
        new BatchBuilder(semi ? new ColumnDataType[0] : right.getStoredColumnDataTypes());
    this.maxRows = workspace.settings().blockSize();
    this.maxBytes = workspace.batchBytes();
  }

  boolean isEmpty() {
    return leftColumns.size() == 0;
  }

  /** Each method that emits one row needs it not to be. */
  boolean isFull() {
    return leftColumns.size() >= maxRows || leftColumns.bytes() + rightColumns.bytes() >= maxBytes;
  }

  /** How many more pairs of these batches' rows fit. */
  int room(Batch left, Batch right) {
    long bytes = maxBytes - leftColumns.bytes() - rightColumns.bytes();
    return (int)
        Math.min(maxRows - leftColumns.size(), bytes / (left.widestRow() + right.widestRow()));
  }

  /** How many rows of a side have been passed with no key or time in common with the other. */
  long unmatched(Side side) {
    return side == Side.LEFT ? leftUnmatched : rightUnmatched;
  }

  void countUnmatched(long left, long right) {
    leftUnmatched += left;
    rightUnmatched += right;
  }

  void addAll(HashJoin.Pairs pairs) {
    leftColumns.addAll(pairs.left().batch(), pairs.left().numbers(), pairs.left().size());
    if (!semi) {
      rightColumns.addAll(pairs.right().batch(), pairs.right().numbers(), pairs.right().size());
    }
  }

  Batch take() {
    int size = leftColumns.size();
    return size == 0
        ? Batch.EMPTY
        : new Batch(leftColumns.take(), size).withColumns(rightColumns.take());
  }

  /**
   * Emits the left input's row with a match. Returns whether that row needs its further matches.
   */
  boolean match(Cursor left, Batch right, int rightRow) {
    leftColumns.add(left.batch(), left.row());
    if (!semi) {
      rightColumns.add(right, rightRow);
    }
    return !semi;
  }

  void padRight(Batch right, int row) {
    leftColumns.addNulls();
    rightColumns.add(right, row);
  }

  /** Moves past {@code count} left rows that match nothing, or as many as there is room to pad. */
  void passLeft(Cursor left, int count) {
    int passed = padsLeft ? 0 : count;
    for (; passed < count && !isFull(); passed++) {
      leftColumns.add(left.batch(), left.row() + passed);
      rightColumns.addNulls();
    }
    left.advance(passed);
    leftUnmatched += passed;
  }

  /** As {@link #passLeft}, for the right side. */
  void passRight(Cursor right, int count) {
    int passed = padsRight ? 0 : count;
    for (; passed < count && !isFull(); passed++) {
      padRight(right.batch(), right.row() + passed);
    }
    right.advance(passed);
    rightUnmatched += passed;
  }
}

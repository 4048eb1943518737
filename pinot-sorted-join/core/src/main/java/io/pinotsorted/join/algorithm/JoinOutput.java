package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.stream.OrderedCursor;
import io.pinotsorted.join.spec.JoinType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The block that a join is filling. It knows which rows each join type emits. */
final class JoinOutput {
  private final boolean semi;
  private final boolean padsLeft;
  private final boolean padsRight;
  private final @Nullable Object[] leftNulls;
  private final @Nullable Object[] rightNulls;
  private final int blockSize;
  private List<@Nullable Object[]> block = new ArrayList<>();

  JoinOutput(JoinType type, int leftWidth, int rightWidth, int blockSize) {
    this.semi = type == JoinType.SEMI;
    this.padsLeft = type.padsLeftRows();
    this.padsRight = type.padsRightRows();
    this.leftNulls = new Object[leftWidth];
    this.rightNulls = new Object[rightWidth];
    this.blockSize = blockSize;
  }

  boolean isEmpty() {
    return block.isEmpty();
  }

  /** How many more rows fit. Each method that emits one row needs room for it. */
  int room() {
    return blockSize - block.size();
  }

  List<@Nullable Object[]> take() {
    List<@Nullable Object[]> taken = block;
    block = new ArrayList<>(taken.size());
    return taken;
  }

  /** Emits a match. Returns whether the left row needs its further matches. */
  boolean match(@Nullable Object[] left, @Nullable Object[] right) {
    if (left.length > leftNulls.length) {
      return false;
    }
    block.add(semi ? left : concat(left, right));
    return !semi;
  }

  void unmatchedLeft(@Nullable Object[] left) {
    if (padsLeft && left.length == leftNulls.length) {
      block.add(concat(left, rightNulls));
    }
  }

  void unmatchedRight(@Nullable Object[] right) {
    if (padsRight && right.length == rightNulls.length) {
      block.add(concat(leftNulls, right));
    }
  }

  /** Moves past {@code count} left rows that match nothing, or as many as there is room to pad. */
  void passLeft(OrderedCursor left, int count) {
    int padded = padsLeft ? Math.min(count, room()) : 0;
    for (int i = 0; i < padded; i++) {
      unmatchedLeft(left.row(i));
    }
    left.advance(padsLeft ? padded : count);
  }

  /** As {@link #passLeft}, for the right side. */
  void passRight(OrderedCursor right, int count) {
    int padded = padsRight ? Math.min(count, room()) : 0;
    for (int i = 0; i < padded; i++) {
      unmatchedRight(right.row(i));
    }
    right.advance(padsRight ? padded : count);
  }

  private @Nullable Object[] concat(@Nullable Object[] left, @Nullable Object[] right) {
    @Nullable Object[] row = new Object[leftNulls.length + rightNulls.length];
    System.arraycopy(left, 0, row, 0, leftNulls.length);
    System.arraycopy(right, 0, row, leftNulls.length, rightNulls.length);
    return row;
  }
}

package io.pinotsorted.core.window;

import io.pinotsorted.core.vector.Vector;

/** {@code ROW_NUMBER}, {@code RANK} or {@code DENSE_RANK}. It holds two counts. */
final class Rank implements Calculator {
  private final WindowCall.Kind kind;
  private long rows;
  private long rank;
  private boolean ties;

  Rank(WindowCall.Kind kind) {
    this.kind = kind;
  }

  @Override
  public void add(Vector values, int row, ValueBuffer results) {
    rows++;
    if (!ties) {
      rank = kind == WindowCall.Kind.DENSE_RANK ? rank + 1 : rows;
      ties = kind != WindowCall.Kind.ROW_NUMBER;
    }
    results.addNumber(rank);
  }

  @Override
  public void endPeers(ValueBuffer results) {
    ties = false;
  }

  @Override
  public void endPartition(ValueBuffer results) {
    rows = 0;
    rank = 0;
  }
}

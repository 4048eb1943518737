package io.pinotsorted.join.algorithm;

import org.jspecify.annotations.Nullable;

/** The latest right row, where the inputs' order brings one key at a time. */
final class LatestRow implements LatestRows {
  private final NearerRow nearer;
  private @Nullable Object @Nullable [] row;

  LatestRow(NearerRow nearer) {
    this.nearer = nearer;
  }

  @Override
  public boolean offer(@Nullable Object[] rightRow) {
    if (row == null || nearer.replaces(rightRow, row)) {
      row = rightRow;
    }
    return true;
  }

  @Override
  public @Nullable Object @Nullable [] find(@Nullable Object[] leftRow) {
    return row;
  }

  @Override
  public void clear() {
    row = null;
  }
}

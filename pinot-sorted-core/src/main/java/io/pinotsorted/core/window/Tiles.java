package io.pinotsorted.core.window;

import io.pinotsorted.core.vector.Vector;

/** {@code NTILE}: the first tiles get a row more than the others. */
final class Tiles implements Calculator {
  private final int count;
  private long rows;

  Tiles(int count) {
    this.count = count;
  }

  @Override
  public void add(Vector values, int row, ValueBuffer results) {
    rows++;
  }

  @Override
  public void endPartition(ValueBuffer results) {
    for (long tile = 1; tile <= Math.min(count, rows); tile++) {
      for (long left = rows / count + (tile <= rows % count ? 1 : 0); left > 0; left--) {
        results.addNumber(tile);
      }
    }
    rows = 0;
  }
}

package io.pinotsorted.bench.data;

/** Resizes the tables. Segments shrink first; only below a tenth do they also become fewer. */
public record Scale(double factor) {
  public Scale {
    if (!(factor > 0 && factor <= 10)) {
      throw new IllegalArgumentException("The scale must be above 0 and at most 10, not " + factor);
    }
  }

  public int rows(int rowsPerSegment) {
    return (int) Math.max(2, Math.round(rowsPerSegment * factor));
  }

  public int segments(int segments) {
    return (int) Math.max(2, Math.round(segments * Math.min(1, 10 * factor)));
  }
}

package io.pinotsorted.core.stream;

/** The rows from position {@code start} up to, but not including, {@code end}. */
public record RowRange(long start, long end) {
  public static final RowRange ALL = new RowRange(0, Long.MAX_VALUE);

  public static RowRange of(long offset, long limit) {
    return new RowRange(offset, offset + Math.min(limit, Long.MAX_VALUE - offset));
  }

  /** What each input of a merge must offer, as any of its rows may be among those skipped. */
  public RowRange fromFirstRow() {
    return new RowRange(0, end);
  }
}

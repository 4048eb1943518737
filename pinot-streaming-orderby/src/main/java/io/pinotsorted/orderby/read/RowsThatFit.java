package io.pinotsorted.orderby.read;

import org.jspecify.annotations.Nullable;

/**
 * Finds how many rows fit in some bytes by reading them. Pinot does not record how long a raw
 * column's values are, so there is no other way to tell.
 */
public final class RowsThatFit {
  private long limit = Integer.MAX_VALUE;

  /**
   * Reads the first {@code rows}, or gives null on finding that they take over {@code maxBytes}.
   */
  @FunctionalInterface
  public interface Attempt<T> {
    @Nullable T read(int rows, long maxBytes);
  }

  /** Reads up to {@code wanted} rows. One row is read whatever its size. */
  public <T> T read(int wanted, long maxBytes, Attempt<T> attempt) {
    for (int rows = (int) Math.min(wanted, limit); ; rows = Math.max(1, rows / 4)) {
      T result = attempt.read(rows, rows <= 1 ? Long.MAX_VALUE : maxBytes);
      if (result != null) {
        // It creeps up again, in case the wide rows were few.
        limit = rows < wanted ? rows + rows / 8L + 1 : limit;
        return result;
      }
    }
  }
}

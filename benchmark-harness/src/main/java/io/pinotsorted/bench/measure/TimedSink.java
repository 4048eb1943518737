package io.pinotsorted.bench.measure;

import io.pinotsorted.bench.engine.Query;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reader of every timed run: it visits each row, and notes when the first one came. */
final class TimedSink implements Query.Sink {
  private long rows;
  private long firstRowAt;

  @Override
  public void accept(List<@Nullable Object[]> block) {
    if (rows == 0 && !block.isEmpty()) {
      firstRowAt = System.nanoTime();
    }
    long visited = 0;
    for (@Nullable Object[] row : block) {
      // The count depends on each row, so the compiler cannot drop the visit.
      visited += Math.min(row.length, 1);
    }
    rows += visited;
  }

  long rows() {
    return rows;
  }

  /** In {@link System#nanoTime}; {@code end} if no row came. */
  long firstRowAt(long end) {
    return rows == 0 ? end : firstRowAt;
  }
}

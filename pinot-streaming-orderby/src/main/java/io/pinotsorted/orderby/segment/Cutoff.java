package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.order.SortKey;
import java.util.PriorityQueue;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A leading value that the query is known not to get past, learnt from the unsorted segments that
 * have been ordered so far. Later ones drop what lies beyond it, so k of them hold about ln k times
 * the rows that the query takes, not k times.
 */
public final class Cutoff {
  private static final int SAMPLES_FOR_ALL_ROWS = 1024;

  private final long rowsNeeded;
  private final PriorityQueue<Sample> latestFirst =
      new PriorityQueue<>((a, b) -> a.key().compare(b.value(), a.value()));
  private long rowsSampled;

  /** Stands for a fixed number of rows, none of which comes after {@code value}. */
  record Sample(SortKey key, @Nullable Object value) {}

  public Cutoff(long rowsNeeded) {
    this.rowsNeeded = rowsNeeded;
  }

  /** The cutoff, if one is known yet for keys of this type. */
  synchronized @Nullable Sample find(SortKey key) {
    Sample latest = rowsSampled >= rowsNeeded ? latestFirst.peek() : null;
    return latest != null && latest.key().equals(key) ? latest : null;
  }

  /** Learns from one segment's ordered rows. Every call must give the same key. */
  synchronized void learn(SortKey key, int numRows, IntFunction<@Nullable Object> valueAt) {
    int step = (int) Math.max(1, Math.min(Integer.MAX_VALUE, rowsNeeded / SAMPLES_FOR_ALL_ROWS));
    for (long row = step - 1L; row < numRows; row += step) {
      Sample sample = new Sample(key, valueAt.apply((int) row));
      Sample cutoff = find(key);
      if (cutoff != null && key.compare(sample.value(), cutoff.value()) >= 0) {
        return;
      }
      latestFirst.add(sample);
      if (cutoff == null) {
        rowsSampled += step;
      } else {
        latestFirst.remove();
      }
    }
  }
}

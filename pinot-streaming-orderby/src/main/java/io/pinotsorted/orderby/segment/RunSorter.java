package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.KeyBatch;
import io.pinotsorted.orderby.read.ValueReader;
import java.util.List;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.jspecify.annotations.Nullable;

/**
 * Orders a stream that is in order only on its first {@code sortedKeys} keys, by sorting each run
 * that ties on them. With no sorted key the whole segment is one run.
 *
 * <pre>
 *   read:   1b 1a | 2c | 3b 3a | 4z 4y     complete runs are sorted together;
 *           '--- sorted now ---' '-open    the last may go on in the next batch
 * </pre>
 */
final class RunSorter implements KeyStream {
  private static final int SMALLEST_READ = 32;

  private final KeyStream input;
  private final SortKey[] keys;
  private final int sortedKeys;
  private @Nullable OpenRun openRun;
  private @Nullable KeyBatch sorted;
  private int position;

  RunSorter(KeyStream input, SortKey[] keys, int sortedKeys) {
    this.input = input;
    this.keys = keys;
    this.sortedKeys = sortedKeys;
  }

  @Override
  public @Nullable KeyBatch next(int max, long needed) {
    if (sorted == null || position == sorted.size()) {
      KeyBatch runs = readCompleteRuns(max, needed);
      sorted = runs == null ? null : BatchSort.top(runs, keys, sortedKeys, needed);
      position = 0;
      if (sorted == null) {
        return null;
      }
    }
    int from = position;
    position += Math.min(max, sorted.size() - from);
    return sorted.slice(from, position);
  }

  /** The runs that were sorted last, including the rows that have been handed out. */
  @Nullable KeyBatch sorted() {
    return sorted;
  }

  private @Nullable KeyBatch readCompleteRuns(int wanted, long needed) {
    for (int size = Math.max(wanted, SMALLEST_READ);
        ;
        size = Math.min(4 * size, ValueReader.MAX_DOCS)) {
      QueryThreadContext.checkTerminationAndSampleUsage("Ordering a segment");
      KeyBatch batch = input.next(size, needed);
      OpenRun earlier = openRun;
      if (batch == null) {
        openRun = null;
        return earlier == null ? null : earlier.rows();
      }
      if (earlier != null && earlier.includes(batch, batch.size() - 1)) {
        earlier.add(batch, needed);
        continue;
      }
      int lastRun = startOfLastRun(batch);
      openRun = new OpenRun(keys, sortedKeys, batch.slice(lastRun, batch.size()), needed);
      if (earlier != null) {
        return KeyBatch.concat(List.of(earlier.rows(), batch.slice(0, lastRun)));
      }
      if (lastRun > 0) {
        return batch.slice(0, lastRun);
      }
    }
  }

  private int startOfLastRun(KeyBatch batch) {
    int last = batch.size() - 1;
    int start = last;
    while (start > 0 && batch.compare(keys, 0, sortedKeys, start - 1, batch, last) == 0) {
      start--;
    }
    return start;
  }
}

package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.KeyBatch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows so far of a run that ties on the sorted keys. However long the run, it holds under twice
 * the rows that the query needs, plus one batch.
 */
final class OpenRun {
  private final SortKey[] keys;
  private final int sortedKeys;
  private final List<KeyBatch> parts = new ArrayList<>();
  private long size;

  /** Once set, this row and those before it are enough for the query. */
  private @Nullable KeyBatch cutoff;

  OpenRun(SortKey[] keys, int sortedKeys, KeyBatch first, long needed) {
    this.keys = keys;
    this.sortedKeys = sortedKeys;
    add(first, needed);
  }

  boolean includes(KeyBatch batch, int row) {
    return batch.compare(keys, 0, sortedKeys, row, parts.get(0), 0) == 0;
  }

  void add(KeyBatch batch, long needed) {
    KeyBatch kept = cutoff == null ? batch : before(cutoff, batch);
    if (kept.size() > 0) {
      parts.add(kept);
      size += kept.size();
    }
    if (size / 2 >= needed) {
      KeyBatch top = BatchSort.top(rows(), keys, sortedKeys, needed);
      parts.clear();
      parts.add(top);
      size = top.size();
      cutoff = top.slice(top.size() - 1, top.size());
    }
  }

  /** In no particular order. */
  KeyBatch rows() {
    return KeyBatch.concat(parts);
  }

  private KeyBatch before(KeyBatch last, KeyBatch batch) {
    long lastPrefix = last.key(sortedKeys).prefixes(keys[sortedKeys])[0];
    long[] prefixes = batch.key(sortedKeys).prefixes(keys[sortedKeys]);
    return batch.where(
        row ->
            prefixes[row] < lastPrefix
                || (prefixes[row] == lastPrefix
                    && batch.compare(keys, sortedKeys, keys.length, row, last, 0) < 0));
  }
}

package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.hash.KeyTable;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.sort.BatchSort;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.core.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects the distinct values of one key as a build side goes by, for the probe side's scans. Rows
 * that spill may still have few values.
 */
final class FilterKeys {
  private final SortKey key;
  private final int most;
  private final long mostBytes;
  private final List<Batch> distinct = new ArrayList<>();
  private long bytes;

  /** Null once the values are too many. */
  private @Nullable KeyTable seen = new KeyTable(1);

  FilterKeys(SortKey key, int most, long mostBytes) {
    this.key = key;
    this.most = most;
    this.mostBytes = mostBytes;
  }

  void add(Batch rows) {
    KeyTable table = seen;
    if (table == null || rows.isEmpty()) {
      return;
    }
    Batch values = rows.project(new int[] {key.column()});
    int before = table.size();
    int[] ids = table.add(values);
    if (table.size() > before) {
      Batch added = values.pick(KeyTable.firstRows(ids, before, table.size())).compact();
      distinct.add(added);
      bytes += added.bytes();
    }
    if (table.size() > most || bytes > mostBytes) {
      seen = null;
      distinct.clear();
    }
  }

  /** The values that could match, or all if they were too many. */
  KeyRanges toRanges() {
    if (seen == null) {
      return KeyRanges.ALL;
    }
    SortKey ascending = new SortKey(0, key.storedType(), true, true);
    KeyRanges.Builder ranges = new KeyRanges.Builder(ascending);
    if (!distinct.isEmpty()) {
      Batch all = Batch.concat(distinct);
      Vector values = all.column(0);
      for (int row : BatchSort.all(all, new KeyOrder(List.of(ascending)))) {
        if (!values.isNull(row)) {
          ranges.add(values, row, values, row);
        }
      }
    }
    return ranges.build(false);
  }
}

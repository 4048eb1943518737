package io.pinotsorted.bench.cases;

import io.pinotsorted.bench.data.Events;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the oracle needs of each generated row. It reads no segment and runs no query. */
final class EventFacts {
  final long[] times;
  final int[] vals;
  final long[] hashes;

  private final boolean doubled;

  EventFacts(Events table, boolean doubled) {
    this.doubled = doubled;
    times = new long[table.totalRows()];
    vals = new int[times.length];
    hashes = new long[times.length];
    IntStream.range(0, table.segments())
        .parallel()
        .forEach(segment -> add(table.rows(segment), segment * table.rowsPerSegment()));
  }

  private void add(List<@Nullable Object[]> rows, int first) {
    for (int i = 0; i < rows.size(); i++) {
      @Nullable Object[] row = rows.get(i);
      times[first + i] = time(row);
      vals[first + i] = val(row);
      if (doubled && row[3] instanceof Double amount) {
        row[3] = amount * 2;
      }
      hashes[first + i] = RowHash.of(row);
    }
  }

  static long time(@Nullable Object[] row) {
    Object ts = row[0];
    return ts == null ? Order.NULL_TIME : Events.elapsed(ts);
  }

  static int val(@Nullable Object[] row) {
    return row[1] instanceof Integer val ? val : -1;
  }
}

package io.pinotsorted.orderby.segment;

import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.KeyRanges;
import io.pinotsorted.orderby.read.ValueReader;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads only the wanted keys of a segment. Where the column is sorted it searches for the start of
 * each range that lies past what it has read. Ranges that lie close together are cheaper to filter
 * out of long reads, so reads grow until a search jumps far.
 */
final class SegmentSeek {
  private static final int SHORTEST_READ = 8;
  private static final int FAR_JUMP = 256;

  private final Function<ReadSize, @Nullable Batch> keys;
  private final StoredOrder stored;
  private final @Nullable ValueReader sortedColumn;
  private final KeyOrder order;
  private final int numDocs;
  private Key reached = Key.START;
  private int readRows = SHORTEST_READ;
  private long docsSkipped;

  /** {@code keys} draws on {@code stored}. */
  SegmentSeek(
      Function<ReadSize, @Nullable Batch> keys,
      StoredOrder stored,
      @Nullable ValueReader sortedColumn,
      KeyOrder order,
      int numDocs) {
    this.keys = keys;
    this.stored = stored;
    this.sortedColumn = sortedColumn;
    this.order = order;
    this.numDocs = numDocs;
  }

  /** At least one row, or null once no more are wanted. */
  @Nullable Batch next(ReadSize size, KeyRanges wanted, Workspace workspace) {
    while (true) {
      int range = reached.size() == 0 ? 0 : wanted.firstReaching(reached.get(0));
      if (range == wanted.size()) {
        docsSkipped += sortedColumn == null ? 0 : numDocs - stored.docsPassed();
        return null;
      }
      Object start = wanted.start(range);
      boolean ahead = reached.size() == 0 || order.key(0).compare(reached.get(0), start) < 0;
      int jumped = ahead && sortedColumn != null ? jumpTo(sortedColumn, start) : 0;
      docsSkipped += jumped;
      readRows = jumped > FAR_JUMP ? SHORTEST_READ : Math.min(2 * readRows, ValueReader.MAX_DOCS);
      Batch batch = keys.apply(size.withRows(readRows));
      if (batch == null) {
        return null;
      }
      reached = order.keyAt(batch, batch.size() - 1);
      Batch kept = wanted.keep(batch, order);
      if (!kept.isEmpty()) {
        return kept.withBound(Key.START);
      }
      workspace.checkpoint();
    }
  }

  /** How many documents it has passed over without reading their keys. */
  long docsSkipped() {
    return docsSkipped;
  }

  private int jumpTo(ValueReader column, @Nullable Object start) {
    SortKey key = order.key(0);
    if (start == null) {
      return key.nullsLast() ? stored.skipDocs(numDocs, false) : 0;
    }
    return stored.skipDocs(column.docsBefore(key, start, stored.docsPassed(), numDocs), true);
  }
}

package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import java.util.BitSet;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * The right rows that a join holds, numbered as they arrive, and which of them have matched. Rows
 * stay where they lie in the input's batch. Only those that outlast it are copied, to a buffer that
 * spills.
 *
 * <pre>
 *   dropped │ in the buffer │ in the open batch │
 *           first           firstOpen           end
 * </pre>
 *
 * <p>If rows of many keys share the window, an index finds those of one key.
 */
final class BuildBuffer {
  static final long NONE = KeyIndex.NONE;

  private static final int MIN_FLAGS_TO_DROP = 1 << 12;

  private final JoinContext context;
  private final RowBuffer buffer;
  private final @Nullable KeyIndex index;
  private final MemoryLease flagMemory;
  private final boolean tracksMatches;

  /**
   * Null keys match only in an ASOF join. Elsewhere such rows merely wait for their turn to be
   * padded.
   */
  private final boolean nullsMatch;

  private long first;
  private long firstOpen;
  private long end;
  private long nullKeys;
  private Batch open = Batch.EMPTY;

  /** The number that row 0 of the open batch has, or would have. */
  private long openStart;

  /** The index's link for each row of the open batch. In the buffer they are a last column. */
  private long[] links = {};

  private Batch current = Batch.EMPTY;

  /**
   * The oldest row is asked for once a left row, so its page is kept while a probe reads others.
   */
  private Batch oldest = Batch.EMPTY;

  private long oldestStart;
  private BitSet matched = new BitSet();
  private long firstFlagged;

  /** An error calls the window {@code holder}. */
  BuildBuffer(JoinContext context, String holder, int maxRowsInMemory, boolean indexed) {
    this.context = context;
    this.buffer =
        new RowBuffer(
            context.workspace,
            holder,
            maxRowsInMemory,
            indexed
                ? RowBuffer.SMALL_PAGE_BYTES
                : RowBuffer.sequentialPageBytes(context.workspace));
    this.index = indexed ? new KeyIndex(context, this, buffer) : null;
    this.flagMemory = new MemoryLease(context.workspace);
    this.tracksMatches = context.spec.type().padsRightRows();
    this.nullsMatch = context.spec.asofMatch() != null;
  }

  boolean isEmpty() {
    return first == end;
  }

  long first() {
    return first;
  }

  long size() {
    return end - first;
  }

  /**
   * Takes consecutive rows, which follow the last that it took unless it is empty or has left that
   * batch. Returns how many the row limit let in.
   */
  @SuppressWarnings("ReferenceEquality")
  int admit(Batch batch, int from, int count) {
    if (batch != open || isEmpty()) {
      links = index == null || batch == open ? links : new long[batch.size()];
      open = batch;
      openStart = end - from;
      firstOpen = end;
    }
    if (index == null) {
      int admitted = context.quota.grant(size(), count);
      end += admitted;
      return admitted;
    }
    for (int row = from; row < from + count; row++) {
      if (!nullsMatch && context.keys.rightHasNull(batch, row)) {
        nullKeys++;
      } else if (nullsMatch || context.quota.grant(size() - nullKeys, 1) == 1) {
        links[row] = index.add(batch, row, end);
      } else {
        return row - from;
      }
      end++;
    }
    return count;
  }

  /** Moves the rows that it still holds of the open batch to the buffer. */
  void leaveBatch() {
    long from = Math.max(first, firstOpen);
    if (from < end) {
      Batch rows =
          index == null ? open : open.withColumns(new NumberVector(ColumnDataType.LONG, links));
      if (buffer.isEmpty()) {
        buffer.dropBefore(from);
      }
      buffer.add(rows.slice((int) (from - openStart), (int) (end - openStart)));
    }
    firstOpen = end;
    open = Batch.EMPTY;
    current = Batch.EMPTY;
    flagMemory.pinOnly(tracksMatches ? size() / Byte.SIZE : 0);
  }

  /** The number of a row whose key is that of the given one, or {@link #NONE}. */
  long firstFor(KeyPairs pairs, Batch batch, int row) {
    return index == null ? first : index.newestFor(pairs, batch, row);
  }

  /** The number of another row for the same left row; following these visits each once. */
  long nextFor(Batch batch, int row, long number) {
    if (index != null) {
      return index.nextFor(batch, row, number);
    }
    return number + 1 < end ? number + 1 : NONE;
  }

  /** Makes {@link #batch} the one that has a row, and returns the row's place in it. */
  int seek(long number) {
    return seek(number, index != null);
  }

  private int seek(long number, boolean atRandom) {
    if (number >= firstOpen) {
      current = open;
      return (int) (number - openStart);
    }
    int row = atRandom ? buffer.lookUp(number) : buffer.seek(number);
    current = buffer.batch();
    return row;
  }

  int seekOldest() {
    if (first >= firstOpen) {
      return seek(first);
    }
    if (first - oldestStart >= oldest.size()) {
      oldestStart = first - seek(first, false);
      oldest = current;
    }
    current = oldest;
    return (int) (first - oldestStart);
  }

  Batch batch() {
    return current;
  }

  long link(long number) {
    int row = seek(number);
    return number >= firstOpen
        ? links[row]
        : ((NumberVector) current.column(current.width() - 1)).values()[row];
  }

  void markMatched(long number) {
    if (tracksMatches) {
      matched.set(flagOf(number));
    }
  }

  boolean oldestNeedsPadding() {
    return tracksMatches && !matched.get(flagOf(first));
  }

  void dropOldest() {
    if (nullKeys > 0) {
      int row = seekOldest();
      nullKeys -= context.keys.rightHasNull(current, row) ? 1 : 0;
    }
    dropBefore(first + 1);
    if (tracksMatches) {
      int stale = flagOf(first);
      if (stale >= MIN_FLAGS_TO_DROP && stale >= size()) {
        matched = matched.get(stale, Math.max(stale, matched.length()));
        firstFlagged = first;
      }
    }
  }

  /** Drops every row, none of which may need padding. */
  void clear() {
    nullKeys = 0;
    dropBefore(end);
  }

  /** Gives back all memory and disk. The window can be used again. */
  void close() {
    clear();
    leaveBatch();
    buffer.close();
    if (index != null) {
      index.close();
    }
  }

  private void dropBefore(long number) {
    first = number;
    if (!buffer.isEmpty()) {
      buffer.dropBefore(Math.min(number, buffer.end()));
      oldest = buffer.isEmpty() ? Batch.EMPTY : oldest;
    }
  }

  private int flagOf(long number) {
    return Math.toIntExact(number - firstFlagged);
  }
}

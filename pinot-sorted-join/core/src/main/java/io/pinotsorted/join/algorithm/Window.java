package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.spill.RowBuffer;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The right rows that a join holds, oldest first, and which of them have matched. If the inputs are
 * merged on time alone, rows of all keys share the window, and an index finds those of one key.
 */
final class Window {
  static final long NONE = KeyIndex.NONE;

  private static final int MIN_FLAGS_TO_DROP = 1 << 12;

  private final RowBuffer rows;
  private final @Nullable KeyIndex index;
  private final boolean tracksMatches;
  private BitSet matched = new BitSet();
  private long firstFlagged;

  /** Asked for once a left row, so kept rather than read back from disk. */
  private @Nullable Object @Nullable [] oldest;

  Window(JoinContext context) {
    String holder = context.spec.interval() == null ? "a key group" : "a time window";
    rows = new RowBuffer(context.workspace, holder, context.quota.maxRowsInMemory());
    index =
        context.mergedKeys.isEmpty() && !context.keys.isEmpty()
            ? new KeyIndex(context, rows)
            : null;
    tracksMatches = context.spec.type().padsRightRows();
  }

  boolean isEmpty() {
    return rows.isEmpty();
  }

  long size() {
    return rows.size();
  }

  void add(@Nullable Object[] row) {
    if (index == null) {
      rows.add(row);
    } else {
      index.add(row);
    }
  }

  /** The number of a row with the left row's key, or {@link #NONE}. */
  long firstFor(@Nullable Object[] leftRow) {
    if (rows.isEmpty()) {
      return NONE;
    }
    return index == null ? rows.first() : index.newestFor(leftRow);
  }

  /** The number of another such row; following these visits each once. */
  long nextFor(@Nullable Object[] leftRow, long current) {
    if (index != null) {
      return index.nextFor(leftRow, current);
    }
    return current + 1 < rows.end() ? current + 1 : NONE;
  }

  @Nullable Object[] row(long number) {
    return rows.row(number);
  }

  void markMatched(long number) {
    if (tracksMatches) {
      matched.set(flagOf(number));
    }
  }

  @Nullable Object[] oldest() {
    if (oldest == null) {
      oldest = rows.row(rows.first());
    }
    return oldest;
  }

  boolean oldestNeedsPadding() {
    return tracksMatches && !matched.get(flagOf(rows.first()));
  }

  void dropOldest() {
    rows.dropFirst();
    oldest = null;
    if (tracksMatches) {
      int stale = flagOf(rows.first());
      if (stale >= MIN_FLAGS_TO_DROP && stale >= rows.size()) {
        matched = matched.get(stale, Math.max(stale, matched.length()));
        firstFlagged = rows.first();
      }
    }
  }

  void close() {
    rows.close();
    oldest = null;
    if (index != null) {
      index.close();
    }
  }

  private int flagOf(long number) {
    return Math.toIntExact(number - firstFlagged);
  }
}

package io.pinotsorted.core.stream;

import io.pinotsorted.core.error.SortedError;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.KeyOrder;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import java.util.Comparator;
import java.util.List;
import org.apache.pinot.spi.exception.QueryException;
import org.jspecify.annotations.Nullable;

/**
 * A position in a sorted stream. It holds one block with each row's key prefix, and checks the
 * block's order as it loads it.
 *
 * <p>It starts with no row. {@link #row} and {@link #prefix} are legal only while {@link #hasRow}.
 * Only {@link #fill} waits, so a caller can hand over its own output first.
 */
public final class OrderedCursor {
  private final Source source;
  private final KeyOrder order;
  private final Workspace workspace;
  private final SortKey leadingKey;
  private final boolean prefixIsWholeKey;
  private @Nullable Object[][] rows = new Object[0][];
  private long[] prefixes = new long[0];
  private int position;
  private int size;
  private long rowsBefore;
  private boolean ended;

  /** A copy, because the row itself may have been handed on, and changed. */
  private @Nullable Object @Nullable [] lastRow;

  public OrderedCursor(Source source, KeyOrder order, Workspace workspace) {
    this.source = source;
    this.order = order;
    this.workspace = workspace;
    this.leadingKey = order.keys().get(0);
    this.prefixIsWholeKey = order.keys().size() == 1 && KeyPrefix.isExact(leadingKey.storedType());
  }

  public boolean hasRow() {
    return position < size;
  }

  /** Whether there is no row now and never will be. */
  public boolean isEnded() {
    return ended;
  }

  /** Loads blocks until there is a row. Returns false at the end. */
  public boolean fill() {
    while (position == size && !ended) {
      workspace.checkpoint();
      List<@Nullable Object[]> block = source.blocks().next();
      if (block == null) {
        close();
      } else if (!block.isEmpty()) {
        load(block);
      }
    }
    return !ended;
  }

  /** The rows of the current block that are still to come, including the current one. */
  public int remaining() {
    return size - position;
  }

  public @Nullable Object[] row() {
    return rows[position];
  }

  public @Nullable Object[] row(int ahead) {
    return rows[position + ahead];
  }

  public long prefix() {
    return prefixes[position];
  }

  public void advance(int count) {
    position += count;
  }

  /** Whether all rows with this prefix have the same key. Null shares its prefix with a LONG. */
  public boolean isWholeKey(long prefix) {
    return prefixIsWholeKey && prefix != leadingKey.nullPrefix();
  }

  /**
   * Counts the rows of this block, from the current one, that come before a bound, by galloping.
   * The current row must be one of them.
   *
   * @param bound a row, of this stream or another, whose prefix is {@code boundPrefix}
   * @param comparator compares a row of this stream to {@code bound}
   * @param withTies whether rows that tie with the bound count too
   */
  public int countBefore(
      long boundPrefix,
      @Nullable Object[] bound,
      Comparator<@Nullable Object[]> comparator,
      boolean withTies) {
    int before = position;
    int notBefore = size;
    int step = 1;
    while (notBefore - before > 1) {
      int probe = before + Math.min(step, (notBefore - before) >>> 1);
      long prefix = prefixes[probe];
      boolean isBefore = prefix < boundPrefix;
      if (prefix == boundPrefix) {
        int result = isWholeKey(prefix) ? 0 : comparator.compare(rows[probe], bound);
        isBefore = result < 0 || (result == 0 && withTies);
      }
      if (isBefore) {
        before = probe;
        step *= 2;
      } else {
        notBefore = probe;
      }
    }
    return notBefore - position;
  }

  /** Drops the rest of the stream. */
  public void close() {
    if (!ended) {
      ended = true;
      rows = new Object[0][];
      position = 0;
      size = 0;
      source.blocks().close();
    }
  }

  private void load(List<@Nullable Object[]> block) {
    rowsBefore += size;
    position = 0;
    size = block.size();
    if (prefixes.length < size) {
      prefixes = new long[size];
    }
    // A new array is young, so the collector need not track the references stored in it.
    rows = block.toArray(new Object[0][]);
    if (lastRow != null && order.compare(lastRow, rows[0]) > 0) {
      throw disorder(0);
    }
    long previous = Long.MIN_VALUE;
    for (int i = 0; i < size; i++) {
      long prefix = leadingKey.prefix(rows[i][leadingKey.column()]);
      prefixes[i] = prefix;
      if (prefix < previous
          || (prefix == previous
              && i > 0
              && !isWholeKey(prefix)
              && order.compare(rows[i - 1], rows[i]) > 0)) {
        throw disorder(i);
      }
      previous = prefix;
    }
    lastRow = rows[size - 1].clone();
  }

  /** Gives no values: the reader of the error may not be entitled to these rows. */
  private QueryException disorder(int index) {
    return SortedError.SORTED_INPUT_OUT_OF_ORDER.exception(
        "Row %d from %s belongs before the row that it follows, in the order %s"
            .formatted(rowsBefore + index + 1, source.name(), order));
  }
}

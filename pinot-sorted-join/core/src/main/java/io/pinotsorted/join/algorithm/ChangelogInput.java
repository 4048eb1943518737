package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.memory.MemoryLease;
import io.pinotsorted.core.memory.Workspace;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.spill.RowBuffer;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Cursor;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.bytes.ByteArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One input of a {@link Changelog}: its next row, and the earlier ones that still matter, numbered
 * as they arrive.
 */
final class ChangelogInput {
  static final long NONE = -1;

  private static final byte WAITING = 0;
  private static final byte PADDED = 1;
  private static final byte SETTLED = 2;
  private static final int BYTES_A_KEY = 160;
  private static final int BYTES_A_ROW = 18;

  final boolean isPreserved;

  private final Cursor input;
  private final List<SortKey> keys;
  private final int timeColumn;
  private final RowBuffer rows;
  private final MemoryLease indexMemory;

  /** The oldest and the youngest row of each key. */
  private final Map<List<Object>, long[]> chains = new HashMap<>();

  // For each row from the number {@code listed} on.
  private final LongArrayList nextWithKey = new LongArrayList();
  private final ByteArrayList states = new ByteArrayList();
  private long listed;

  /** No row before it is waiting to be padded. */
  private long waiting;

  record Row(Batch batch, int index) {}

  ChangelogInput(
      JoinInput source,
      List<SortKey> keys,
      SortKey time,
      boolean isPreserved,
      Workspace workspace) {
    this.input = new Cursor(source.rows(), new MemoryLease(workspace));
    this.keys = keys;
    this.timeColumn = time.column();
    this.isPreserved = isPreserved;
    this.rows =
        new RowBuffer(workspace, "a changelog", Integer.MAX_VALUE, RowBuffer.SMALL_PAGE_BYTES);
    this.indexMemory = new MemoryLease(workspace);
  }

  boolean isStarved() {
    return !input.hasRow() && !input.isEnded();
  }

  boolean isEnded() {
    return input.isEnded();
  }

  void load() {
    input.load();
    if (headTime() != null) {
      rows.add(input.batch());
    }
    indexMemory.pinOnly((long) BYTES_A_KEY * chains.size() + (long) BYTES_A_ROW * states.size());
  }

  Row head() {
    return new Row(input.batch(), input.row());
  }

  /** Null at the end, and among the null times that precede it. */
  @Nullable Number headTime() {
    return input.hasRow() ? timeOf(head()) : null;
  }

  @Nullable List<Object> headKey() {
    return keyOf(head());
  }

  void holdHead(boolean matched) {
    long number = arrived();
    List<Object> key = headKey();
    long[] chain = key == null ? null : chains.putIfAbsent(key, new long[] {number, number});
    if (chain != null) {
      nextWithKey.set(place(chain[1]), number);
      chain[1] = number;
    }
    nextWithKey.add(NONE);
    states.add(isPreserved && !matched ? WAITING : SETTLED);
    dropHead();
  }

  void dropHead() {
    input.advance(1);
  }

  Row row(long number) {
    int index = rows.lookUp(number);
    return new Row(rows.batch(), index);
  }

  long oldestWith(@Nullable List<Object> key) {
    long[] chain = key == null ? null : chains.get(key);
    return chain == null ? NONE : chain[0];
  }

  long nextWithSameKey(long number) {
    return nextWithKey.getLong(place(number));
  }

  /** Returns whether the row stood padded until now. */
  boolean match(long number) {
    return states.set(place(number), SETTLED) == PADDED;
  }

  /** The time of the oldest row that is neither matched nor padded, if there is one. */
  @Nullable Number longestWaiting() {
    while (waiting < arrived() && states.getByte(place(waiting)) != WAITING) {
      waiting++;
    }
    return waiting < arrived() ? timeOf(row(waiting)) : null;
  }

  /** Pads the row that {@link #longestWaiting} found. */
  Row pad() {
    states.set(place(waiting), PADDED);
    return row(waiting++);
  }

  /** Lets go of the oldest rows while they have waited, and can match no more. */
  void dropWhile(Predicate<Row> isPastMatching) {
    while (rows.first() < waiting && isPastMatching.test(row(rows.first()))) {
      long next = nextWithSameKey(rows.first());
      List<Object> key = keyOf(row(rows.first()));
      if (key != null) {
        chains.computeIfPresent(
            key, (same, chain) -> next == NONE ? null : new long[] {next, chain[1]});
      }
      rows.dropBefore(rows.first() + 1);
    }
    int stale = place(rows.first());
    if (stale > states.size() / 2) {
      states.removeElements(0, stale);
      nextWithKey.removeElements(0, stale);
      listed += stale;
    }
  }

  void close() {
    input.close();
    rows.close();
    indexMemory.releaseAll();
  }

  private long arrived() {
    return listed + states.size();
  }

  private int place(long number) {
    return Math.toIntExact(number - listed);
  }

  private @Nullable Number timeOf(Row row) {
    NumberVector times = (NumberVector) row.batch.column(timeColumn);
    if (times.isNull(row.index)) {
      return null;
    }
    return times.isWhole()
        ? (Number) times.values()[row.index]
        : (Number) times.getDouble(row.index);
  }

  /**
   * Null if a part is. A number is taken as it is held, which is the same for an INT and the LONG
   * that it equals.
   */
  private @Nullable List<Object> keyOf(Row row) {
    List<Object> key = new ArrayList<>(keys.size());
    for (SortKey part : keys) {
      Vector values = row.batch.column(part.column());
      if (values.isNull(row.index)) {
        return null;
      }
      key.add(
          values instanceof NumberVector numbers
              ? numbers.values()[row.index]
              : values.get(row.index));
    }
    return key;
  }
}

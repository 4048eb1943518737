package io.pinotsorted.core.hash;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.NumberRun;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Numbers distinct keys from 0, as they first appear, a column at a time. A row's number so far and
 * that of its next value make one long, which is looked up in turn, so no object is made for a row.
 *
 * <p>Keys are equal as they are for Pinot's hash tables: null equals null, NaN equals NaN, and the
 * decimals 1.0 and 1.00 differ.
 */
public final class KeyTable {
  public static final int ABSENT = DictionaryVector.NULL;

  private static final int FEWEST_VALUES = 8;
  private static final int TELLING_ROWS = 256;
  private static final int SMALL_TABLE = 1 << 14;

  private final ValueIds[] columns;

  /** One for each column after the first. */
  private final LongIds[] pairs;

  /** For each column after the first; null once it has been hashed. */
  private final @Nullable DependentColumn[] dependents;

  private int size;

  /** With no columns, all rows have one key. */
  public KeyTable(int numColumns) {
    columns = new ValueIds[numColumns];
    Arrays.setAll(columns, column -> new ValueIds());
    pairs = new LongIds[Math.max(0, numColumns - 1)];
    Arrays.setAll(pairs, column -> new LongIds());
    dependents = new DependentColumn[pairs.length];
    Arrays.setAll(dependents, column -> new DependentColumn());
  }

  /** Where each of the ids from {@code from} up to {@code to} first appears. */
  public static int[] firstRows(int[] ids, int from, int to) {
    int[] rows = new int[to - from];
    for (int row = 0, next = from; next < to; row++) {
      rows[next - from] = row;
      next += ids[row] == next ? 1 : 0;
    }
    return rows;
  }

  /**
   * How many values a full table should make room for, as a power of two. If nearly all of the rows
   * that it has {@code seen} of a batch were new, as on a join's key, so will be those {@code
   * left}.
   */
  static int roomAfter(int size, int added, int seen, int left) {
    boolean allNew = seen >= TELLING_ROWS && added > seen - seen / 16;
    // Small tables are many and short-lived, so they grow in few steps.
    int step = size < SMALL_TABLE ? 4 : 2;
    return HashCommon.nextPowerOfTwo(
        Math.max(Math.max(FEWEST_VALUES, step * size), allNew ? size + left : 0));
  }

  public int size() {
    return size;
  }

  /** Without the keys' own objects. */
  public long bytes() {
    long bytes = 0;
    for (int column = 0; column < columns.length; column++) {
      bytes += columns[column].bytes() + (column == 0 ? 0 : pairs[column - 1].bytes());
    }
    for (DependentColumn dependent : dependents) {
      bytes += dependent == null ? 0 : dependent.bytes();
    }
    return bytes;
  }

  /** The id of each row, whose first columns are its key. The batch is not empty. */
  public int[] add(Batch keys) {
    int[] ids = columns.length == 0 ? new int[keys.size()] : add(keys, 0);
    size = columns.length == 0 ? 1 : columns[0].size();
    for (int column = 1; column < columns.length; column++) {
      DependentColumn dependent = dependents[column - 1];
      if (dependent != null && dependent.add(keys.column(column), ids)) {
        continue;
      }
      if (dependent != null) {
        dependents[column - 1] = null;
        int known = dependent.size();
        pair(
            column,
            IntStream.range(0, known).toArray(),
            columns[column].add(dependent.values(), known));
      }
      pair(column, ids, add(keys, column));
      size = pairs[column - 1].size();
    }
    return ids;
  }

  /** Changes the ids of the columns before this one into those of the key so far. */
  private void pair(int column, int[] ids, int[] valueIds) {
    long[] both = paired(ids, valueIds);
    pairs[column - 1].addAll(List.of(new NumberRun(both, 0, both.length)), ids);
  }

  /** As {@link #add}, but a key that is new is {@link #ABSENT}. */
  public int[] find(Batch keys) {
    if (columns.length == 0) {
      int[] ids = new int[keys.size()];
      Arrays.fill(ids, size - 1);
      return ids;
    }
    int[] ids = columns[0].find(keys.column(0), keys.size());
    for (int column = 1; column < columns.length; column++) {
      DependentColumn dependent = dependents[column - 1];
      if (dependent != null) {
        dependent.find(keys.column(column), ids);
        continue;
      }
      long[] both = paired(ids, columns[column].find(keys.column(column), ids.length));
      pairs[column - 1].find(both, both.length, ids);
    }
    return ids;
  }

  /** The ids in ascending order of their keys, if that takes no sort. */
  public int @Nullable [] ascending() {
    return columns.length == 1 ? columns[0].ascending() : null;
  }

  private int[] add(Batch keys, int column) {
    List<NumberRun> runs = keys.runs(column);
    return runs != null
        ? columns[column].add(runs, keys.size())
        : columns[column].add(keys.column(column), keys.size());
  }

  /**
   * Pairs are numbered in square shells, so two small ids make a small long. Negative where either
   * is absent.
   */
  private static long[] paired(int[] first, int[] second) {
    long[] both = new long[first.length];
    for (int row = 0; row < both.length; row++) {
      long a = first[row];
      long b = second[row];
      long greater = Math.max(first[row], second[row]);
      both[row] = (greater * greater + greater + a - b) | ((a | b) >> 63);
    }
    return both;
  }
}

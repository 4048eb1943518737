package io.pinotsorted.bench.floor;

import io.pinotsorted.bench.engine.LoadedTable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.LongStream;

/**
 * The least work that three of the cluster's queries need: one thread, no network, and none of the
 * plugin's code. Each keeps order between ranges of keys, and hashes within them.
 */
public final class Floors {
  private static final int TOP = 10;

  private Floors() {}

  /** A count and two sums over the join of two tables on {@code id}. */
  public static List<Object[]> wholeJoin(List<LoadedTable> tables) {
    RangeReader left = new RangeReader(tables.get(0), "id", "amount");
    RangeReader right = new RangeReader(tables.get(1), "id", "amount");
    Chains table = new Chains(right.columns[0]);
    long count = 0;
    long leftSum = 0;
    long rightSum = 0;
    for (long end : left.rangeEnds()) {
      table.clear();
      for (int row = right.readBefore(end) - 1; row >= 0; row--) {
        table.add(row);
      }
      for (int row = left.readBefore(end) - 1; row >= 0; row--) {
        long key = left.columns[0][row];
        for (int match = table.first(key); match >= 0; match = table.next(match, key)) {
          count++;
          leftSum += left.columns[1][row];
          rightSum += right.columns[1][match];
        }
      }
    }
    return List.<Object[]>of(new Object[] {count, leftSum, rightSum});
  }

  /** The ten users with the greatest sums, and their counts. */
  public static List<Object[]> topGroups(List<LoadedTable> tables) {
    RangeReader clicks = new RangeReader(tables.get(0), "user_id", "amount");
    long[] users = clicks.columns[0];
    long[] sums = clicks.columns[1];
    long[] counts = new long[RangeReader.MOST_ROWS];
    Chains table = new Chains(users);
    Comparator<long[]> worstFirst =
        Comparator.<long[]>comparingLong(group -> group[2]).thenComparingLong(group -> -group[0]);
    PriorityQueue<long[]> top = new PriorityQueue<>(worstFirst);
    for (long end : clicks.rangeEnds()) {
      table.clear();
      int size = clicks.readBefore(end);
      for (int row = 0; row < size; row++) {
        int first = table.firstOrAdd(row);
        counts[row] = 0;
        counts[first]++;
        sums[first] += first == row ? 0 : sums[row];
      }
      for (int row = 0; row < size; row++) {
        if (counts[row] > 0 && (top.size() < TOP || sums[row] >= top.element()[2])) {
          top.add(new long[] {users[row], counts[row], sums[row]});
          if (top.size() > TOP) {
            top.remove();
          }
        }
      }
    }
    return top.stream()
        .sorted(worstFirst.reversed())
        .map(group -> LongStream.of(group).boxed().toArray())
        .toList();
  }

  /** A count and a sum over each user's latest click. */
  public static List<Object[]> latestRows(List<LoadedTable> tables) {
    RangeReader clicks = new RangeReader(tables.get(0), "user_id", "ts", "amount");
    long[] times = clicks.columns[1];
    long[] amounts = clicks.columns[2];
    Chains table = new Chains(clicks.columns[0]);
    long count = 0;
    long sum = 0;
    for (long end : clicks.rangeEnds()) {
      table.clear();
      int size = clicks.readBefore(end);
      for (int row = 0; row < size; row++) {
        int first = table.firstOrAdd(row);
        if (first == row) {
          count++;
          sum += amounts[row];
        } else if (times[row] > times[first]) {
          sum += amounts[row] - amounts[first];
          times[first] = times[row];
          amounts[first] = amounts[row];
        }
      }
    }
    return List.<Object[]>of(new Object[] {count, sum});
  }

  /** A chained hash table of the rows of one range. */
  private static final class Chains {
    private final long[] keys;
    private final int[] heads = new int[RangeReader.MOST_ROWS];
    private final int[] links = new int[RangeReader.MOST_ROWS];

    Chains(long[] keys) {
      this.keys = keys;
    }

    void clear() {
      Arrays.fill(heads, -1);
    }

    void add(int row) {
      int slot = slotOf(keys[row]);
      links[row] = heads[slot];
      heads[slot] = row;
    }

    int firstOrAdd(int row) {
      int first = first(keys[row]);
      if (first < 0) {
        add(row);
      }
      return first < 0 ? row : first;
    }

    int first(long key) {
      return from(heads[slotOf(key)], key);
    }

    int next(int row, long key) {
      return from(links[row], key);
    }

    private int from(int start, long key) {
      int row = start;
      while (row >= 0 && keys[row] != key) {
        row = links[row];
      }
      return row;
    }

    private static int slotOf(long key) {
      return (int) ((key * 0x9E3779B97F4A7C15L) >>> 48);
    }
  }
}

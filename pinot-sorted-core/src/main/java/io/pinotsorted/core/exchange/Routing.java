package io.pinotsorted.core.exchange;

import io.pinotsorted.core.stream.Batch;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Which receivers get which rows. Rows go down <em>lanes</em>: a hash exchange has a lane for each
 * receiver, and a broadcast has one that they share.
 *
 * @param readers for each lane, the receivers that get every block of it. A lane with none is not
 *     paced
 * @param hashes a number for each row of a batch, not negative, whose remainder is its lane
 */
public record Routing(int receivers, List<List<Integer>> readers, Function<Batch, int[]> hashes) {
  public static Routing byHash(int receivers, Function<Batch, int[]> hashes) {
    return new Routing(
        receivers, IntStream.range(0, receivers).mapToObj(List::of).toList(), hashes);
  }

  /** One lane, whose every block reaches the first {@code readers} receivers. */
  public static Routing oneLane(int receivers, int readers) {
    return new Routing(
        receivers,
        List.of(IntStream.range(0, readers).boxed().toList()),
        batch -> new int[batch.size()]);
  }

  /** The sum of the {@code hashCode}s of some columns, less its sign. It is Pinot's default. */
  public static int[] hashCodes(Batch batch, List<Integer> columns) {
    int[] hashes = new int[batch.size()];
    for (int column : columns) {
      batch.column(column).addHashCodes(hashes);
    }
    for (int row = 0; row < hashes.length; row++) {
      hashes[row] &= Integer.MAX_VALUE;
    }
    return hashes;
  }

  /** Each lane's rows, in their sequence. */
  Batch[] split(Batch batch) {
    int lanes = readers.size();
    Batch[] parts = new Batch[lanes];
    if (lanes == 1 || batch.isEmpty()) {
      Arrays.fill(parts, batch);
      return parts;
    }
    int[] laneOfRow = hashes.apply(batch);
    if (Integer.bitCount(lanes) == 1) {
      for (int row = 0; row < laneOfRow.length; row++) {
        laneOfRow[row] &= lanes - 1;
      }
    } else {
      for (int row = 0; row < laneOfRow.length; row++) {
        laneOfRow[row] %= lanes;
      }
    }
    int[][] rows = lanes == 2 ? rowsOfTwo(laneOfRow) : rowsOfEach(laneOfRow, lanes);
    Arrays.setAll(
        parts, lane -> rows[lane].length == batch.size() ? batch : batch.pick(rows[lane]));
    return parts;
  }

  private static int[][] rowsOfEach(int[] laneOfRow, int lanes) {
    int[] sizes = new int[lanes];
    for (int lane : laneOfRow) {
      sizes[lane]++;
    }
    int[][] rows = new int[lanes][];
    Arrays.setAll(rows, lane -> new int[sizes[lane]]);
    for (int row = laneOfRow.length - 1; row >= 0; row--) {
      rows[laneOfRow[row]][--sizes[laneOfRow[row]]] = row;
    }
    return rows;
  }

  /**
   * With so few lanes, each row would wait in memory for the count that the row before has raised.
   */
  private static int[][] rowsOfTwo(int[] laneOfRow) {
    int ones = 0;
    for (int lane : laneOfRow) {
      ones += lane;
    }
    int[] first = new int[laneOfRow.length - ones];
    int[] second = new int[ones];
    // Up to here both lanes have a row to come, so each row can be written to both, with no branch.
    int mixed = ArrayUtils.lastIndexOf(laneOfRow, 1 - laneOfRow[laneOfRow.length - 1]) + 1;
    int inSecond = 0;
    for (int row = 0; row < mixed; row++) {
      first[row - inSecond] = row;
      second[inSecond] = row;
      inSecond += laneOfRow[row];
    }
    int[] last = inSecond < ones ? second : first;
    for (int row = mixed; row < laneOfRow.length; row++) {
      last[last.length - laneOfRow.length + row] = row;
    }
    return new int[][] {first, second};
  }
}

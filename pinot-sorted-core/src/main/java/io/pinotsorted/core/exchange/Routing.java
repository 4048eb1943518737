package io.pinotsorted.core.exchange;

import io.pinotsorted.core.stream.Batch;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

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

  /** The lane of each row. */
  int[] lanesOf(Batch batch) {
    int lanes = readers.size();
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
    return laneOfRow;
  }
}

package io.pinotsorted.core.window;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RunStarts;
import io.pinotsorted.core.vector.DictionaryVector;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import io.pinotsorted.core.vector.Vectors;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * Rows in a window's working order, among which every partition is whole. A function is then a loop
 * over them that holds nothing, and one that gives some row's value copies nothing.
 */
final class WholePartitions {
  private final Batch rows;
  private final KeyOrder order;
  private final int partitionKeys;

  // For each row: where its partition starts and ends, and where its peers do. Found on first use.
  private int @Nullable [] starts;
  private int @Nullable [] ends;
  private int @Nullable [] peerStarts;
  private int @Nullable [] peerEnds;

  /** Rows that tie on the first {@code partitionKeys} of {@code order} are a partition. */
  WholePartitions(Batch rows, KeyOrder order, int partitionKeys) {
    this.rows = rows;
    this.order = order;
    this.partitionKeys = partitionKeys;
  }

  /** Whether {@link #fold} has a loop for it. Other frames slide, and need a {@link Calculator}. */
  static boolean folds(Frame frame, Combination combination) {
    return combination == Combination.FIRST
        || combination == Combination.LAST
        || (frame.reachesTheStart() && frame.last() >= 0);
  }

  Vector rank(WindowCall.Kind kind) {
    int[] first = starts();
    long[] ranks = new long[first.length];
    if (kind == WindowCall.Kind.ROW_NUMBER) {
      for (int row = 0; row < ranks.length; row++) {
        ranks[row] = row - first[row] + 1L;
      }
      return new NumberVector(ColumnDataType.LONG, ranks);
    }
    int[] peers = peerStarts();
    for (int row = 0; row < ranks.length; row++) {
      ranks[row] =
          kind == WindowCall.Kind.RANK
              ? peers[row] - first[row] + 1L
              : row == first[row] ? 1 : ranks[row - 1] + (peers[row] == row ? 1 : 0);
    }
    return new NumberVector(ColumnDataType.LONG, ranks);
  }

  /** The combination of each row's frame, or the one value of {@code whenEmpty}. */
  Vector fold(Vector values, Frame frame, Combination combination, Vector whenEmpty) {
    boolean picks = combination == Combination.FIRST || combination == Combination.LAST;
    int[] first = starts();
    int[] end = frame.last() > 0 ? ends() : first;
    int[] firstPeer = frame.ofPeers() ? peerStarts() : first;
    int[] peersEnd = frame.ofPeers() ? peerEnds() : first;
    int empty = whenEmpty.isNull(0) ? DictionaryVector.NULL : first.length;
    int[] picked = new int[first.length];
    for (int row = 0; row < picked.length; row++) {
      long from = Math.max(first[row], (frame.ofPeers() ? firstPeer[row] : row) + frame.first());
      long to = (frame.ofPeers() ? peersEnd[row] - 1 : row) + frame.last();
      to = frame.last() > 0 ? Math.min(to, end[row] - 1) : to;
      picked[row] = from > to ? empty : (int) (combination == Combination.FIRST ? from : to);
    }
    Vector source = picks ? values : running(values, combination);
    if (empty != DictionaryVector.NULL) {
      source = Vectors.concat(new Vector[] {source, whenEmpty}, new int[] {empty, 1}, empty + 1);
    }
    return DictionaryVector.of(source, picked, true);
  }

  /** For each row, the combination of its partition's values up to it. */
  private Vector running(Vector values, Combination combination) {
    int[] first = starts();
    Vector running = Vector.allocate(values.storedType(), first.length);
    for (int row = 0; row < first.length; row++) {
      if (row == first[row]) {
        running.put(row, values, row);
      } else {
        combination.apply(running, row - 1, values, row, running, row);
      }
    }
    return running;
  }

  private int[] starts() {
    starts = starts != null ? starts : startsOfRuns(partitionKeys);
    return starts;
  }

  private int[] ends() {
    ends = ends != null ? ends : endsOfRuns(starts());
    return ends;
  }

  private int[] peerStarts() {
    peerStarts = peerStarts != null ? peerStarts : startsOfRuns(order.size());
    return peerStarts;
  }

  private int[] peerEnds() {
    peerEnds = peerEnds != null ? peerEnds : endsOfRuns(peerStarts());
    return peerEnds;
  }

  private int[] startsOfRuns(int numKeys) {
    int[] runs = new RunStarts(order, numKeys).in(rows);
    for (int row = 0, start = 0; row < runs.length; row++) {
      start = Math.max(start, row * runs[row]);
      runs[row] = start;
    }
    return runs;
  }

  private static int[] endsOfRuns(int[] runStarts) {
    int[] runs = new int[runStarts.length];
    for (int row = runs.length - 1, end = runs.length; row >= 0; row--) {
      runs[row] = end;
      end = runStarts[row] == row ? row : end;
    }
    return runs;
  }
}

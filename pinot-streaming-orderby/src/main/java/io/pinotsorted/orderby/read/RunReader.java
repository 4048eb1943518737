package io.pinotsorted.orderby.read;

import io.pinotsorted.core.group.Arguments;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Reads a numeric key that never falls from one document to the next. Where two documents have the
 * same key so have all between them, so long runs are found by search, and a time bucket is worked
 * out for a few rows only.
 *
 * <pre>
 *   probes   7 . . . 7 . . . 7 . . . 8 . . . 8      Each round is one bulk read, and only
 *   again                    7 7 8 8 8              looks between probes that differ.
 * </pre>
 */
public final class RunReader {
  private static final int PROBES_PER_GAP = 16;

  /** Among shorter runs, nearly every document would be probed. */
  private static final int SHORTEST_RUN = 16;

  private final ValueReader reader;
  private boolean runsAreLong = true;

  public RunReader(ValueReader reader) {
    this.reader = reader;
  }

  /**
   * The keys of ascending documents, of which all are null or none. The last comes first if {@code
   * backwards}.
   */
  public Vector read(int[] docs, boolean backwards) {
    NumberVector keys =
        runsAreLong && docs.length > SHORTEST_RUN ? search(docs) : (NumberVector) reader.read(docs);
    long[] values = keys.values();
    int sampled = Math.min(docs.length, PROBES_PER_GAP * SHORTEST_RUN);
    int runs = 1;
    for (int row = 1; row < sampled; row++) {
      runs += values[row] == values[row - 1] ? 0 : 1;
    }
    runsAreLong = (runs - 1) * SHORTEST_RUN <= sampled;
    if (backwards) {
      ArrayUtils.reverse(values, 0, docs.length);
    }
    return keys;
  }

  private NumberVector search(int[] docs) {
    NumberVector keys = new NumberVector(reader.type().getStoredType(), docs.length);
    long[] values = keys.values();
    IntArrayList gaps = IntArrayList.of(0, docs.length - 1);
    probe(docs, gaps.toIntArray(), keys);
    if (keys.isNull(0)) {
      IntStream.range(0, docs.length).forEach(keys::setNull);
      return keys;
    }
    while (!gaps.isEmpty()) {
      IntArrayList probes = new IntArrayList();
      IntArrayList narrower = new IntArrayList();
      for (int i = 0; i < gaps.size(); i += 2) {
        int low = gaps.getInt(i);
        int high = gaps.getInt(i + 1);
        if (values[low] == values[high]) {
          Arrays.fill(values, low, high, values[low]);
        } else {
          split(low, high, probes, narrower);
        }
      }
      probe(docs, probes.toIntArray(), keys);
      gaps = narrower;
    }
    return keys;
  }

  private static void split(int low, int high, IntArrayList probes, IntArrayList gaps) {
    int step = (high - low + PROBES_PER_GAP - 1) / PROBES_PER_GAP;
    for (int from = low; from < high; from += step) {
      int to = Math.min(from + step, high);
      if (to < high) {
        probes.add(to);
      }
      if (to - from > 1) {
        gaps.add(from);
        gaps.add(to);
      }
    }
  }

  private void probe(int[] docs, int[] rows, Vector keys) {
    if (rows.length > 0) {
      reader.read(Arguments.pick(docs, rows), keys, rows, Long.MAX_VALUE);
    }
  }
}

package io.pinotsorted.orderby.read;

import io.pinotsorted.core.group.Arguments;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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
  private static final int PROBES_PER_GAP = 8;

  /** Among shorter runs, nearly every document would be probed. */
  private static final int SHORTEST_RUN = 16;

  private static final int SAMPLED_KEYS = 64;

  private final ValueReader reader;
  private boolean runsAreLong = true;
  private boolean mostDiffer;

  /**
   * Documents with one key each.
   *
   * @param ends for each, the position after its last document
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Runs(Vector keys, int[] ends) {}

  public RunReader(ValueReader reader) {
    this.reader = reader;
  }

  /** The key of each of some ascending documents if few of them repeat, and otherwise null. */
  public @Nullable Vector readIfMostDiffer(int[] docs) {
    if (!mostDiffer) {
      return null;
    }
    NumberVector keys = (NumberVector) reader.read(docs);
    long[] values = keys.values();
    int sampled = Math.min(docs.length, SAMPLED_KEYS);
    mostDiffer =
        2 * IntStream.range(1, sampled).filter(i -> values[i] != values[i - 1]).count() + 2
            > sampled;
    return keys;
  }

  /** The runs of ascending documents, whose keys are all null or none. */
  public Runs runs(int[] docs) {
    boolean searches = runsAreLong && docs.length > SHORTEST_RUN;
    Runs runs =
        searches
            ? search(docs)
            : between(
                Positions.forwards(docs.length), docs.length, (NumberVector) reader.read(docs));
    runsAreLong = (runs.ends().length - 1L) * SHORTEST_RUN <= docs.length;
    mostDiffer = 2 * runs.ends().length > docs.length;
    return runs;
  }

  /** The key of each of those documents. The last comes first if {@code backwards}. */
  public Vector read(int[] docs, boolean backwards) {
    Runs runs = runs(docs);
    int[] runOfRow = Arguments.spread(runs.ends());
    if (backwards) {
      IntArrays.reverse(runOfRow);
    }
    return runs.keys().pick(runOfRow);
  }

  private Runs search(int[] docs) {
    for (int[] probes = {0, docs.length - 1}; ; ) {
      NumberVector keys = (NumberVector) reader.read(Arguments.pick(docs, probes));
      long[] values = keys.values();
      IntArrayList closer = IntArrayList.of(0);
      boolean found = true;
      for (int i = 1; i < probes.length && !keys.isNull(0); i++) {
        if (values[i] != values[i - 1]) {
          found &= probes[i] - probes[i - 1] == 1;
          split(probes[i - 1], probes[i], closer);
        }
      }
      if (found) {
        return between(probes, probes.length, keys);
      }
      split(docs.length - 1, docs.length - 1, closer);
      probes = closer.toIntArray();
    }
  }

  /** Adds both ends of a gap and some rows between them, to probes that ascend. */
  private static void split(int low, int high, IntArrayList probes) {
    int step = Math.max(1, (high - low + PROBES_PER_GAP - 1) / PROBES_PER_GAP);
    for (int row = low; row < high + step; row += step) {
      if (Math.min(row, high) > probes.getInt(probes.size() - 1)) {
        probes.add(Math.min(row, high));
      }
    }
  }

  /** The first {@code count} probes have the last row, and the first row of every run. */
  private static Runs between(int[] probes, int count, NumberVector keys) {
    long[] values = keys.values();
    int[] firsts = new int[count];
    int numRuns = 1;
    // With no branch, as short runs would be mispredicted.
    for (int i = keys.isNull(0) ? count : 1; i < count; i++) {
      firsts[numRuns] = i;
      numRuns += values[i] == values[i - 1] ? 0 : 1;
    }
    int[] ends = new int[numRuns];
    for (int run = 1; run < numRuns; run++) {
      ends[run - 1] = probes[firsts[run]];
    }
    ends[numRuns - 1] = probes[count - 1] + 1;
    return new Runs(numRuns == count ? keys : keys.pick(Arrays.copyOf(firsts, numRuns)), ends);
  }
}

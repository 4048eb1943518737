package io.pinotsorted.orderby.filter;

import io.pinotsorted.core.stream.Gallop;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import org.apache.commons.lang3.mutable.MutableLong;
import org.apache.pinot.segment.spi.index.reader.SortedIndexReader;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.apache.pinot.spi.utils.Pairs.IntPair;

/**
 * One matching document for each value of a sorted column that has any. It tries the first document
 * of many runs at once, and then more and more of those runs that have had no match yet.
 */
final class FirstMatches implements DocSource {
  private static final int GROWTH = 4;
  private static final int MOST_TRIED_AT_ONCE = 16_384;

  private final SortedIndexReader<?> runs;
  private final int numRuns;
  private final DocTest test;
  private final boolean backwards;
  private final MutableLong scanned = new MutableLong();
  private int runsPassed;

  FirstMatches(SortedIndexReader<?> runs, int numRuns, DocTest test, boolean backwards) {
    this.runs = runs;
    this.numRuns = numRuns;
    this.test = test;
    this.backwards = backwards;
  }

  @Override
  public int[] next(int max) {
    int[] found = IntArrays.EMPTY_ARRAY;
    while (found.length == 0 && runsPassed < numRuns) {
      int count = Math.min(max, numRuns - runsPassed);
      found = search(backwards ? numRuns - runsPassed - count : runsPassed, count);
      runsPassed += count;
    }
    return found;
  }

  @Override
  public void skipTo(int doc) {
    runsPassed =
        Gallop.endOfRun(
            runsPassed,
            numRuns,
            turn ->
                backwards
                    ? runs.getDocIds(numRuns - 1 - turn).getLeft() > doc
                    : runs.getDocIds(turn).getRight() < doc);
  }

  @Override
  public long entriesScanned() {
    return scanned.longValue();
  }

  private int[] search(int firstRun, int count) {
    // The documents that are left to try, of the runs that are still open.
    int[] from = new int[count];
    int[] to = new int[count];
    for (int i = 0; i < count; i++) {
      IntPair run = runs.getDocIds(firstRun + i);
      from[i] = run.getLeft();
      to[i] = run.getRight() + 1;
    }
    IntArrayList found = new IntArrayList();
    for (int open = count, width = 1; open > 0; ) {
      QueryThreadContext.checkTerminationAndSampleUsage("Scanning a sorted segment");
      IntArrayList tried = new IntArrayList();
      for (int i = 0; i < open; i++) {
        for (int end = from[i] + Math.min(width, to[i] - from[i]); from[i] < end; from[i]++) {
          tried.add(from[i]);
        }
      }
      int[] passed = test.keep(tried.toIntArray(), scanned);
      int left = 0;
      for (int i = 0, at = 0; i < open; i++) {
        int end = to[i];
        if (at < passed.length && passed[at] < end) {
          found.add(passed[at]);
          at = Gallop.endOfRun(at, passed.length, later -> passed[later] < end);
        } else if (from[i] < end) {
          from[left] = from[i];
          to[left++] = end;
        }
      }
      open = left;
      width = Math.max(1, Math.min(GROWTH * width, MOST_TRIED_AT_ONCE / Math.max(1, open)));
    }
    found.sort(null);
    return found.toIntArray();
  }
}

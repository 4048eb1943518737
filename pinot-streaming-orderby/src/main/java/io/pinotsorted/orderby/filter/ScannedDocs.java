package io.pinotsorted.orderby.filter;

import io.pinotsorted.core.stream.Gallop;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import org.apache.commons.lang3.mutable.MutableLong;
import org.apache.pinot.spi.query.QueryThreadContext;

/**
 * Applies scans to candidates one window at a time, so that a query which stops early scans little,
 * whichever way it reads.
 */
final class ScannedDocs implements DocSource {
  private static final int FIRST_WINDOW = 64;
  private static final int LARGEST_WINDOW = 8192;

  /** Windows grow in few steps, as those of one size share an array. */
  private static final int GROWTH = 4;

  private final DocSource candidates;
  private final DocTest scans;
  private final MutableLong scanned;
  private final boolean backwards;

  /** The last window's, of which those from {@link #from} up to {@link #to} are yet to be given. */
  private int[] matches = IntArrays.EMPTY_ARRAY;

  private int from;
  private int to;
  private int window = FIRST_WINDOW;
  private long tried;

  ScannedDocs(DocSource candidates, DocTest scans, boolean backwards, MutableLong scanned) {
    this.scanned = scanned;
    this.candidates = candidates;
    this.scans = scans;
    this.backwards = backwards;
  }

  @Override
  public int[] next(int max) {
    while (from == to) {
      QueryThreadContext.checkTerminationAndSampleUsage("Scanning a sorted segment");
      int[] unscanned = candidates.next(window);
      if (unscanned.length == 0) {
        return unscanned;
      }
      tried += unscanned.length;
      window = tried < (long) GROWTH * window ? window : Math.min(GROWTH * window, LARGEST_WINDOW);
      matches = scans.keep(unscanned, scanned);
      from = 0;
      to = matches.length;
    }
    int count = Math.min(max, to - from);
    int first = backwards ? to - count : from;
    if (backwards) {
      to -= count;
    } else {
      from += count;
    }
    return count == matches.length ? matches : Arrays.copyOfRange(matches, first, first + count);
  }

  @Override
  public void skipTo(int doc) {
    if (backwards) {
      to = Gallop.endOfRun(from, to, i -> matches[i] <= doc);
    } else {
      from = Gallop.endOfRun(from, to, i -> matches[i] < doc);
    }
    candidates.skipTo(doc);
  }

  @Override
  public long entriesScanned() {
    return candidates.entriesScanned() + scanned.longValue();
  }

  @Override
  public void close() {
    candidates.close();
  }
}

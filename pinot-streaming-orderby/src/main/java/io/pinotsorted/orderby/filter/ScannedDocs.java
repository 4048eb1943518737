package io.pinotsorted.orderby.filter;

import io.pinotsorted.core.stream.Gallop;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import org.apache.pinot.core.operator.dociditerators.ScanBasedDocIdIterator;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Applies scans to candidates one window at a time, so that a query which stops early scans little,
 * whichever way it reads.
 */
final class ScannedDocs implements DocSource {
  private static final int FIRST_WINDOW = 256;
  private static final int LARGEST_WINDOW = 16_384;

  private final DocSource candidates;
  private final List<IdRange<?>> ranges;
  private final List<Term> scans;
  private final boolean backwards;

  /** The last window's, of which those from {@link #from} up to {@link #to} are yet to be given. */
  private int[] matches = IntArrays.EMPTY_ARRAY;

  private int from;
  private int to;
  private int window = FIRST_WINDOW;
  private long entriesScanned;

  ScannedDocs(DocSource candidates, List<IdRange<?>> ranges, List<Term> scans, boolean backwards) {
    this.ranges = ranges;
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
      window = Math.min(2 * window, LARGEST_WINDOW);
      matches = scan(unscanned);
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

  private int[] scan(int[] unscanned) {
    int[] docs = unscanned;
    for (int i = 0; i < ranges.size() && docs.length > 0; i++) {
      entriesScanned += docs.length;
      docs = ranges.get(i).keep(docs);
    }
    return scans.isEmpty() || docs.length == 0 ? docs : scanAsPinot(docs).toArray();
  }

  private MutableRoaringBitmap scanAsPinot(int[] unscanned) {
    int first = unscanned[0];
    MutableRoaringBitmap docs =
        unscanned[unscanned.length - 1] - first == unscanned.length - 1
            ? MutableRoaringBitmap.bitmapOfRange(first, (long) first + unscanned.length)
            : MutableRoaringBitmap.bitmapOf(unscanned);
    for (int i = 0; i < scans.size() && !docs.isEmpty(); i++) {
      // A new iterator each time: applyAnd frees the buffer that it reads through.
      try (ScanBasedDocIdIterator scan = (ScanBasedDocIdIterator) scans.get(i).docs().iterator()) {
        docs = scan.applyAnd(docs);
        entriesScanned += scan.getNumEntriesScanned();
      }
    }
    return docs;
  }

  @Override
  public long entriesScanned() {
    return candidates.entriesScanned() + entriesScanned;
  }

  @Override
  public void close() {
    candidates.close();
  }
}

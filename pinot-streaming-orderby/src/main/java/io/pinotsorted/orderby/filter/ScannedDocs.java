package io.pinotsorted.orderby.filter;

import java.util.List;
import org.apache.pinot.core.operator.dociditerators.ScanBasedDocIdIterator;
import org.apache.pinot.spi.query.QueryThreadContext;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Applies Pinot's scans to candidates one window at a time, so that a query which stops early scans
 * little, whichever way it reads.
 */
final class ScannedDocs implements DocSource {
  private static final int FIRST_WINDOW = 256;
  private static final int LARGEST_WINDOW = 16_384;

  private final DocSource candidates;
  private final List<Term> scans;
  private final boolean backwards;
  private DocSource matches = new AllDocs(0, false);
  private int window = FIRST_WINDOW;
  private long entriesScanned;

  ScannedDocs(DocSource candidates, List<Term> scans, boolean backwards) {
    this.candidates = candidates;
    this.scans = scans;
    this.backwards = backwards;
  }

  @Override
  public int[] next(int max) {
    int[] docs = matches.next(max);
    while (docs.length == 0) {
      QueryThreadContext.checkTerminationAndSampleUsage("Scanning a sorted segment");
      MutableRoaringBitmap unscanned = candidates.nextAsBitmap(window);
      if (unscanned.isEmpty()) {
        break;
      }
      window = Math.min(2 * window, LARGEST_WINDOW);
      matches = new BitmapDocs(scan(unscanned), backwards, 0);
      docs = matches.next(max);
    }
    return docs;
  }

  @Override
  public void skipTo(int doc) {
    matches.skipTo(doc);
    candidates.skipTo(doc);
  }

  private MutableRoaringBitmap scan(MutableRoaringBitmap unscanned) {
    MutableRoaringBitmap docs = unscanned;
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

package io.pinotsorted.orderby.filter;

import org.apache.commons.lang3.mutable.MutableLong;
import org.apache.pinot.core.operator.dociditerators.ScanBasedDocIdIterator;

/** One of Pinot's scans: of raw values, of several values a row, or of an expression. */
record PinotScan(Term term) implements DocTest {
  @Override
  public int[] keep(int[] docs, MutableLong scanned) {
    // A new iterator each time: applyAnd frees the buffer that it reads through.
    try (ScanBasedDocIdIterator scan = (ScanBasedDocIdIterator) term.docs().iterator()) {
      int[] kept = scan.applyAnd(DocTest.toBitmap(docs)).toArray();
      scanned.add(scan.getNumEntriesScanned());
      return kept;
    }
  }
}

package io.pinotsorted.orderby.filter;

import java.util.Arrays;
import org.apache.pinot.core.common.BlockDocIdIterator;
import org.apache.pinot.core.common.BlockDocIdSet;
import org.apache.pinot.core.operator.dociditerators.BitmapBasedDocIdIterator;
import org.apache.pinot.core.operator.dociditerators.SortedDocIdIterator;
import org.apache.pinot.segment.spi.Constants;
import org.apache.pinot.spi.utils.Pairs.IntPair;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.roaringbitmap.buffer.MutableRoaringBitmap;

/**
 * Pinot's own iterator over a filter, which runs forwards only. Pinot's {@code DocIdSetOperator} is
 * no use here: it shares one array among all the segments that a thread reads.
 */
final class IteratedDocs implements DocSource {
  private static final int BITMAP_STEP = 8192;

  private final BlockDocIdSet docIdSet;
  private final BlockDocIdIterator iterator;
  private final int numDocs;
  private boolean exhausted;
  private int lastGiven = -1;
  private int skipTarget;

  IteratedDocs(BlockDocIdSet docIdSet, int numDocs) {
    this.docIdSet = docIdSet;
    this.iterator = docIdSet.iterator();
    this.numDocs = numDocs;
  }

  @Override
  public int[] next(int max) {
    int[] docs = new int[exhausted ? 0 : max];
    for (int i = 0; i < docs.length; i++) {
      docs[i] =
          i == 0 && skipTarget > lastGiven + 1 ? iterator.advance(skipTarget) : iterator.next();
      lastGiven = docs[i];
      // An upsert's snapshot can name a document that is still being written.
      if (docs[i] == Constants.EOF || docs[i] >= numDocs) {
        exhausted = true;
        return Arrays.copyOf(docs, i);
      }
    }
    return docs;
  }

  @Override
  public void skipTo(int doc) {
    skipTarget = Math.max(skipTarget, doc);
  }

  /** All the documents, in place of any call to {@link #next}. */
  ImmutableRoaringBitmap toBitmap() {
    if (iterator instanceof BitmapBasedDocIdIterator bitmap) {
      ImmutableRoaringBitmap docs = bitmap.getDocIds();
      return docs.isEmpty() || docs.last() < numDocs
          ? docs
          : ImmutableRoaringBitmap.and(docs, MutableRoaringBitmap.bitmapOfRange(0, numDocs));
    }
    MutableRoaringBitmap docs = new MutableRoaringBitmap();
    if (iterator instanceof SortedDocIdIterator sorted) {
      for (IntPair range : sorted.getDocIdRanges()) {
        docs.add(range.getLeft(), range.getRight() + 1L);
      }
    } else {
      while (!exhausted) {
        docs.add(next(BITMAP_STEP));
      }
    }
    return docs;
  }

  @Override
  public long entriesScanned() {
    return docIdSet.getNumEntriesScannedInFilter();
  }

  @Override
  public void close() {
    if (!exhausted) {
      exhausted = true;
      // AND, OR and NOT do not pass close() on, but a scan frees its buffer on reaching the end.
      iterator.advance(numDocs);
      iterator.close();
    }
  }
}

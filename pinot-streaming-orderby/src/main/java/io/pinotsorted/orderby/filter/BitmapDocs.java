package io.pinotsorted.orderby.filter;

import it.unimi.dsi.fastutil.ints.IntArrays;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** The documents in a bitmap. */
final class BitmapDocs implements DocSource {
  private final ImmutableRoaringBitmap all;
  private final IntIterator iterator;
  private final boolean backwards;
  private final long entriesScanned;
  private int left;

  /** {@code entriesScanned} is what it took to make the bitmap. */
  BitmapDocs(ImmutableRoaringBitmap docs, boolean backwards, long entriesScanned) {
    this.all = docs;
    this.iterator = backwards ? docs.getReverseIntIterator() : docs.getIntIterator();
    this.backwards = backwards;
    this.entriesScanned = entriesScanned;
    this.left = docs.getCardinality();
  }

  @Override
  public int[] next(int max) {
    int[] docs = new int[Math.min(max, left)];
    for (int i = 0; i < docs.length; i++) {
      docs[i] = iterator.next();
    }
    left -= docs.length;
    return backwards ? IntArrays.reverse(docs) : docs;
  }

  @Override
  public void skipTo(int doc) {
    int wanted =
        (int)
            (backwards
                ? all.rangeCardinality(0, doc + 1L)
                : all.rangeCardinality(doc, Integer.MAX_VALUE));
    if (wanted < left && !backwards && iterator instanceof PeekableIntIterator forwards) {
      forwards.advanceIfNeeded(doc);
      left = wanted;
    }
    // A reverse iterator cannot seek, but passing an id costs far less than reading its key.
    for (; left > wanted; left--) {
      iterator.next();
    }
  }

  @Override
  public long entriesScanned() {
    return entriesScanned;
  }
}

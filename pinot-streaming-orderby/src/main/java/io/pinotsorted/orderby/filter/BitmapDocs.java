package io.pinotsorted.orderby.filter;

import it.unimi.dsi.fastutil.ints.IntArrays;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** The documents in a bitmap. */
final class BitmapDocs implements DocSource {
  private final IntIterator iterator;
  private final boolean backwards;
  private final long entriesScanned;
  private int left;

  /** {@code entriesScanned} is what it took to make the bitmap. */
  BitmapDocs(ImmutableRoaringBitmap docs, boolean backwards, long entriesScanned) {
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
  public long entriesScanned() {
    return entriesScanned;
  }
}

package io.pinotsorted.orderby.filter;

import io.pinotsorted.core.vector.Sequences;
import it.unimi.dsi.fastutil.ints.IntArrays;

/** Every document of a segment. */
final class AllDocs implements DocSource {
  private final int numDocs;
  private final boolean backwards;
  private int[] last = IntArrays.EMPTY_ARRAY;
  private int taken;

  AllDocs(int numDocs, boolean backwards) {
    this.numDocs = numDocs;
    this.backwards = backwards;
  }

  @Override
  public int[] next(int max) {
    int count = Math.min(max, numDocs - taken);
    int[] docs = last.length == count ? last : new int[count];
    Sequences.fill(docs, count, take(count));
    last = docs;
    return docs;
  }

  @Override
  public void skipTo(int doc) {
    taken = Math.max(taken, Math.min(numDocs, backwards ? numDocs - 1 - doc : doc));
  }

  /** The lowest of the next {@code count} documents. */
  private int take(int count) {
    taken += count;
    return backwards ? numDocs - taken : taken - count;
  }
}

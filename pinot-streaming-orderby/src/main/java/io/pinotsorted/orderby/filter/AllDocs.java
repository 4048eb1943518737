package io.pinotsorted.orderby.filter;

/** Every document of a segment. */
final class AllDocs implements DocSource {
  private final int numDocs;
  private final boolean backwards;
  private int taken;

  AllDocs(int numDocs, boolean backwards) {
    this.numDocs = numDocs;
    this.backwards = backwards;
  }

  @Override
  public int[] next(int max) {
    int[] docs = new int[Math.min(max, numDocs - taken)];
    int first = backwards ? numDocs - taken - docs.length : taken;
    for (int i = 0; i < docs.length; i++) {
      docs[i] = first + i;
    }
    taken += docs.length;
    return docs;
  }
}

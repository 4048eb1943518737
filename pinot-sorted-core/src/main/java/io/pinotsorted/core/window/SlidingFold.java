package io.pinotsorted.core.window;

import io.pinotsorted.core.vector.Vector;

/**
 * The combination of a queue of values, in constant time a value on average. Nothing is ever
 * subtracted, so one huge value or a NaN does not spoil the frames that come after it.
 *
 * <pre>
 *   leave ◄─  a b c  │  d e  ◄─ enter     When the older part runs out, the newer values are
 *    older:  abc bc c │ newer: de          combined from the last one back, and become it.
 * </pre>
 */
final class SlidingFold {
  private static final int NEWER = 0;
  private static final int SCRATCH = 1;

  private final Combination combination;
  private final Vector whenEmpty;
  private final Vector cells;
  private final boolean slides;
  private final ValueBuffer newer;

  /** The newest value first, so that the last entry covers them all. */
  private final ValueBuffer older;

  private long numNewer;
  private long numOlder;

  /** Unless it {@code slides}, values leave all at once, and so none is kept. */
  SlidingFold(
      Combination combination, Vector whenEmpty, boolean slides, WindowMemory windowMemory) {
    this.combination = combination;
    this.whenEmpty = whenEmpty;
    this.cells = Vector.allocate(whenEmpty.storedType(), 2);
    this.slides = slides;
    this.newer = new ValueBuffer(whenEmpty.storedType(), windowMemory);
    this.older = new ValueBuffer(whenEmpty.storedType(), windowMemory);
  }

  long size() {
    return numNewer + numOlder;
  }

  void enter(Vector values, int index) {
    if (numNewer++ == 0) {
      cells.put(NEWER, values, index);
    } else {
      combination.apply(cells, NEWER, values, index, cells, NEWER);
    }
    if (slides) {
      newer.add(values, index);
    }
  }

  /** Takes out the oldest values. */
  void leave(long count) {
    if (count >= size()) {
      clear();
    } else if (count <= numOlder) {
      numOlder -= count;
    } else {
      turnOver(size() - count);
    }
  }

  void clear() {
    numNewer = 0;
    numOlder = 0;
    if (slides) {
      newer.clear();
      older.clear();
    }
  }

  /** Adds the result, {@code times} over. */
  void give(ValueBuffer results, long times) {
    Vector result = numNewer == 0 ? whenEmpty : cells;
    int index = NEWER;
    if (numOlder > 0) {
      int oldest = older.seek(older.first() + numOlder - 1);
      (numNewer == 0 ? Combination.FIRST : combination)
          .apply(older.vector(), oldest, cells, NEWER, cells, SCRATCH);
      result = cells;
      index = SCRATCH;
    }
    for (long i = 0; i < times; i++) {
      results.add(result, index);
    }
  }

  void close() {
    newer.close();
    older.close();
  }

  /** Only the {@code kept} newest values stay. */
  private void turnOver(long kept) {
    older.clear();
    for (long back = 1; back <= kept; back++) {
      int index = newer.seek(newer.end() - back);
      (back == 1 ? Combination.FIRST : combination)
          .apply(newer.vector(), index, cells, SCRATCH, cells, SCRATCH);
      older.add(cells, SCRATCH);
    }
    newer.clear();
    numNewer = 0;
    numOlder = kept;
  }
}

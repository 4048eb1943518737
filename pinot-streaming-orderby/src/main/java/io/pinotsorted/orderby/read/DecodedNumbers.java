package io.pinotsorted.orderby.read;

import io.pinotsorted.core.vector.NumberVector;

/**
 * A whole dictionary of numbers on the heap, in four bytes each if they lie close enough together.
 * It is in pages, since to allocate a larger array can make G1 mark the whole heap.
 */
final class DecodedNumbers {
  private static final int PAGE_BITS = 15;
  private static final int PAGE = 1 << PAGE_BITS;

  private final long least;
  private final int[][] distances;
  private final long[][] values;

  /** Writes the numbers of consecutive ids, in the form of a {@link NumberVector}. */
  interface Source {
    void read(int firstId, int count, long[] into);
  }

  /** They are {@code close} if whole and in order, with the last within an INT of the first. */
  DecodedNumbers(int length, Source source, boolean close) {
    int pages = (length + PAGE - 1) >>> PAGE_BITS;
    distances = new int[close ? pages : 0][];
    values = new long[close ? 0 : pages][];
    long[] read = new long[close ? Math.min(PAGE, length) : 1];
    source.read(0, 1, read);
    least = read[0];
    for (int page = 0; page < pages; page++) {
      int count = Math.min(PAGE, length - page * PAGE);
      if (close) {
        source.read(page * PAGE, count, read);
        distances[page] = distancesOf(read, count);
      } else {
        values[page] = new long[count];
        source.read(page * PAGE, count, values[page]);
      }
    }
  }

  void decode(int[] ids, int count, long[] into, int[] places, int at) {
    if (distances.length > 0) {
      for (int i = 0; i < count; i++) {
        into[at + places[i]] = least + distances[ids[i] >>> PAGE_BITS][ids[i] & (PAGE - 1)];
      }
    } else {
      for (int i = 0; i < count; i++) {
        into[at + places[i]] = values[ids[i] >>> PAGE_BITS][ids[i] & (PAGE - 1)];
      }
    }
  }

  private int[] distancesOf(long[] numbers, int count) {
    int[] page = new int[count];
    for (int i = 0; i < count; i++) {
      page[i] = (int) (numbers[i] - least);
    }
    return page;
  }
}

package io.pinotsorted.orderby.read;

import io.pinotsorted.core.vector.NumberVector;
import java.util.function.IntToLongFunction;

/**
 * A whole dictionary of numbers on the heap, in four bytes each if they lie close enough together.
 */
final class DecodedNumbers {
  private final long least;
  private final int[] distances;
  private final long[] values;

  /** {@code all} are by their ids, in the form of a {@link NumberVector}. */
  DecodedNumbers(long[] all) {
    least = 0;
    values = all;
    distances = new int[0];
  }

  /** For whole numbers in order, of which the last is within an INT of the first. */
  DecodedNumbers(int length, IntToLongFunction valueOf) {
    least = valueOf.applyAsLong(0);
    values = new long[0];
    distances = new int[length];
    for (int id = 0; id < distances.length; id++) {
      distances[id] = (int) (valueOf.applyAsLong(id) - least);
    }
  }

  void decode(int[] ids, int count, long[] into, int[] places, int at) {
    if (distances.length > 0) {
      for (int i = 0; i < count; i++) {
        into[at + places[i]] = least + distances[ids[i]];
      }
    } else {
      for (int i = 0; i < count; i++) {
        into[at + places[i]] = values[ids[i]];
      }
    }
  }
}

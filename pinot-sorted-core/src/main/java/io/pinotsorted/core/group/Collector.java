package io.pinotsorted.core.group;

import io.pinotsorted.core.vector.ValueSize;
import io.pinotsorted.core.vector.Vector;

/** Turns rows into one aggregate's partial results, for groups that are numbered from 0. */
interface Collector {
  /** Counts in {@link #bytes} what the next {@link #add}, of these {@code count} rows, may take. */
  default void expect(Arguments arguments, int count) {}

  /** The most heap that so many groups take, with the rows that have been expected. */
  default long bytes(int numGroups) {
    return bytesPerGroup() * numGroups;
  }

  /** What a new group takes at once. */
  default long bytesPerGroup() {
    return 2L * ValueSize.SLOT;
  }

  /** What a row of the latest ones added, beyond that. */
  default long bytesPerRow() {
    return 0;
  }

  /** {@code groups} has the group of each row of the arguments. */
  void add(int[] groups, int numGroups, Arguments arguments);

  /** Gives every group's partial result, and starts again. */
  Vector take(int numGroups);
}

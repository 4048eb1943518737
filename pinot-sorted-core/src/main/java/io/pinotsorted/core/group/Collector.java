package io.pinotsorted.core.group;

import io.pinotsorted.core.vector.Vector;

/** Turns rows into one aggregate's partial results, for groups that are numbered from 0. */
interface Collector {
  /** {@code groups} has the group of each row of the arguments. */
  void add(int[] groups, int numGroups, Arguments arguments);

  /** Gives every group's partial result, and starts again. */
  Vector take(int numGroups);
}

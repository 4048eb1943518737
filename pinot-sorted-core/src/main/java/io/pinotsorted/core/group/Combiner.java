package io.pinotsorted.core.group;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.Vector;

/** Merges one aggregate's partial results, for groups that are numbered from 0. */
interface Combiner {
  /** {@code groups} has the group of each of the first rows. */
  void add(int[] groups, int numGroups, Batch partials, int column);

  /** Gives the partial or final results of the first groups. The rest are numbered from 0 again. */
  Vector take(int count, boolean finish);

  long bytes();
}

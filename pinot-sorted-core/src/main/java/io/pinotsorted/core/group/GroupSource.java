package io.pinotsorted.core.group;

import io.pinotsorted.core.stream.Batch;

/**
 * Where the keys and arguments of a stream's rows are found. No batch that it is given is empty.
 */
public interface GroupSource {
  /** The keys of the first rows: of at least one, and of all unless they take too many bytes. */
  Batch keys(Batch rows);

  Arguments arguments(Batch rows, int aggregate);
}

package io.pinotsorted.core.window;

import io.pinotsorted.core.vector.Vector;

/**
 * Works out one function for one partition at a time. It gives a result for each row, in the rows'
 * sequence, as soon as it is known.
 */
interface Calculator {
  /** The next row's argument. */
  void add(Vector values, int row, ValueBuffer results);

  /** No later row ties with those so far. It may be repeated. */
  default void endPeers(ValueBuffer results) {}

  /** Follows {@link #endPeers}. The next row starts another partition. */
  void endPartition(ValueBuffer results);

  /** Gives back its memory. */
  default void close() {}
}

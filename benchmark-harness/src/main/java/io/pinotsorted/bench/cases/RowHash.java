package io.pinotsorted.bench.cases;

import it.unimi.dsi.fastutil.HashCommon;
import org.jspecify.annotations.Nullable;

/** Hashes rows so that the sum over a result stands for its rows in any order. */
final class RowHash {
  private RowHash() {}

  static long of(@Nullable Object[] row) {
    long hash = row.length;
    for (Object value : row) {
      hash = HashCommon.murmurHash3(hash + (value == null ? 1L << 40 : value.hashCode()));
    }
    return hash;
  }
}

package io.pinotsorted.client.run;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A sum over rows, so that neither their sequence nor their batches matter. Checkpoints store it,
 * so it must not change.
 */
public final class RowChecksum {
  private static final long OF_NULL = 0x5bd1e995;

  /** A sum of doubles differs in its last digits from run to run, or comes near 0 in place of 0. */
  private static final int BITS_DROPPED = 36;

  private static final double NEAR_ZERO = 1e-6;

  private RowChecksum() {}

  public static long of(Batch batch) {
    long[] hashes = new long[batch.size()];
    for (int column = 0; column < batch.width(); column++) {
      Vector values = batch.column(column);
      for (int row = 0; row < hashes.length; row++) {
        hashes[row] = HashCommon.murmurHash3(hashes[row] + hash(values.get(row)) + 1);
      }
    }
    return LongStream.of(hashes).sum();
  }

  private static long hash(@Nullable Object value) {
    if (value instanceof Double || value instanceof Float) {
      double number = ((Number) value).doubleValue();
      // Round numbers would otherwise lie on the very edges at which the kept bits change.
      return Math.abs(number) < NEAR_ZERO
          ? 0
          : Double.doubleToLongBits(number * Math.PI) >> BITS_DROPPED;
    }
    if (value instanceof Integer || value instanceof Long) {
      return ((Number) value).longValue();
    }
    if (value == null) {
      return OF_NULL;
    }
    // The hash codes of texts and arrays are specified, and so the same in every JVM.
    return value.getClass().isArray()
        ? Arrays.deepHashCode(new Object[] {value})
        : value.toString().hashCode();
  }
}

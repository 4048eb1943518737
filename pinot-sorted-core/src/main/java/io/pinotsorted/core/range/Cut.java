package io.pinotsorted.core.range;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Gallop;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** A batch's rows on either side of a key. Neither part has a bound, and neither is a copy. */
record Cut(Batch before, Batch rest) {

  /** The rows that tie with {@code key} count as before it only if it is {@code inclusive}. */
  static Cut of(Batch batch, KeyOrder order, Key key, boolean inclusive) {
    Batch.Extent extent = batch.extent(order);
    int sign = inclusive ? 1 : 0;
    if (order.compare(extent.greatest(), key) < sign) {
      return new Cut(batch, Batch.EMPTY);
    }
    if (order.compare(extent.least(), key) >= sign) {
      return new Cut(Batch.EMPTY, batch);
    }
    Batch place = order.asRow(key);
    IntPredicate precedes = row -> order.compare(0, key.size(), batch, row, place, 0) < sign;
    if (!order.isRanged()) {
      int end = Gallop.endOfRun(0, batch.size(), precedes);
      return new Cut(batch.slice(0, end), batch.slice(end, batch.size()));
    }
    long[] prefixes = batch.prefixes(order.key(0));
    long limit = order.key(0).prefix(key.get(0));
    int[] rows = new int[batch.size()];
    int numBefore = 0;
    int lastOfRest = rows.length - 1;
    for (int row = 0; row < rows.length; row++) {
      int before = prefixes[row] < limit ? 1 : 0;
      if (prefixes[row] == limit && precedes.test(row)) {
        before = 1;
      }
      // Written at both ends, with no branch. The wrong end is overwritten later.
      rows[numBefore] = row;
      rows[lastOfRest] = row;
      numBefore += before;
      lastOfRest -= 1 - before;
    }
    return new Cut(
        batch.pick(Arrays.copyOf(rows, numBefore)),
        batch.pick(IntArrays.reverse(Arrays.copyOfRange(rows, numBefore, rows.length))));
  }
}

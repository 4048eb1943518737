package io.pinotsorted.core.window;

import io.pinotsorted.core.group.ExactSum;
import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.math.BigDecimal;
import java.util.Objects;

/** An associative function of two values, from which a frame's result is built up. */
@FunctionalInterface
interface Combination {
  Combination FIRST = (a, i, b, j, out, k) -> out.put(k, a, i);
  Combination LAST = (a, i, b, j, out, k) -> out.put(k, b, j);

  /** Of LONGs that are never null. */
  Combination COUNT = (a, i, b, j, out, k) -> longs(out)[k] = longs(a)[i] + longs(b)[j];

  Combination SUM =
      skippingNulls(
          (a, i, b, j, out, k) -> {
            double sum = KeyPrefix.toDouble(longs(a)[i]) + KeyPrefix.toDouble(longs(b)[j]);
            ((NumberVector) out).put(k, KeyPrefix.ofDouble(sum));
          });

  Combination SUM_OF_LONGS =
      skippingNulls(
          (a, i, b, j, out, k) ->
              ((NumberVector) out).put(k, ExactSum.add(longs(a)[i], longs(b)[j])));

  Combination SUM_OF_DECIMALS =
      skippingNulls((a, i, b, j, out, k) -> out.set(k, decimal(a, i).add(decimal(b, j))));

  /** Sets {@code out[k]} from {@code a[i]} and the later {@code b[j]}. It may be either of them. */
  void apply(Vector a, int i, Vector b, int j, Vector out, int k);

  static Combination skippingNulls(Combination ofValues) {
    return (a, i, b, j, out, k) ->
        (a.isNull(i) ? LAST : b.isNull(j) ? FIRST : ofValues).apply(a, i, b, j, out, k);
  }

  /** The value that comes first in an order. */
  static Combination firstIn(SortKey order) {
    return (a, i, b, j, out, k) ->
        (a.compare(order, i, b, j) <= 0 ? FIRST : LAST).apply(a, i, b, j, out, k);
  }

  /** SQL's {@code AND} if false, which is 0, {@code decides}; and its {@code OR} if true does. */
  static Combination logic(long decides) {
    return (a, i, b, j, out, k) -> {
      boolean takesLater = b.isNull(j) ? !isValue(a, i, decides) : longs(b)[j] == decides;
      (takesLater ? LAST : FIRST).apply(a, i, b, j, out, k);
    };
  }

  private static boolean isValue(Vector values, int index, long value) {
    return !values.isNull(index) && longs(values)[index] == value;
  }

  private static BigDecimal decimal(Vector values, int index) {
    return (BigDecimal) Objects.requireNonNull(values.get(index));
  }

  private static long[] longs(Vector values) {
    return ((NumberVector) values).values();
  }
}

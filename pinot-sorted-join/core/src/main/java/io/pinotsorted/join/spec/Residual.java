package io.pinotsorted.join.spec;

import org.jspecify.annotations.Nullable;

/** The rest of a join's condition, asked only about pairs that match on keys and time. */
@FunctionalInterface
public interface Residual {
  /** No further condition. Joins recognise this instance and take shortcuts. */
  Residual NONE = (left, right) -> true;

  /** False where SQL's answer is false or null. */
  boolean test(@Nullable Object[] left, @Nullable Object[] right);
}

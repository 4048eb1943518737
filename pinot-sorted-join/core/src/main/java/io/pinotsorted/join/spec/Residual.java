package io.pinotsorted.join.spec;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rest of a join's condition, asked only about pairs that match on keys and time. */
@FunctionalInterface
public interface Residual {
  /** No further condition. Joins recognise this instance and take shortcuts. */
  Residual NONE = row -> true;

  /**
   * False where SQL's answer is false or null.
   *
   * @param row the left row's columns and then the right's; it must not be kept
   */
  boolean test(List<@Nullable Object> row);
}

package io.pinotsorted.join.spec;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.RowView;
import java.util.List;
import java.util.function.IntPredicate;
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

  /** {@link #test} for the rows of a batch of pairs. An engine may work them all out at once. */
  default IntPredicate over(Batch pairs) {
    RowView view = new RowView(pairs);
    return row -> test(view.at(row));
  }
}

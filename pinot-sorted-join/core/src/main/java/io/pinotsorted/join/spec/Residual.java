package io.pinotsorted.join.spec;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.RowView;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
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

  /** The same condition, for wider rows in which its own columns are at these positions. */
  default Residual on(int[] columns) {
    Residual own = this;
    return new Residual() {
      @Override
      public boolean test(List<@Nullable Object> row) {
        return own.test(IntStream.of(columns).mapToObj(row::get).toList());
      }

      @Override
      public IntPredicate over(Batch pairs) {
        return own.over(pairs.project(columns));
      }
    };
  }

  /** {@link #test} for the rows of a batch of pairs. An engine may work them all out at once. */
  default IntPredicate over(Batch pairs) {
    RowView view = new RowView(pairs);
    return row -> test(view.at(row));
  }
}

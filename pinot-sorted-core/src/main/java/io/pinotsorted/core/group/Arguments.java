package io.pinotsorted.core.group;

import io.pinotsorted.core.vector.Vector;
import java.util.OptionalInt;
import org.apache.pinot.common.request.context.ExpressionContext;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.core.common.BlockValSet;
import org.jspecify.annotations.Nullable;

/** The rows that one aggregate takes from a batch. A column is read only if it is asked for. */
public interface Arguments {
  /** Which row of the batch each of these is, or null if they are all its rows, in sequence. */
  int @Nullable [] rows();

  ColumnDataType typeOf(ExpressionContext argument);

  /** Of a type that {@link Vector#isPrimitive}. */
  Vector values(ExpressionContext argument);

  /** As Pinot's functions read it. It holds until the same argument is asked for again. */
  BlockValSet block(ExpressionContext argument);

  /** The most bytes that a text of the argument's dictionary has, if that is recorded. */
  default OptionalInt longestInDictionary(ExpressionContext argument) {
    return OptionalInt.empty();
  }

  static int[] pick(int[] values, int[] rows) {
    int[] picked = new int[rows.length];
    for (int i = 0; i < picked.length; i++) {
      picked[i] = values[rows[i]];
    }
    return picked;
  }

  /** The run of each row, from the position at which each run ends. */
  static int[] spread(int[] ends) {
    int[] runs = new int[ends[ends.length - 1]];
    for (int run = 0; run < ends.length - 1; run++) {
      runs[ends[run]] = 1;
    }
    for (int row = 1; row < runs.length; row++) {
      runs[row] += runs[row - 1];
    }
    return runs;
  }
}

package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses between two right rows of one key in an ASOF join. Of rows that tie on time, the greatest
 * wins, comparing the columns in order of their names, with null least. The order in which rows and
 * columns arrive depends on the plan; their values and names do not.
 */
final class NearerRow {
  private final SortKey time;

  private final int[] columnsByName;

  NearerRow(SortKey time, List<String> columns) {
    this.time = time;
    this.columnsByName =
        IntStream.range(0, columns.size())
            .boxed()
            .sorted(Comparator.comparing(columns::get))
            .mapToInt(column -> column)
            .toArray();
  }

  /** Whether a row takes the place of one that was read before it. */
  boolean replaces(Batch batch, int row, Batch earlier, int earlierRow) {
    if (!haveSameTime(batch, row, earlier, earlierRow)) {
      return true;
    }
    for (int column : columnsByName) {
      int order = compare(batch.column(column).get(row), earlier.column(column).get(earlierRow));
      if (order != 0) {
        return order > 0;
      }
    }
    return false;
  }

  boolean haveSameTime(Batch batch, int row, Batch other, int otherRow) {
    return batch.column(time.column()).compare(time, row, other.column(time.column()), otherRow)
        == 0;
  }

  @SuppressWarnings("unchecked")
  private static int compare(@Nullable Object a, @Nullable Object b) {
    if (a == null || b == null) {
      return Boolean.compare(a != null, b != null);
    }
    if (a instanceof BigDecimal x && b instanceof BigDecimal y && x.compareTo(y) == 0) {
      return Integer.compare(x.scale(), y.scale());
    }
    if (a instanceof Comparable<?> && a.getClass() == b.getClass()) {
      return ((Comparable<Object>) a).compareTo(b);
    }
    // Arrays and maps have no order in SQL, so any fixed one will do.
    return Arrays.deepToString(new Object[] {a}).compareTo(Arrays.deepToString(new Object[] {b}));
  }
}

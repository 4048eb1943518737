package io.pinotsorted.join.algorithm;

import io.pinotsorted.orderby.order.SortKey;
import java.math.BigDecimal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Chooses between two right rows of one key in an ASOF join. Of rows that tie on time, the greatest
 * wins, comparing column by column with null least. The order in which tied rows arrive depends on
 * the plan and on timing; their values do not.
 */
final class NearerRow {
  private final SortKey time;

  NearerRow(SortKey time) {
    this.time = time;
  }

  /** Whether a row takes the place of one that was read before it. */
  boolean replaces(@Nullable Object[] row, @Nullable Object[] earlier) {
    return !haveSameTime(row, earlier) || Arrays.compare(row, earlier, NearerRow::compare) > 0;
  }

  boolean haveSameTime(@Nullable Object[] row, @Nullable Object[] other) {
    return time.compare(row[time.column()], other[time.column()]) == 0;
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

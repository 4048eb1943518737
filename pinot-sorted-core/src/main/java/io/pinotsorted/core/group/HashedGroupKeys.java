package io.pinotsorted.core.group;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * Keys in any order. A row's number so far and its next key make one long, which is looked up to
 * give its next number. So no object is made for a row, and the loops run a column at a time.
 */
public final class HashedGroupKeys extends GroupKeys {
  /** A long and an int, in a table that is at least three eighths full. */
  private static final int ENTRY_BYTES = 32;

  private final Column[] columns;

  public HashedGroupKeys(int numKeys) {
    super(numKeys);
    columns = new Column[numKeys];
    Arrays.setAll(columns, column -> new Column());
  }

  @Override
  int[] number(Batch batch) {
    int[] groups = columns[0].numberValues(batch.column(0), batch.size());
    for (int column = 1; column < columns.length; column++) {
      columns[column].refine(groups, batch.column(column));
    }
    return groups;
  }

  @Override
  public long bytes() {
    return super.bytes() + (long) ENTRY_BYTES * Stream.of(columns).mapToInt(Column::size).sum();
  }

  /** Only all of them can be taken. */
  @Override
  public Batch take(int count) {
    Arrays.setAll(columns, column -> new Column());
    return super.take(count);
  }

  private static final class Column {
    private final Long2IntOpenHashMap numbers = newTable();
    private final Long2IntOpenHashMap pairs = newTable();

    /** Also has the null of a column of numbers. */
    private final Object2IntOpenHashMap<@Nullable Object> objects = new Object2IntOpenHashMap<>();

    Column() {
      objects.defaultReturnValue(-1);
    }

    int size() {
      return numValues() + pairs.size();
    }

    int[] numberValues(Vector values, int count) {
      int[] ids = new int[count];
      long[] longs = values instanceof NumberVector vector ? vector.values() : null;
      for (int row = 0; row < count; row++) {
        int known;
        int next = numValues();
        if (longs == null || values.isNull(row)) {
          known = objects.putIfAbsent(values.get(row), next);
        } else if (row > 0 && longs[row] == longs[row - 1] && !values.isNull(row - 1)) {
          known = ids[row - 1];
        } else {
          known = numbers.putIfAbsent(longs[row], next);
        }
        ids[row] = known < 0 ? next : known;
      }
      return ids;
    }

    /** Splits groups by a further key. An INT, such as a dictionary id, is its own number. */
    void refine(int[] groups, Vector values) {
      long[] ints =
          values.storedType() == ColumnDataType.INT ? ((NumberVector) values).values() : null;
      int[] ids = ints == null ? numberValues(values, groups.length) : groups;
      for (int row = 0; row < groups.length; row++) {
        long value =
            ints == null ? ids[row] : values.isNull(row) ? Long.MIN_VALUE : ints[row] & 0xFFFFFFFFL;
        int next = pairs.size();
        int known = pairs.putIfAbsent((long) groups[row] << Integer.SIZE | value, next);
        groups[row] = known < 0 ? next : known;
      }
    }

    private int numValues() {
      return numbers.size() + objects.size();
    }

    private static Long2IntOpenHashMap newTable() {
      Long2IntOpenHashMap table = new Long2IntOpenHashMap();
      table.defaultReturnValue(-1);
      return table;
    }
  }
}

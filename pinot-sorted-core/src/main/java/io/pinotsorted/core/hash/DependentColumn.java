package io.pinotsorted.core.hash;

import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.objects.ObjectArrayList;
import java.util.BitSet;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * A column of a key that has so far had one value for each key of the columns before it, as a name
 * has for an id. While that holds, its values are only compared, and never hashed.
 */
final class DependentColumn {
  private final LongArrayList numbers = new LongArrayList();
  private final BitSet nullNumbers = new BitSet();
  private final ObjectArrayList<@Nullable Object> objects = new ObjectArrayList<>();

  int size() {
    return numbers.size() + objects.size();
  }

  /** Without the objects. */
  long bytes() {
    return (long) Long.BYTES * numbers.elements().length + (long) Long.BYTES * objects.size();
  }

  /** Returns false at the first row whose id already has another value. Ids count up from 0. */
  boolean add(Vector values, int[] ids) {
    for (int row = 0; row < ids.length; row++) {
      if (ids[row] < size()) {
        if (!has(ids[row], values, row)) {
          return false;
        }
      } else if (values instanceof NumberVector own) {
        nullNumbers.set(numbers.size(), own.isNull(row));
        numbers.add(own.values()[row]);
      } else {
        objects.add(values.get(row));
      }
    }
    return true;
  }

  /** Makes absent the ids of the rows that have other values. */
  void find(Vector values, int[] ids) {
    for (int row = 0; row < ids.length; row++) {
      ids[row] = ids[row] >= 0 && has(ids[row], values, row) ? ids[row] : KeyTable.ABSENT;
    }
  }

  /** The value of each id. */
  Vector values() {
    if (numbers.isEmpty()) {
      Vector values = Vector.allocate(ColumnDataType.OBJECT, objects.size());
      IntStream.range(0, objects.size()).forEach(id -> values.set(id, objects.get(id)));
      return values;
    }
    Vector values = new NumberVector(ColumnDataType.LONG, numbers.toLongArray());
    nullNumbers.stream().forEach(values::setNull);
    return values;
  }

  private boolean has(int id, Vector values, int row) {
    if (values instanceof NumberVector own) {
      return id < numbers.size()
          && (own.isNull(row)
              ? nullNumbers.get(id)
              : numbers.getLong(id) == own.values()[row] && !nullNumbers.get(id));
    }
    return id < objects.size() && Objects.equals(objects.get(id), values.get(row));
  }
}

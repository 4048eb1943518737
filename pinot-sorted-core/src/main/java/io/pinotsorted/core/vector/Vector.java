package io.pinotsorted.core.vector;

import io.pinotsorted.core.order.SortKey;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** A fixed number of values of one stored type. Two vectors that meet have the same type. */
public abstract sealed class Vector permits NumberVector, ObjectVector {
  public static Vector allocate(ColumnDataType storedType, int size) {
    return switch (storedType) {
      case INT, LONG, FLOAT, DOUBLE -> new NumberVector(storedType, size);
      default -> new ObjectVector(size);
    };
  }

  /** The value as Pinot's rows hold it. */
  public abstract @Nullable Object get(int index);

  public abstract boolean isNull(int index);

  public abstract void setNull(int index);

  /** The same as {@code key.compare(get(index), other.get(otherIndex))}. */
  public abstract int compare(SortKey key, int index, Vector other, int otherIndex);

  /** {@code key.prefix(get(i))} for each value. The array may be shared: do not write to it. */
  public abstract long[] prefixes(SortKey key);

  /** Copies {@code count} values of {@code source} into a part that has not been written yet. */
  public abstract void copy(Vector source, int sourceIndex, int index, int count);

  /** A new vector of the values at {@code indexes}. */
  public abstract Vector pick(int[] indexes);

  /** An empty vector of the same type. */
  public abstract Vector allocateAlike(int size);

  /** Sets {@code rows[i][column] = get(indexes[i])} in new rows. */
  public abstract void fillRows(@Nullable Object[][] rows, int column, int[] indexes);
}

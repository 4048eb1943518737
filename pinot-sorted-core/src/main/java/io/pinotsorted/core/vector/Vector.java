package io.pinotsorted.core.vector;

import io.pinotsorted.core.order.SortKey;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * Values of one stored type. Its maker fills it in, and nobody writes to it once it is in a batch.
 * Two vectors that meet have the same type, or are INT and LONG, or FLOAT and DOUBLE.
 */
public abstract sealed class Vector implements Entries
    permits NumberVector, ObjectVector, DictionaryVector {
  private final ColumnDataType storedType;

  Vector(ColumnDataType storedType) {
    this.storedType = storedType;
  }

  public static Vector allocate(ColumnDataType storedType, int capacity) {
    return isPrimitive(storedType)
        ? new NumberVector(storedType, capacity)
        : new ObjectVector(storedType, capacity);
  }

  public static Vector[] allocate(ColumnDataType[] storedTypes, int capacity) {
    Vector[] vectors = new Vector[storedTypes.length];
    for (int i = 0; i < vectors.length; i++) {
      vectors[i] = allocate(storedTypes[i], capacity);
    }
    return vectors;
  }

  public static boolean isPrimitive(ColumnDataType storedType) {
    return switch (storedType) {
      case INT, LONG, FLOAT, DOUBLE -> true;
      default -> false;
    };
  }

  @Override
  public final ColumnDataType storedType() {
    return storedType;
  }

  @Override
  public abstract int capacity();

  /** The value as Pinot's rows hold it. */
  public abstract @Nullable Object get(int index);

  public abstract void set(int index, @Nullable Object value);

  /** Overwrites one value. */
  public abstract void put(int index, Vector source, int sourceIndex);

  public abstract boolean isNull(int index);

  /** For each of the first values, 1 if it is null, and otherwise 0. */
  public long[] nullFlags(int count) {
    long[] flags = new long[count];
    for (int i = 0; i < count; i++) {
      flags[i] = isNull(i) ? 1 : 0;
    }
    return flags;
  }

  public abstract void setNull(int index);

  /** The same as {@code key.compare(get(index), other.get(otherIndex))}. */
  public abstract int compare(SortKey key, int index, Vector other, int otherIndex);

  /** {@code key.prefix(get(i))} for the first values. The array may be shared, and longer. */
  public abstract long[] prefixes(SortKey key, int count);

  /**
   * Overwrites {@code count} values from {@code index} on with consecutive ones of {@code source}.
   */
  public abstract void copy(Vector source, int sourceIndex, int index, int count);

  /**
   * Fills a part that has not been written yet with the first {@code count} values that are picked.
   */
  public abstract void gather(Vector source, int[] picked, int index, int count);

  /**
   * Writes consecutive values of {@code source} to the given places, which have not been written
   * yet.
   */
  public abstract void scatter(Vector source, int sourceIndex, int[] places);

  /**
   * Adds each of the first values' {@code hashCode}, or nothing for a null, to its place in {@code
   * sums}.
   */
  public abstract void addHashCodes(int[] sums);

  /** Sets {@code rows[i][column] = get(i)} in a range of new rows. */
  public abstract void fillRows(@Nullable Object[][] rows, int from, int to, int column);

  /** A new vector of the values at {@code indexes}. */
  public Vector pick(int[] indexes) {
    Vector picked = allocate(storedType, indexes.length);
    picked.gather(this, indexes, 0, indexes.length);
    return picked;
  }

  /** A new vector that starts with {@code count} of these values. */
  public final Vector copyOf(int from, int count, int capacity) {
    Vector copy = allocate(storedType, capacity);
    copy.copy(this, from, 0, count);
    return copy;
  }
}

package io.pinotsorted.core.vector;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Numbers of any primitive type, each held as its {@link KeyPrefix}, so they compare as longs. */
public final class NumberVector extends Vector {
  private final ColumnDataType storedType;
  private final long[] values;
  private boolean @Nullable [] nulls;

  public NumberVector(ColumnDataType storedType, int size) {
    this.storedType = storedType;
    this.values = new long[size];
  }

  /** The backing array. It means nothing where the value is null. */
  public long[] values() {
    return values;
  }

  @Override
  public @Nullable Object get(int index) {
    if (isNull(index)) {
      return null;
    }
    long value = values[index];
    return switch (storedType) {
      case INT -> Integer.valueOf((int) value);
      case LONG -> Long.valueOf(value);
      case FLOAT -> Float.valueOf((float) KeyPrefix.toDouble(value));
      default -> Double.valueOf(KeyPrefix.toDouble(value));
    };
  }

  @Override
  public boolean isNull(int index) {
    return nulls != null && nulls[index];
  }

  @Override
  public void setNull(int index) {
    nulls()[index] = true;
  }

  private boolean[] nulls() {
    if (nulls == null) {
      nulls = new boolean[values.length];
    }
    return nulls;
  }

  @Override
  public int compare(SortKey key, int index, Vector other, int otherIndex) {
    NumberVector that = (NumberVector) other;
    if (isNull(index) || that.isNull(otherIndex)) {
      return key.compareNullness(isNull(index), that.isNull(otherIndex));
    }
    int result = Long.compare(values[index], that.values[otherIndex]);
    return key.ascending() ? result : -result;
  }

  @Override
  public long[] prefixes(SortKey key) {
    if (nulls == null && key.ascending()) {
      return values;
    }
    long[] prefixes = new long[values.length];
    for (int i = 0; i < prefixes.length; i++) {
      prefixes[i] = isNull(i) ? key.nullPrefix() : key.directed(values[i]);
    }
    return prefixes;
  }

  @Override
  public void copy(Vector source, int sourceIndex, int index, int count) {
    NumberVector that = (NumberVector) source;
    System.arraycopy(that.values, sourceIndex, values, index, count);
    if (that.nulls != null) {
      System.arraycopy(that.nulls, sourceIndex, nulls(), index, count);
    }
  }

  @Override
  public Vector pick(int[] indexes) {
    NumberVector picked = new NumberVector(storedType, indexes.length);
    for (int i = 0; i < indexes.length; i++) {
      picked.values[i] = values[indexes[i]];
      if (isNull(indexes[i])) {
        picked.setNull(i);
      }
    }
    return picked;
  }

  @Override
  public Vector allocateAlike(int size) {
    return new NumberVector(storedType, size);
  }

  @Override
  public void fillRows(@Nullable Object[][] rows, int column, int[] indexes) {
    for (int i = 0; i < indexes.length; i++) {
      rows[i][column] = get(indexes[i]);
    }
  }
}

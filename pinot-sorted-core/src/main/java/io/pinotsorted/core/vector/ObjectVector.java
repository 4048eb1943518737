package io.pinotsorted.core.vector;

import io.pinotsorted.core.order.SortKey;
import org.jspecify.annotations.Nullable;

/** Values that have no primitive form: strings, bytes, decimals, maps and arrays. */
public final class ObjectVector extends Vector {
  private final @Nullable Object[] values;

  ObjectVector(int size) {
    this.values = new Object[size];
  }

  /** The backing array. */
  public @Nullable Object[] values() {
    return values;
  }

  @Override
  public @Nullable Object get(int index) {
    return values[index];
  }

  @Override
  public boolean isNull(int index) {
    return values[index] == null;
  }

  @Override
  public void setNull(int index) {
    values[index] = null;
  }

  @Override
  public int compare(SortKey key, int index, Vector other, int otherIndex) {
    return key.compare(values[index], ((ObjectVector) other).values[otherIndex]);
  }

  @Override
  public long[] prefixes(SortKey key) {
    long[] prefixes = new long[values.length];
    for (int i = 0; i < prefixes.length; i++) {
      prefixes[i] = key.prefix(values[i]);
    }
    return prefixes;
  }

  @Override
  public void copy(Vector source, int sourceIndex, int index, int count) {
    System.arraycopy(((ObjectVector) source).values, sourceIndex, values, index, count);
  }

  @Override
  public Vector pick(int[] indexes) {
    ObjectVector picked = new ObjectVector(indexes.length);
    for (int i = 0; i < indexes.length; i++) {
      picked.values[i] = values[indexes[i]];
    }
    return picked;
  }

  @Override
  public Vector allocateAlike(int size) {
    return new ObjectVector(size);
  }

  @Override
  public void fillRows(@Nullable Object[][] rows, int column, int[] indexes) {
    for (int i = 0; i < indexes.length; i++) {
      rows[i][column] = values[indexes[i]];
    }
  }
}

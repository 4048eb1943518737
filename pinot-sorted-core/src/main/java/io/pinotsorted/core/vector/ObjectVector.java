package io.pinotsorted.core.vector;

import io.pinotsorted.core.order.SortKey;
import java.util.Objects;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Values that have no primitive form: strings, bytes, decimals, maps and arrays. */
public final class ObjectVector extends Vector {
  private final @Nullable Object[] values;

  ObjectVector(ColumnDataType storedType, int capacity) {
    super(storedType);
    this.values = new Object[capacity];
  }

  /** The backing array. */
  public @Nullable Object[] values() {
    return values;
  }

  @Override
  public int capacity() {
    return values.length;
  }

  @Override
  public @Nullable Object get(int index) {
    return values[index];
  }

  @Override
  public void set(int index, @Nullable Object value) {
    values[index] = value;
  }

  @Override
  public void put(int index, Vector source, int sourceIndex) {
    values[index] = source.get(sourceIndex);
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
    return key.compare(values[index], other.get(otherIndex));
  }

  @Override
  public long[] prefixes(SortKey key, int count) {
    long[] prefixes = new long[count];
    for (int i = 0; i < count; i++) {
      prefixes[i] = key.prefix(values[i]);
    }
    return prefixes;
  }

  @Override
  public void copy(Vector source, int sourceIndex, int index, int count) {
    if (source instanceof ObjectVector flat) {
      System.arraycopy(flat.values, sourceIndex, values, index, count);
    } else {
      for (int i = 0; i < count; i++) {
        values[index + i] = source.get(sourceIndex + i);
      }
    }
  }

  @Override
  public void gather(Vector source, int[] picked, int index, int count) {
    for (int i = 0; i < count; i++) {
      values[index + i] = source.get(picked[i]);
    }
  }

  @Override
  public void scatter(Vector source, int sourceIndex, int[] places) {
    for (int i = 0; i < places.length; i++) {
      values[places[i]] = source.get(sourceIndex + i);
    }
  }

  @Override
  public void addHashCodes(int[] sums) {
    for (int i = 0; i < sums.length; i++) {
      sums[i] += Objects.hashCode(values[i]);
    }
  }

  @Override
  public void fillRows(@Nullable Object[][] rows, int from, int to, int column) {
    for (int i = from; i < to; i++) {
      rows[i][column] = values[i];
    }
  }
}

package io.pinotsorted.core.vector;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import java.util.Arrays;
import java.util.Objects;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Numbers of any primitive type, each held as its {@link KeyPrefix}, so they compare as longs. */
public final class NumberVector extends Vector {
  private final long[] values;
  private boolean @Nullable [] nulls;

  public NumberVector(ColumnDataType storedType, int capacity) {
    this(storedType, new long[capacity]);
  }

  public NumberVector(ColumnDataType storedType, long[] values) {
    super(storedType);
    this.values = values;
  }

  /** Has {@code ints[i]} at {@code places[i]}. */
  public static NumberVector ofInts(int[] ints, int[] places) {
    long[] values = new long[ints.length];
    for (int i = 0; i < values.length; i++) {
      values[places[i]] = ints[i];
    }
    return new NumberVector(ColumnDataType.INT, values);
  }

  public static NumberVector ofInts(int[] ints) {
    long[] values = new long[ints.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = ints[i];
    }
    return new NumberVector(ColumnDataType.INT, values);
  }

  /** The backing array. It means nothing where the value is null. */
  public long[] values() {
    return values;
  }

  /** A range of an INT vector's values. */
  public int[] toInts(int from, int to) {
    int[] ints = new int[to - from];
    copyInts(from, to, ints);
    return ints;
  }

  /** Copies such a range to the start of an array. */
  public void copyInts(int from, int to, int[] into) {
    for (int i = 0; i < to - from; i++) {
      into[i] = (int) values[from + i];
    }
  }

  public boolean mayHoldNulls() {
    return nulls != null;
  }

  /** Makes null those of its first values that are null in {@code other}, and returns itself. */
  public NumberVector withNullsOf(Vector other, int count) {
    if (!(other instanceof NumberVector numbers)) {
      for (int i = 0; i < count; i++) {
        if (other.isNull(i)) {
          setNull(i);
        }
      }
    } else if (numbers.nulls != null) {
      boolean[] own = nulls();
      boolean[] theirs = numbers.nulls;
      for (int i = 0; i < count; i++) {
        own[i] |= theirs[i];
      }
    }
    return this;
  }

  /** Which of its first values are not null. */
  public int[] rowsWithValues(int count) {
    int[] rows = new int[count];
    int found = 0;
    for (int row = 0; row < count; row++) {
      rows[found] = row;
      found += isNull(row) ? 0 : 1;
    }
    return Arrays.copyOf(rows, found);
  }

  public boolean isWhole() {
    return storedType() == ColumnDataType.INT || storedType() == ColumnDataType.LONG;
  }

  public double getDouble(int index) {
    return isWhole() ? (double) values[index] : KeyPrefix.toDouble(values[index]);
  }

  @Override
  public int capacity() {
    return values.length;
  }

  @Override
  public @Nullable Object get(int index) {
    if (isNull(index)) {
      return null;
    }
    long value = values[index];
    return switch (storedType()) {
      case INT -> Integer.valueOf((int) value);
      case LONG -> Long.valueOf(value);
      case FLOAT -> Float.valueOf((float) KeyPrefix.toDouble(value));
      default -> Double.valueOf(KeyPrefix.toDouble(value));
    };
  }

  @Override
  public void set(int index, @Nullable Object value) {
    if (value == null) {
      setNull(index);
      return;
    }
    Number number = (Number) value;
    put(index, isWhole() ? number.longValue() : KeyPrefix.ofDouble(number.doubleValue()));
  }

  @Override
  public void put(int index, Vector source, int sourceIndex) {
    NumberVector that = (NumberVector) source;
    if (that.isNull(sourceIndex)) {
      setNull(index);
    } else {
      put(index, that.values[sourceIndex]);
    }
  }

  /** A value in the form of {@link #values}. */
  public void put(int index, long value) {
    values[index] = value;
    if (nulls != null) {
      nulls[index] = false;
    }
  }

  @Override
  public boolean isNull(int index) {
    return nulls != null && nulls[index];
  }

  @Override
  public void setNull(int index) {
    nulls()[index] = true;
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
  public long[] prefixes(SortKey key, int count) {
    if (nulls == null && key.ascending()) {
      return values;
    }
    long[] prefixes = new long[count];
    for (int i = 0; i < count; i++) {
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
    } else if (nulls != null) {
      Arrays.fill(nulls, index, index + count, false);
    }
  }

  @Override
  public void gather(Vector source, int[] picked, int index, int count) {
    NumberVector that = (NumberVector) source;
    long[] from = that.values;
    for (int i = 0; i < count; i++) {
      values[index + i] = from[picked[i]];
    }
    boolean[] fromNulls = that.nulls;
    if (fromNulls != null) {
      boolean[] own = nulls();
      for (int i = 0; i < count; i++) {
        own[index + i] = fromNulls[picked[i]];
      }
    }
  }

  @Override
  public void scatter(Vector source, int sourceIndex, int[] places) {
    NumberVector that = (NumberVector) source;
    long[] from = that.values;
    for (int i = 0; i < places.length; i++) {
      values[places[i]] = from[sourceIndex + i];
    }
    boolean[] fromNulls = that.nulls;
    if (fromNulls != null) {
      boolean[] own = nulls();
      for (int i = 0; i < places.length; i++) {
        own[places[i]] = fromNulls[sourceIndex + i];
      }
    }
  }

  @Override
  public void addHashCodes(int[] sums) {
    if (nulls != null || !isWhole()) {
      for (int i = 0; i < sums.length; i++) {
        sums[i] += Objects.hashCode(get(i));
      }
    } else if (storedType() == ColumnDataType.INT) {
      for (int i = 0; i < sums.length; i++) {
        sums[i] += (int) values[i];
      }
    } else {
      for (int i = 0; i < sums.length; i++) {
        sums[i] += Long.hashCode(values[i]);
      }
    }
  }

  @Override
  public void fillRows(@Nullable Object[][] rows, int from, int to, int column) {
    // A loop for each type, so that none decides the type again for each value.
    if (nulls != null || storedType() == ColumnDataType.FLOAT) {
      for (int i = from; i < to; i++) {
        rows[i][column] = get(i);
      }
    } else if (storedType() == ColumnDataType.INT) {
      for (int i = from; i < to; i++) {
        rows[i][column] = (int) values[i];
      }
    } else if (storedType() == ColumnDataType.LONG) {
      for (int i = from; i < to; i++) {
        rows[i][column] = values[i];
      }
    } else {
      for (int i = from; i < to; i++) {
        rows[i][column] = KeyPrefix.toDouble(values[i]);
      }
    }
  }

  private boolean[] nulls() {
    if (nulls == null) {
      nulls = new boolean[values.length];
    }
    return nulls;
  }
}

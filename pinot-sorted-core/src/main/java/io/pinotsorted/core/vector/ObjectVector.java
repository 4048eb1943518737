package io.pinotsorted.core.vector;

import io.pinotsorted.core.order.SortKey;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/** Values that have no primitive form: strings, bytes, decimals, maps and arrays. */
public final class ObjectVector extends Vector {
  private final @Nullable Object[] values;

  /** Negative if it is not known. */
  private volatile long evenSize = -1;

  ObjectVector(ColumnDataType storedType, int capacity) {
    super(storedType);
    this.values = new Object[capacity];
  }

  /**
   * Adds its first values to a tally, and returns the size of the largest. That takes a cache miss
   * for each, so values that are about one size are measured once, however often they are copied.
   */
  public long addTo(ValueTally tally, int count) {
    long widest = evenSize;
    if (widest >= 0) {
      tally.addSmall(count, widest);
      return widest;
    }
    widest = 0;
    long sum = 0;
    for (int row = 0; row < count; row++) {
      long size = tally.add(values[row]);
      widest = Math.max(widest, size);
      sum += size;
    }
    if (count == values.length && widest < ValueTally.LARGE && widest * count <= 2 * sum) {
      evenSize = widest;
    }
    return widest;
  }

  /** For a maker that has copied all of its values from these. */
  void copiedFrom(List<Entries> sources) {
    LongSummaryStatistics sizes =
        sources.stream()
            .mapToLong(it -> it instanceof ObjectVector objects ? objects.evenSize : -1)
            .summaryStatistics();
    evenSize = sizes.getMin() >= 0 && sizes.getMax() <= 2 * sizes.getMin() ? sizes.getMax() : -1;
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

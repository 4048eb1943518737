package io.pinotsorted.core.stream;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.stream.IntStream;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The values of a stream's leading key that its reader wants: closed ranges in the stream's
 * direction, of which the last may have no end. It is immutable.
 *
 * <pre>
 *   [3 3]   [17 20]   [41 ...      A join that has seen the other side's rows up to 41 wants
 *                                  their partners, and cannot yet say what it wants after them.
 * </pre>
 */
public final class KeyRanges {
  public static final KeyRanges ALL =
      new Builder(new SortKey(0, DataType.LONG, true, true)).build(true);

  private final SortKey key;
  private final Vector lows;
  private final Vector highs;
  private final int size;
  private final boolean endless;

  /** Takes ranges in the order of their starts, and joins those that overlap. */
  public static final class Builder {
    private final SortKey key;
    private Vector lows;
    private Vector highs;
    private int size;

    /** Numbers are kept in the wider type of their kind, so a range may reach past an INT's. */
    public Builder(SortKey leading) {
      key = leading.at(0, SortKey.widen(leading.storedType()));
      lows = Vector.allocate(ColumnDataType.fromDataTypeSV(key.storedType()), 1);
      highs = Vector.allocate(lows.storedType(), 1);
    }

    public void add(Vector from, int fromIndex, Vector to, int toIndex) {
      if (size == 0 || from.compare(key, fromIndex, highs, size - 1) > 0) {
        if (size == lows.capacity()) {
          lows = lows.copyOf(0, size, 2 * size);
          highs = highs.copyOf(0, size, 2 * size);
        }
        lows.copy(from, fromIndex, size, 1);
        highs.copy(to, toIndex, size++, 1);
      } else if (to.compare(key, toIndex, highs, size - 1) > 0) {
        highs.copy(to, toIndex, size - 1, 1);
      }
    }

    /** If {@code endless}, all after the last range is wanted too; with no range, everything. */
    public KeyRanges build(boolean endless) {
      return new KeyRanges(this, endless);
    }
  }

  private KeyRanges(Builder built, boolean endless) {
    this.key = built.key;
    this.lows = built.lows;
    this.highs = built.highs;
    this.size = built.size;
    this.endless = endless;
  }

  /** What a skip to {@code place} leaves. */
  public static KeyRanges from(KeyOrder order, Key place) {
    if (place.size() == 0) {
      return ALL;
    }
    Builder ranges = new Builder(order.key(0));
    Vector start = Vector.allocate(ranges.lows.storedType(), 1);
    start.set(0, place.get(0));
    ranges.add(start, 0, start, 0);
    return ranges.build(true);
  }

  public SortKey key() {
    return key;
  }

  public int size() {
    return size;
  }

  public boolean isAll() {
    return endless && size == 0;
  }

  public boolean isEndless() {
    return endless;
  }

  /** Whether the ranges can be compared with a stream's leading key, and run the same way. */
  public boolean suits(KeyOrder order) {
    return isAll() || (!order.isNone() && new Builder(order.key(0)).key.equals(key));
  }

  public @Nullable Object start(int range) {
    return lows.get(range);
  }

  /** A row for each range: its start and its end. */
  public Batch toBatch() {
    return new Batch(new Vector[] {lows, highs}, size);
  }

  /** Whether it is a list of single values. */
  public boolean isPoints() {
    return !endless
        && IntStream.range(0, size).allMatch(range -> lows.compare(key, range, highs, range) == 0);
  }

  /** The first range that does not end before {@code value}, or else {@link #size}. */
  public int firstReaching(@Nullable Object value) {
    return Gallop.endOfRun(0, withEnds(), range -> key.compare(highs.get(range), value) < 0);
  }

  /** Whether any value from {@code first} to {@code last} is wanted. */
  public boolean overlaps(@Nullable Object first, @Nullable Object last) {
    int range = firstReaching(first);
    return isAll() || (range < size && key.compare(start(range), last) <= 0);
  }

  /** The wanted rows of a batch in {@code order}. What is dropped still shows as progress. */
  public Batch keep(Batch batch, KeyOrder order) {
    if (isAll() || batch.isEmpty()) {
      return batch;
    }
    Vector values = batch.column(order.key(0).column());
    if (wantsAllFrom(batch.extent(order).least())) {
      return batch;
    }
    IntArrayList kept = new IntArrayList();
    for (int from = 0, to; from < batch.size(); from = to) {
      to = order.isRanged() ? from + 1 : batch.size();
      while (to < batch.size() && values.compare(key, to - 1, values, to) <= 0) {
        to++;
      }
      keepOfRun(values, from, to, kept);
    }
    return kept.size() == batch.size()
        ? batch
        : batch.pick(kept.toIntArray()).withBound(order.reachedBy(batch));
  }

  /** Whether no key from {@code place} on is left out. */
  public boolean wantsAllFrom(Key place) {
    return isAll()
        || (endless && place.size() > 0 && key.compare(start(size - 1), place.get(0)) <= 0);
  }

  /** Adds the wanted ones of some rows that are in order. */
  private void keepOfRun(Vector values, int start, int end, IntArrayList kept) {
    for (int row = start, range = 0; row < end; range++) {
      int first = row;
      int reaching =
          Gallop.endOfRun(range, withEnds(), it -> highs.compare(key, it, values, first) < 0);
      if (reaching == size) {
        break;
      }
      range = reaching;
      int from = Gallop.endOfRun(row, end, it -> values.compare(key, it, lows, reaching) < 0);
      row =
          reaching == withEnds()
              ? end
              : Gallop.endOfRun(from, end, it -> values.compare(key, it, highs, reaching) <= 0);
      for (int wanted = from; wanted < row; wanted++) {
        kept.add(wanted);
      }
    }
  }

  /** What both want. */
  public KeyRanges and(KeyRanges other) {
    if (other.includes(this)) {
      return this;
    }
    if (includes(other)) {
      return other;
    }
    Builder both = new Builder(key);
    for (int own = 0, theirs = 0; own < size && theirs < other.size; ) {
      boolean startsLater = lows.compare(key, own, other.lows, theirs) > 0;
      Vector from = startsLater ? lows : other.lows;
      int fromIndex = startsLater ? own : theirs;
      if (own == withEnds() && theirs == other.withEnds()) {
        both.add(from, fromIndex, from, fromIndex);
        break;
      }
      boolean endsFirst =
          theirs == other.withEnds()
              || (own < withEnds() && highs.compare(key, own, other.highs, theirs) < 0);
      Vector to = endsFirst ? highs : other.highs;
      int toIndex = endsFirst ? own++ : theirs++;
      if (from.compare(key, fromIndex, to, toIndex) <= 0) {
        both.add(from, fromIndex, to, toIndex);
      }
    }
    return both.build(endless && other.endless);
  }

  /** Whether all that {@code other} wants lies in the range that has no end. */
  public boolean includes(KeyRanges other) {
    return isAll()
        || (endless && other.size > 0 && lows.compare(key, size - 1, other.lows, 0) <= 0);
  }

  /** What either wants. */
  public KeyRanges or(KeyRanges other) {
    if (isAll() || other.isAll()) {
      return ALL;
    }
    Builder either = new Builder(key);
    for (int own = 0, theirs = 0; own < size || theirs < other.size; ) {
      boolean ownFirst =
          theirs == other.size || (own < size && lows.compare(key, own, other.lows, theirs) < 0);
      KeyRanges source = ownFirst ? this : other;
      int range = ownFirst ? own++ : theirs++;
      either.add(source.lows, range, source.highs, range);
      if (range == source.withEnds()) {
        return either.build(true);
      }
    }
    return either.build(false);
  }

  /** How many ranges have an end. */
  private int withEnds() {
    return endless ? size - 1 : size;
  }
}

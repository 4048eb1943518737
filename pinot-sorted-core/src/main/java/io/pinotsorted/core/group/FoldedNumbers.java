package io.pinotsorted.core.group;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.booleans.BooleanArrays;
import it.unimi.dsi.fastutil.doubles.DoubleArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;

/** A number for each group. It compares and adds exactly as Pinot's functions do. */
final class FoldedNumbers implements Combiner {
  /** The doubles far around it are the whole numbers. */
  private static final double UNITS = 0x1.8p52;

  private final Fold fold;
  private final boolean startsNull;
  private final boolean everyGroupHasARow;
  private long[] longs = {};
  private double[] doubles = {};
  private boolean[] seen = {};
  private int size;
  private boolean allSeen = true;

  /**
   * If {@code startsNull}, a group that has had no value is null. If {@code everyGroupHasARow}, it
   * has one among the values that first name it.
   */
  FoldedNumbers(Fold fold, boolean startsNull, boolean everyGroupHasARow) {
    this.everyGroupHasARow = everyGroupHasARow;
    this.fold = fold;
    this.startsNull = startsNull;
  }

  /** Counts each row in its group. */
  void count(int[] groups, int numGroups) {
    growTo(numGroups);
    long[] counts = longs;
    if (numGroups == 1) {
      counts[0] += groups.length;
      return;
    }
    for (int group : groups) {
      counts[group]++;
    }
  }

  @Override
  public void add(int[] groups, int numGroups, Batch partials, int column) {
    if (fold == Fold.COUNT.ofPartials() && partials.isOnes(column)) {
      int before = size;
      count(groups, numGroups);
      Arrays.fill(seen, before, size, true);
    } else {
      add(groups, numGroups, partials.column(column));
    }
  }

  void add(int[] groups, int numGroups, Vector values) {
    NumberVector numbers = (NumberVector) values;
    if (numbers.mayHoldNulls()) {
      allSeen = false;
      int[] rows = numbers.rowsWithValues(groups.length);
      addValues(Arguments.pick(groups, rows), numGroups, (NumberVector) values.pick(rows));
    } else {
      addValues(groups, numGroups, numbers);
    }
  }

  /** A partial result of these functions is also the final one. */
  @Override
  public Vector take(int count, boolean finish) {
    growTo(count);
    boolean handsOver = fold.isWhole() && count == longs.length;
    long[] taken =
        handsOver ? longs : fold.isWhole() ? Arrays.copyOf(longs, count) : new long[count];
    for (int group = 0; group < count && !fold.isWhole(); group++) {
      taken[group] = KeyPrefix.ofDouble(doubles[group]);
    }
    Vector values =
        new NumberVector(fold.isWhole() ? ColumnDataType.LONG : ColumnDataType.DOUBLE, taken);
    for (int group = 0; group < count && startsNull && !(everyGroupHasARow && allSeen); group++) {
      if (!seen[group]) {
        values.setNull(group);
      }
    }
    size -= count;
    if (handsOver) {
      longs = LongArrays.EMPTY_ARRAY;
      return values;
    }
    Object state = fold.isWhole() ? longs : doubles;
    System.arraycopy(state, count, state, 0, size);
    System.arraycopy(seen, count, seen, 0, size);
    return values;
  }

  @Override
  public long bytes() {
    return (Long.BYTES + 1L) * seen.length;
  }

  private void addValues(int[] groups, int numGroups, NumberVector values) {
    boolean newAreSeen = everyGroupHasARow && allSeen && values.isWhole();
    int before = size;
    growTo(numGroups);
    if (numGroups == 1 && values.isWhole() && groups.length > 0) {
      // In a register, as each row would otherwise wait for the store of the one before.
      seen[0] = true;
      long[] result = {fold.ofWholeNumbers(values.values(), 0, groups.length)};
      foldValues(fold.ofPartials(), new int[1], result, fold.isWhole());
      return;
    }
    if (newAreSeen) {
      Arrays.fill(seen, before, size, true);
    } else if (startsNull) {
      see(groups, values);
    }
    foldValues(fold, groups, values.values(), values.isWhole());
  }

  private void foldValues(Fold how, int[] groups, long[] values, boolean whole) {
    if (how == Fold.COUNT) {
      count(groups, size);
    } else if (how.isWhole()) {
      foldLongs(how, groups, values);
    } else {
      foldDoubles(groups, values, whole);
    }
  }

  private void see(int[] groups, NumberVector values) {
    // No double is less or greater than NaN, so only a first value can be it.
    boolean startsAtFirst = fold.picksOneValue() && !values.isWhole();
    for (int row = 0; row < groups.length; row++) {
      if (startsAtFirst && !seen[groups[row]]) {
        doubles[groups[row]] = values.getDouble(row);
      }
      seen[groups[row]] = true;
    }
  }

  private void foldLongs(Fold how, int[] groups, long[] values) {
    long[] state = longs;
    switch (how) {
      case LEAST_LONG -> {
        for (int row = 0; row < groups.length; row++) {
          state[groups[row]] = Math.min(state[groups[row]], values[row]);
        }
      }
      case GREATEST_LONG -> {
        for (int row = 0; row < groups.length; row++) {
          state[groups[row]] = Math.max(state[groups[row]], values[row]);
        }
      }
      default -> {
        for (int row = 0; row < groups.length; row++) {
          state[groups[row]] = ExactSum.add(state[groups[row]], values[row]);
        }
      }
    }
  }

  private void foldDoubles(int[] groups, long[] values, boolean whole) {
    double[] state = doubles;
    if (fold == Fold.SUM) {
      for (int row = 0; row < groups.length; row++) {
        state[groups[row]] += whole ? toDouble(values[row]) : KeyPrefix.toDouble(values[row]);
      }
      return;
    }
    boolean least = fold == Fold.LEAST;
    for (int row = 0; row < groups.length; row++) {
      double value = whole ? toDouble(values[row]) : KeyPrefix.toDouble(values[row]);
      if (least ? value < state[groups[row]] : value > state[groups[row]]) {
        state[groups[row]] = value;
      }
    }
  }

  /**
   * The same as a cast. The processor's own conversion waits for the last value of its register,
   * which makes these loops nearly three times slower, so a small number is added to a double's
   * bits.
   */
  private static double toDouble(long value) {
    return value == (int) value
        ? Double.longBitsToDouble(Double.doubleToRawLongBits(UNITS) + value) - UNITS
        : (double) value;
  }

  private void growTo(int numGroups) {
    if (numGroups <= size) {
      return;
    }
    seen = BooleanArrays.grow(seen, numGroups, size);
    Arrays.fill(seen, size, numGroups, false);
    if (fold.isWhole()) {
      boolean fresh = longs.length == 0;
      longs = fresh ? new long[numGroups] : LongArrays.grow(longs, numGroups, size);
      long start =
          fold == Fold.LEAST_LONG
              ? Long.MAX_VALUE
              : fold == Fold.GREATEST_LONG ? Long.MIN_VALUE : 0;
      if (start != 0 || !fresh) {
        Arrays.fill(longs, size, numGroups, start);
      }
    } else {
      doubles = DoubleArrays.grow(doubles, numGroups, size);
      Arrays.fill(doubles, size, numGroups, startOfDoubles());
    }
    size = numGroups;
  }

  private double startOfDoubles() {
    return switch (fold) {
      case LEAST -> Double.POSITIVE_INFINITY;
      case GREATEST -> Double.NEGATIVE_INFINITY;
      // Adding to -0.0 changes no value, not even -0.0.
      default -> startsNull ? -0.0 : 0.0;
    };
  }
}

package io.pinotsorted.core.stream;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.pinot.common.utils.DataSchema.ColumnDataType;
import org.jspecify.annotations.Nullable;

/**
 * The order of whole rows, under any number of keys. A stream keeps it row by row or, if it {@link
 * #isRanged}, only from one bound to the next.
 */
public final class KeyOrder {
  /** Rows in any sequence are in this order. */
  public static final KeyOrder NONE = new KeyOrder(List.of());

  private final SortKey[] keys;
  private final boolean ranged;

  public KeyOrder(List<SortKey> keys) {
    this(keys, false);
  }

  public KeyOrder(List<SortKey> keys, boolean ranged) {
    this.keys = keys.toArray(new SortKey[0]);
    this.ranged = ranged && !keys.isEmpty();
  }

  /** Whether rows in {@code actual} order are also in {@code wanted} order, which has some key. */
  public static boolean satisfies(List<SortKey> actual, List<SortKey> wanted) {
    List<SortKey> have = withoutRepeats(actual);
    List<SortKey> need = withoutRepeats(wanted);
    return !need.isEmpty()
        && need.size() <= have.size()
        && need.equals(have.subList(0, need.size()));
  }

  /** A second key on the same column never decides anything. */
  public static List<SortKey> withoutRepeats(List<SortKey> order) {
    Set<Integer> seen = new HashSet<>();
    return order.stream().filter(key -> seen.add(key.column())).toList();
  }

  public List<SortKey> keys() {
    return List.of(keys);
  }

  public SortKey key(int index) {
    return keys[index];
  }

  public int size() {
    return keys.length;
  }

  public boolean isNone() {
    return keys.length == 0;
  }

  /** Whether rows come in any sequence, except that none precedes an earlier bound. */
  public boolean isRanged() {
    return ranged;
  }

  public KeyOrder ranged() {
    return new KeyOrder(keys(), true);
  }

  public KeyOrder sorted() {
    return new KeyOrder(keys());
  }

  /** On no more than its first keys. */
  public KeyOrder first(int count) {
    return new KeyOrder(keys().subList(0, Math.min(count, keys.length)), ranged);
  }

  /** On how many leading keys both orders sort their rows alike. */
  public int commonKeys(KeyOrder other) {
    if (ranged || other.ranged) {
      return 0;
    }
    int mismatch = Arrays.mismatch(keys, other.keys);
    return mismatch < 0 ? keys.length : mismatch;
  }

  /** Whether rows with this leading prefix all tie. Null shares its prefix with one LONG. */
  public boolean isWholeKey(long prefix) {
    return keys.length == 1
        && KeyPrefix.isExact(keys[0].storedType())
        && prefix != keys[0].nullPrefix();
  }

  /** Negative if the first row comes before the second. */
  public int compare(Batch batch, int row, Batch other, int otherRow) {
    return compare(0, keys.length, batch, row, other, otherRow);
  }

  /** The same, on the keys from {@code fromKey} up to {@code toKey}. */
  public int compare(int fromKey, int toKey, Batch batch, int row, Batch other, int otherRow) {
    for (int i = fromKey; i < toKey; i++) {
      SortKey key = keys[i];
      int result =
          batch.column(key.column()).compare(key, row, other.column(key.column()), otherRow);
      if (result != 0) {
        return result;
      }
    }
    return 0;
  }

  /** Whether a row precedes the place that {@code key} names. */
  public boolean isBefore(Batch batch, int row, Key key) {
    return compare(keyAt(batch, row), key) < 0;
  }

  /** Negative if {@code a} is the earlier place. */
  public int compare(Key a, Key b) {
    for (int i = 0; i < Math.min(a.size(), b.size()); i++) {
      int result = keys[i].compare(a.get(i), b.get(i));
      if (result != 0) {
        return result;
      }
    }
    return Integer.compare(a.size(), b.size());
  }

  public Key later(Key a, Key b) {
    return compare(a, b) < 0 ? b : a;
  }

  public Key keyAt(Batch batch, int row) {
    return keyAt(batch, row, keys.length);
  }

  Key keyAt(Batch batch, int row, int numKeys) {
    @Nullable Object[] values = new Object[numKeys];
    for (int i = 0; i < values.length; i++) {
      values[i] = batch.column(keys[i].column()).get(row);
    }
    return Key.of(values);
  }

  /** The furthest place that a batch shows its stream to have reached. */
  public Key reachedBy(Batch batch) {
    Key last = batch.isEmpty() || ranged ? Key.START : keyAt(batch, batch.size() - 1);
    return later(last, batch.bound());
  }

  /** Use {@link Batch#extent}, which remembers it. */
  Batch.Extent extentOf(Batch batch) {
    if (!ranged) {
      return new Batch.Extent(this, keyAt(batch, 0), keyAt(batch, batch.size() - 1));
    }
    long[] prefixes = batch.prefixes(keys[0]);
    long low = prefixes[0];
    long high = low;
    for (int row = 1; row < batch.size(); row++) {
      low = Math.min(low, prefixes[row]);
      high = Math.max(high, prefixes[row]);
    }
    return new Batch.Extent(this, outermost(batch, low, -1), outermost(batch, high, 1));
  }

  /** Of the rows with this prefix, the first key if {@code sign} is -1, and the last if it is 1. */
  private Key outermost(Batch batch, long prefix, int sign) {
    long[] prefixes = batch.prefixes(keys[0]);
    if (isWholeKey(prefix)) {
      NumberVector value =
          new NumberVector(
              batch.column(keys[0].column()).storedType(), new long[] {keys[0].directed(prefix)});
      return Key.of(new Object[] {value.get(0)});
    }
    int best = -1;
    for (int row = 0; row < batch.size(); row++) {
      if (prefixes[row] == prefix
          && (best < 0 || Integer.signum(compare(batch, row, batch, best)) == sign)) {
        best = row;
      }
    }
    return keyAt(batch, best);
  }

  /**
   * One row that compares as {@code key} does. Only the columns that it has values for may be read.
   */
  public Batch asRow(Key key) {
    int width = 0;
    for (int i = 0; i < key.size(); i++) {
      width = Math.max(width, keys[i].column() + 1);
    }
    Vector[] columns = new Vector[width];
    for (int i = 0; i < key.size(); i++) {
      Vector value = Vector.allocate(ColumnDataType.fromDataTypeSV(keys[i].storedType()), 1);
      value.set(0, key.get(i));
      columns[keys[i].column()] = value;
    }
    return new Batch(columns, 1);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyOrder that
        && ranged == that.ranged
        && Arrays.equals(keys, that.keys);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(keys);
  }

  @Override
  public String toString() {
    return Arrays.toString(keys) + (ranged ? " in ranges" : "");
  }
}

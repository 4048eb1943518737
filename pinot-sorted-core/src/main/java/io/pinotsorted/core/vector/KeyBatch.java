package io.pinotsorted.core.vector;

import io.pinotsorted.core.order.SortKey;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.apache.pinot.core.common.Block;

/** Documents of one segment with their sort keys. Immutable, so other threads may read it. */
public final class KeyBatch implements Block {
  private final int[] docs;
  private final Vector[] keys;

  public KeyBatch(int[] docs, int numKeys, IntFunction<Vector> keyAt) {
    this.docs = docs;
    this.keys = new Vector[numKeys];
    Arrays.setAll(keys, keyAt);
  }

  public static KeyBatch concat(List<KeyBatch> parts) {
    KeyBatch first = parts.get(0);
    if (parts.size() == 1) {
      return first;
    }
    KeyBatch whole = first.allocateAlike(parts.stream().mapToInt(KeyBatch::size).sum());
    int index = 0;
    for (KeyBatch part : parts) {
      whole.copy(part, 0, index, part.size());
      index += part.size();
    }
    return whole;
  }

  public int size() {
    return docs.length;
  }

  /** The backing array: do not write to it. */
  public int[] docs() {
    return docs;
  }

  public Vector key(int key) {
    return keys[key];
  }

  /** Compares two rows on the keys from {@code fromKey} up to {@code toKey}. */
  public int compare(
      SortKey[] order, int fromKey, int toKey, int row, KeyBatch other, int otherRow) {
    for (int key = fromKey; key < toKey; key++) {
      int result = keys[key].compare(order[key], row, other.keys[key], otherRow);
      if (result != 0) {
        return result;
      }
    }
    return 0;
  }

  public KeyBatch pick(int[] rows) {
    int[] picked = new int[rows.length];
    for (int i = 0; i < rows.length; i++) {
      picked[i] = docs[rows[i]];
    }
    return new KeyBatch(picked, keys.length, key -> keys[key].pick(rows));
  }

  public KeyBatch where(IntPredicate keepsRow) {
    IntArrayList rows = new IntArrayList();
    for (int row = 0; row < size(); row++) {
      if (keepsRow.test(row)) {
        rows.add(row);
      }
    }
    return rows.size() == size() ? this : pick(rows.toIntArray());
  }

  public KeyBatch slice(int from, int to) {
    if (from == 0 && to == size()) {
      return this;
    }
    KeyBatch slice = allocateAlike(to - from);
    slice.copy(this, from, 0, to - from);
    return slice;
  }

  public KeyBatch reversed() {
    int[] rows = new int[size()];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = rows.length - 1 - i;
    }
    return pick(rows);
  }

  private KeyBatch allocateAlike(int size) {
    return new KeyBatch(new int[size], keys.length, key -> keys[key].allocateAlike(size));
  }

  private void copy(KeyBatch source, int sourceRow, int row, int count) {
    System.arraycopy(source.docs, sourceRow, docs, row, count);
    for (int key = 0; key < keys.length; key++) {
      keys[key].copy(source.keys[key], sourceRow, row, count);
    }
  }
}

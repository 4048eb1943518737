package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.vector.NumberVector;
import io.pinotsorted.core.vector.Vector;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** Compares and hashes the keys of a left row and a right row, which sit in different columns. */
final class KeyPairs {
  private final SortKey[] left;
  private final SortKey[] right;
  private final boolean[] nullSafe;
  private final boolean tieMeansEqual;

  KeyPairs(List<SortKey> left, List<SortKey> right) {
    this(left, right, Set.of());
  }

  KeyPairs(List<SortKey> left, List<SortKey> right, Set<Integer> nullSafeKeys) {
    this.nullSafe = new boolean[left.size()];
    nullSafeKeys.forEach(key -> nullSafe[key] = true);
    this.left = left.toArray(new SortKey[0]);
    this.right = right.toArray(new SortKey[0]);
    this.tieMeansEqual = left.stream().noneMatch(key -> key.storedType() == DataType.BIG_DECIMAL);
  }

  /** The right side's keys, paired with themselves. */
  KeyPairs rightWithRight() {
    return new KeyPairs(List.of(right), List.of(right));
  }

  boolean isEmpty() {
    return left.length == 0;
  }

  /** Decimals such as 1.0 and 1.00 tie in order, but Pinot's hash join keeps them apart. */
  boolean tieMeansEqual() {
    return tieMeansEqual;
  }

  /** Negative if the left row comes first. */
  int compare(Batch leftBatch, int leftRow, Batch rightBatch, int rightRow) {
    for (int i = 0; i < left.length; i++) {
      int result =
          leftBatch
              .column(left[i].column())
              .compare(left[i], leftRow, rightBatch.column(right[i].column()), rightRow);
      if (result != 0) {
        return result;
      }
    }
    return 0;
  }

  /** Null equals null here. */
  boolean areEqual(Batch leftBatch, int leftRow, Batch rightBatch, int rightRow) {
    for (int i = 0; i < left.length; i++) {
      Vector a = leftBatch.column(left[i].column());
      Vector b = rightBatch.column(right[i].column());
      if (a instanceof NumberVector
          ? a.compare(left[i], leftRow, b, rightRow) != 0
          : !Objects.equals(a.get(leftRow), b.get(rightRow))) {
        return false;
      }
    }
    return true;
  }

  boolean leftHasNull(Batch batch, int row) {
    return hasNull(left, batch, row);
  }

  boolean rightHasNull(Batch batch, int row) {
    return hasNull(right, batch, row);
  }

  int hashLeft(Batch batch, int row) {
    return hash(left, batch, row);
  }

  int hashRight(Batch batch, int row) {
    return hash(right, batch, row);
  }

  /** A null that matches nothing. */
  private boolean hasNull(SortKey[] keys, Batch batch, int row) {
    for (int key = 0; key < keys.length; key++) {
      if (!nullSafe[key] && batch.column(keys[key].column()).isNull(row)) {
        return true;
      }
    }
    return false;
  }

  /** Numbers hash as they are held, which is the same for an INT and the LONG that it equals. */
  private static int hash(SortKey[] keys, Batch batch, int row) {
    long hash = 0;
    for (SortKey key : keys) {
      Vector values = batch.column(key.column());
      long part =
          values instanceof NumberVector numbers && !numbers.isNull(row)
              ? numbers.values()[row]
              : Objects.hashCode(values.get(row));
      hash = HashCommon.mix(hash + part);
    }
    return (int) hash;
  }
}

package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.order.KeyPrefix;
import io.pinotsorted.core.order.SortKey;
import it.unimi.dsi.fastutil.HashCommon;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Compares and hashes the keys of a left row and a right row, which sit in different columns. */
final class KeyPairs {
  private final SortKey[] left;
  private final SortKey[] right;

  KeyPairs(List<SortKey> left, List<SortKey> right) {
    this.left = left.toArray(new SortKey[0]);
    this.right = right.toArray(new SortKey[0]);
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
    return Arrays.stream(left).noneMatch(key -> key.storedType() == DataType.BIG_DECIMAL);
  }

  /** Negative if the left row comes first. */
  int compare(@Nullable Object[] leftRow, @Nullable Object[] rightRow) {
    for (int i = 0; i < left.length; i++) {
      int result = left[i].compare(leftRow[left[i].column()], rightRow[right[i].column()]);
      if (result != 0) {
        return result;
      }
    }
    return 0;
  }

  /** Null equals null here. */
  boolean areEqual(@Nullable Object[] leftRow, @Nullable Object[] rightRow) {
    for (int i = 0; i < left.length; i++) {
      Object a = leftRow[left[i].column()];
      Object b = rightRow[right[i].column()];
      if (!Objects.equals(a, b) && (a instanceof BigDecimal || left[i].compare(a, b) != 0)) {
        return false;
      }
    }
    return true;
  }

  boolean rightHasNull(@Nullable Object[] rightRow) {
    for (SortKey key : right) {
      if (rightRow[key.column()] == null) {
        return true;
      }
    }
    return false;
  }

  int hashLeft(@Nullable Object[] leftRow) {
    return hash(left, leftRow);
  }

  int hashRight(@Nullable Object[] rightRow) {
    return hash(right, rightRow);
  }

  /** Numbers hash by prefix, which an INT shares with the LONG that it equals. */
  private static int hash(SortKey[] keys, @Nullable Object[] row) {
    long hash = 0;
    for (SortKey key : keys) {
      Object value = row[key.column()];
      long part = KeyPrefix.isExact(key.storedType()) ? key.prefix(value) : Objects.hashCode(value);
      hash = HashCommon.mix(hash + part);
    }
    return (int) hash;
  }
}

package io.pinotsorted.core.group;

import io.pinotsorted.core.stream.Batch;
import io.pinotsorted.core.stream.Key;
import io.pinotsorted.core.stream.KeyOrder;
import io.pinotsorted.core.stream.RunStarts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Keys that arrive in order, so that each is compared with the one before and none is hashed. */
final class SortedGroupKeys extends GroupKeys {
  private final KeyOrder order;
  private final boolean tiesMayDiffer;

  /** Among the keys that tie with the last, the place of each. Only decimals need it. */
  private final Map<List<@Nullable Object>, Integer> tied = new HashMap<>();

  private final RunStarts runs;

  SortedGroupKeys(KeyOrder order) {
    super(order.size());
    this.order = order;
    this.runs = new RunStarts(order, order.size());
    this.tiesMayDiffer =
        order.keys().stream().anyMatch(key -> key.storedType() == DataType.BIG_DECIMAL);
  }

  /** The key of the latest row. */
  Key last() {
    return runs.last();
  }

  /** How many groups no later row can belong to, given that none precedes {@code bound}. */
  int numFinished(Key bound) {
    if (size() == 0 || runs.endsBefore(bound)) {
      return size();
    }
    return size() - (tiesMayDiffer ? tied.size() : 1);
  }

  @Override
  int[] number(Batch batch) {
    // At first a 1 where a row differs from the one before.
    int[] groups = runs.in(batch);
    groups[0] |= size() == 0 ? 1 : 0;
    if (tiesMayDiffer) {
      numberAmongTies(batch, groups);
    } else {
      for (int row = 0, group = size() - 1; row < groups.length; row++) {
        group += groups[row];
        groups[row] = group;
      }
    }
    return groups;
  }

  @Override
  int sizeAfter(int[] groups) {
    return Math.max(
        size(), 1 + (tiesMayDiffer ? NumberUtils.max(groups) : groups[groups.length - 1]));
  }

  private void numberAmongTies(Batch batch, int[] groups) {
    int firstTied = size() - tied.size();
    for (int row = 0; row < groups.length; row++) {
      if (groups[row] == 1) {
        firstTied += tied.size();
        tied.clear();
      }
      List<@Nullable Object> key = new ArrayList<>();
      for (int column = 0; column < order.size(); column++) {
        key.add(batch.column(column).get(row));
      }
      groups[row] = firstTied + tied.computeIfAbsent(key, it -> tied.size());
    }
  }
}

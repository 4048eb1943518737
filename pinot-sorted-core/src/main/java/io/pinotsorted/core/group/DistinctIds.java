package io.pinotsorted.core.group;

import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.apache.pinot.core.common.BlockValSet;
import org.apache.pinot.segment.spi.AggregationFunctionType;
import org.apache.pinot.segment.spi.index.reader.Dictionary;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/**
 * Rows for a function that collects a bitmap of dictionary ids. Most of its time goes to finding
 * where each id belongs, so a long run of one group is given each id once, and in order.
 *
 * @param groups the group of each row that is left
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record DistinctIds(int[] groups, BlockValSet values) {
  private static final Set<AggregationFunctionType> FUNCTIONS =
      EnumSet.of(
          AggregationFunctionType.DISTINCTCOUNT,
          AggregationFunctionType.DISTINCTCOUNTBITMAP,
          AggregationFunctionType.DISTINCTCOUNTHLL);

  private static final int LONG_RUN = 32;

  /**
   * Empty if the rows are as good as they are. Pinot takes bytes for states, and not for values.
   */
  static Optional<DistinctIds> of(
      AggregationFunctionType function, int[] groups, BlockValSet values) {
    Dictionary dictionary = FUNCTIONS.contains(function) ? values.getDictionary() : null;
    if (dictionary == null
        || groups.length < LONG_RUN
        || groups[groups.length / 2] != groups[groups.length / 2 + LONG_RUN / 4]
        || !values.isSingleValue()
        || values.getValueType().getStoredType() == DataType.BYTES
        || values.getNullBitmap() != null) {
      return Optional.empty();
    }
    int[] ids = values.getDictionaryIdsSV();
    int shortest = Math.max(LONG_RUN, dictionary.length() / Long.SIZE);
    int[] keptGroups = new int[groups.length];
    int[] keptIds = new int[groups.length];
    BitSet seen = new BitSet();
    int count = 0;
    for (int from = 0, to = 0; from < groups.length; from = to) {
      while (to < groups.length && groups[to] == groups[from]) {
        to++;
      }
      int first = count;
      if (to - from < shortest) {
        System.arraycopy(ids, from, keptIds, count, to - from);
        count += to - from;
      } else {
        for (int row = from; row < to; row++) {
          seen.set(ids[row]);
        }
        for (int id = seen.nextSetBit(0); id >= 0; id = seen.nextSetBit(id + 1)) {
          keptIds[count++] = id;
        }
        seen.clear();
      }
      Arrays.fill(keptGroups, first, count, groups[from]);
    }
    return Optional.of(new DistinctIds(Arrays.copyOf(keptGroups, count), withIds(values, keptIds)));
  }

  private static BlockValSet withIds(BlockValSet values, int[] ids) {
    return (BlockValSet)
        Proxy.newProxyInstance(
            BlockValSet.class.getClassLoader(),
            new Class<?>[] {BlockValSet.class},
            (proxy, getter, none) ->
                getter.getName().equals("getDictionaryIdsSV") ? ids : getter.invoke(values, none));
  }
}

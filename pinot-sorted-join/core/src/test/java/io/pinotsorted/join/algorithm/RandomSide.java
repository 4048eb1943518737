package io.pinotsorted.join.algorithm;

import io.pinotsorted.core.order.SortKey;
import io.pinotsorted.testkit.Seeds;
import io.pinotsorted.testkit.stream.RandomColumn;
import io.pinotsorted.testkit.stream.Rows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.pinot.common.utils.DataSchema;
import org.apache.pinot.spi.data.FieldSpec.DataType;

/** A random table. Its columns are a unique number, some filler, the keys, and a time. */
record RandomSide(List<Object[]> rows, List<SortKey> keys, DataType timeType, int width) {
  DataSchema schema() {
    List<DataType> types = new ArrayList<>(Collections.nCopies(width, DataType.INT));
    keys.forEach(key -> types.set(key.column(), key.storedType()));
    types.set(timeColumn(), timeType);
    return Rows.schema(types);
  }

  /** Two tables whose keys pair up. In a third of pairs one has a few rows and the other many. */
  static List<RandomSide> pair(
      Random random, int keyCount, RandomColumn leftTime, RandomColumn rightTime) {
    List<RandomColumn> leftKeys =
        Stream.generate(() -> RandomColumn.any(random)).limit(keyCount).toList();
    List<RandomColumn> rightKeys = leftKeys.stream().map(key -> key.partner(random)).toList();
    int directions = random.nextInt();
    int[] sizes = {anySize(random), anySize(random)};
    if (random.nextInt(3) == 0) {
      int sparse = random.nextInt(2);
      sizes[sparse] = 1 + random.nextInt(8);
      sizes[1 - sparse] = 200 + random.nextInt(600);
    }
    return List.of(
        create(random, sizes[0], leftKeys, directions, leftTime),
        create(random, sizes[1], rightKeys, directions, rightTime));
  }

  int timeColumn() {
    return width - 1;
  }

  List<Object> keyOf(Object[] row) {
    return keys.stream().map(key -> Rows.widen(row[key.column()])).toList();
  }

  private static int anySize(Random random) {
    return random.nextInt(40) == 0 ? 700 : random.nextInt(Seeds.oneOf(random, 3, 30, 90, 200));
  }

  private static RandomSide create(
      Random random, int count, List<RandomColumn> keyColumns, int directions, RandomColumn time) {
    int firstKey = 1 + random.nextInt(3);
    int width = firstKey + keyColumns.size() + 1;
    List<SortKey> keys = new ArrayList<>();
    for (int i = 0; i < keyColumns.size(); i++) {
      int bits = directions >> (2 * i);
      keys.add(
          new SortKey(firstKey + i, keyColumns.get(i).type(), (bits & 1) == 0, (bits & 2) == 0));
    }
    List<Object[]> rows = new ArrayList<>();

    for (int id = 0; id < count; id++) {
      Object[] row = new Object[width];
      row[0] = id;
      for (int i = 0; i < keyColumns.size(); i++) {
        row[firstKey + i] = keyColumns.get(i).next(random);
      }
      row[width - 1] = time.next(random);
      rows.add(row);
    }
    Collections.shuffle(rows, random);
    return new RandomSide(rows, keys, time.type(), width);
  }
}
